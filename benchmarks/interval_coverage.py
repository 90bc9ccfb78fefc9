"""How often the 95% intervals hold the truth, on simulated scores whose EER is known.

python benchmarks/interval_coverage.py [TRIALS]
"""

import sys
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.uncertainty import compare, eer_interval


@dataclass(frozen=True)
class World:
    """Normal scores, of whose variance people explain the share `personal`.

    A second method, whose EER is `rival` times the first's, shares `alike` of every effect.
    Repeats draw other roles and photos from the same people. With no `impostors`, the clients
    claim each other. Genuine scores are `spread` times as wide as impostor scores. Of the
    people's effect on an impostor score, `wolfish` is the impostor's alone.
    """

    eer: float
    clients: int = 30
    impostors: int = 7
    photos: int = 5
    personal: float = 0.3
    repeats: int = 1
    spread: float = 1.0
    wolfish: float = 1 / 3
    rival: float = 2.0
    alike: float = 0.7

    def results(self, rng: np.random.Generator) -> list[MethodResult]:
        people, shots = self.clients + self.impostors, 2 * self.photos

        def effect(share: float, *shape: int) -> np.ndarray:
            shared, own = rng.normal(size=shape), rng.normal(size=(2, *shape))
            return share**0.5 * (self.alike**0.5 * shared + (1 - self.alike) ** 0.5 * own)

        genuine = effect(self.personal, people, 1) + effect(1 - self.personal, people, shots)
        impostor = (
            effect(self.personal * (1 - self.wolfish) / 2, people, 1, 1)
            + effect(self.personal * self.wolfish, 1, people, 1)
            + effect(self.personal * (1 - self.wolfish) / 2, people, people, 1)
            + effect(1 - self.personal, people, people, shots)
        )
        eers = self.eer, self.eer * self.rival
        gaps = [-(1 + self.spread) * NormalDist().inv_cdf(eer) for eer in eers]
        everyone = np.arange(people)
        scores = impostor
        scores[:, everyone, everyone] = np.reshape(gaps, (2, 1, 1)) + self.spread * genuine
        names = tuple(map(str, everyone))
        probes = tuple(str(shot) for _ in names for shot in range(shots))
        owners = tuple(name for name in names for _ in range(shots))
        folds: list[list[FoldScores]] = [[], []]
        for _ in range(self.repeats):
            is_client = rng.permutation(people) < self.clients
            is_tested = rng.permutation(shots) < self.photos
            own = np.eye(people, dtype=bool)[..., None] | (not self.impostors)
            claims = is_client[:, None, None] & (own & is_tested | ~is_client[:, None])
            client, probe = np.nonzero(claims.reshape(people, -1))
            for values, method in zip(scores, folds, strict=True):
                test = Scores(names, probes, owners, client, probe, values[claims])
                method.append(FoldScores(None, test))
        return [MethodResult(name, tuple(own)) for name, own in zip("ab", folds, strict=True)]


def measure(world: World, trials: int, seed: int = 0) -> dict[str, float]:
    """Coverage, and width beside that of the middle 95% of the estimates. NaN if none is given."""
    rng = np.random.default_rng(seed)
    pairs = (world.results(rng) for _ in range(trials))
    found = np.array([(eer_interval(a), compare(b, a).difference) for a, b in pairs])
    figures = {}
    truths = {"EER": world.eer, "difference": world.eer * (world.rival - 1)}
    for (name, truth), (estimate, low, high) in zip(
        truths.items(), found.transpose(1, 2, 0), strict=True
    ):
        covered = np.where(np.isnan(low), np.nan, (low <= truth) & (truth <= high))
        figures[f"{name} covered"] = covered.mean()
        figures[f"{name} width"] = np.mean(high - low)
        figures[f"{name} scatter"] = np.ptp(np.quantile(estimate, [0.025, 0.975]))
    return figures | {"winner named": np.mean((found[:, 1, 1] > 0) | (found[:, 1, 2] < 0))}


WORLDS = {
    "0.5%": World(0.005),
    "0.5%, no person effects": World(0.005, personal=0),
    "0.5%, strong person effects": World(0.005, personal=0.8),
    "0.5%, 5 repeats": World(0.005, repeats=5),
    "0.5%, 3 clients": World(0.005, clients=3),
    "2%, wide genuine scores": World(0.02, spread=2.5, personal=0.6),
    "2%, 200 clients": World(0.02, clients=200, impostors=25, photos=2),
    "5%": World(0.05),
    "5%, no person effects": World(0.05, personal=0),
    "5%, strong person effects": World(0.05, personal=0.8),
    "5%, 3 impostors": World(0.05, impostors=3, photos=2, personal=0.6),
    "5%, 3 very unlike impostors": World(0.05, impostors=3, personal=0.6, wolfish=0.7),
    "5%, all in the person": World(0.05, personal=0.98, spread=2),
    "20%, 3 impostors": World(0.2, impostors=3, personal=0.5, rival=1),
    "10%, 6 clients, 20 impostors": World(0.1, clients=6, impostors=20, personal=0.7, spread=2),
    "5%, 5 clients, 3 impostors": World(0.05, clients=5, impostors=3, personal=0.6),
    "5%, 12 clients, 3 repeats": World(0.05, clients=12, impostors=3, photos=3, repeats=3),
    "5%, rotated, clients as impostors": World(0.05, impostors=0, photos=2, repeats=4),
    "5%, equal unrelated methods": World(0.05, rival=1, alike=0),
    "20%": World(0.2, rival=1.25),
    "20%, 5 repeats, equal methods": World(0.2, repeats=5, rival=1, personal=0.6),
}

if __name__ == "__main__":
    for number, (title, world) in enumerate(WORLDS.items()):
        figures = measure(world, int(sys.argv[1]) if sys.argv[1:] else 1000)
        if not number:
            print(f"| EER and set | {' | '.join(figures)} |\n|:--|{'--:|' * len(figures)}")
        cells = ("none" if np.isnan(value) else f"{100 * value:.1f}" for value in figures.values())
        print(f"| {title} | {' | '.join(cells)} |", flush=True)
