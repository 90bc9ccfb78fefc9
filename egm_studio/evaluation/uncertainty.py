"""How far an EER would move with other people: a bootstrap that resamples people, not claims.

One person's claims rise and fall together, so resampling claims would promise too much.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from egm_studio.evaluation.rates import NO_SCORE, closest_rates
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.scores import Scores, numbered
from egm_studio.faces.records import Role
from egm_studio.jobs import checkpoint

RESAMPLES = 1000
CONFIDENCE = 0.95
FEWEST_PEOPLE = 10
"""Below this, the people at hand say too little about other people for a verdict."""
_BLOCK = 256

Draws = NDArray[np.float32]
"""(people, resamples): how many times each person was drawn."""


class Interval(NamedTuple):
    """A measured rate, and the range that holds `CONFIDENCE` of its resampled values."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    """`difference` is the first method's EER less the second's. `better` is a name, if clear."""

    difference: Interval
    better: str | None
    verdict: str


def eer_interval(result: MethodResult, role: Role, seed: int = 0) -> Interval:
    """The mean EER over the result's folds. A person is drawn once for all the folds."""
    people = _people([result], role)
    resampled = _mean_eers(result, role, people, _draws(len(people), seed))
    return _interval(result.eer(role), resampled)


def compare(first: MethodResult, second: MethodResult, role: Role, seed: int = 0) -> Comparison:
    """Measure both methods on the same draws, so that luck which they share cancels."""
    people = _people([first, second], role)
    draws = _draws(len(people), seed)
    resampled = _mean_eers(first, role, people, draws) - _mean_eers(second, role, people, draws)
    difference = _interval(first.eer(role) - second.eer(role), resampled)
    if len(people) < FEWEST_PEOPLE:
        verdict = f"{len(people)} people are too few to tell {first.name} from {second.name}."
        return Comparison(difference, None, verdict)

    ahead, behind, lead = second, first, difference
    if difference.estimate <= 0:
        ahead, behind = first, second
        lead = Interval(-difference.estimate, -difference.high, -difference.low)
    size = (
        f"{100 * lead.estimate:z.2f} points of EER ({CONFIDENCE:.0%} interval "
        f"{100 * lead.low:z.2f} to {100 * lead.high:z.2f})"
    )
    if lead.low > 0:
        verdict = f"{ahead.name} is better than {behind.name}, by {size}."
        return Comparison(difference, ahead.name, verdict)
    verdict = (
        f"No clear difference: {ahead.name} leads {behind.name} by {size}, which may be chance."
    )
    return Comparison(difference, None, verdict)


def resampled_eers(scores: Scores, people: dict[str, int], draws: Draws) -> NDArray[np.float64]:
    """The exact EER of each resample, or NaN if it lacks one kind of claim.

    `people` gives each name's row of `draws`. A genuine claim counts as often as its client was
    drawn, and an impostor claim as often as its pair of people was. The threshold comes down a
    block of claims at a time, and a resample is looked at closely only in the block where its
    FAR overtakes its FRR.
    """
    order = np.argsort(-scores.values, kind="stable")
    claims = _Claims(
        numbered(scores.clients, people)[scores.client_index[order]],
        numbered(scores.probe_people, people)[scores.probe_index[order]],
    )
    values = scores.values[order]
    # The numbers of accepted claims that split no tie and take in no unscored claim.
    cuts = np.append(0, np.flatnonzero(values > np.append(values[1:], NO_SCORE)) + 1)
    totals = claims.totals(draws)
    eers = np.where(totals.all(axis=0), 0.5, np.nan)
    waiting = np.flatnonzero(totals.all(axis=0))
    draws, totals, accepted = draws[:, waiting], totals[:, waiting], np.zeros((2, len(waiting)))
    edges = np.append(np.unique(cuts // _BLOCK, return_index=True)[1], len(cuts) - 1)
    for first, last in pairwise(np.unique(edges)):
        if not len(waiting):
            break
        block = claims.between(cuts[first], cuts[last])
        after = accepted + block.totals(draws)
        crossed = ((after / totals).sum(axis=0) >= 1) | (last == len(cuts) - 1)
        if crossed.any():
            done = np.flatnonzero(crossed)
            # A long run of tied scores makes a long block, which must not fill the memory.
            for part in np.array_split(done, 1 + len(done) * len(block.client) // 1_000_000):
                running = block.running_totals(draws[:, part])
                counts = running[..., cuts[first : last + 1][::-1] - cuts[first]]
                passed, far = (accepted[:, part, None] + counts) / totals[:, part, None]
                at = np.arange(len(part)), closest_rates(far, 1 - passed)
                eers[waiting[part]] = (far[at] + 1 - passed[at]) / 2
            waiting, totals, after = waiting[~crossed], totals[:, ~crossed], after[:, ~crossed]
            draws = np.compress(~crossed, draws, axis=1)
        accepted = after
    return eers


class _Claims(NamedTuple):
    """Each claim's client and probe person, as rows of the draws."""

    client: NDArray[np.int32]
    person: NDArray[np.int32]

    def between(self, start: int, stop: int) -> "_Claims":
        return _Claims(self.client[start:stop], self.person[start:stop])

    def totals(self, draws: Draws) -> NDArray[np.float64]:
        """(2, resamples): the numbers of genuine and of impostor claims."""
        draws = np.ascontiguousarray(draws)
        totals = np.zeros((2, draws.shape[1]))
        for start in range(0, len(self.client), _BLOCK):
            checkpoint()
            client, person = self.between(start, start + _BLOCK)
            own = client == person
            totals[0] += draws[client[own]].sum(axis=0)
            totals[1] += np.einsum("ij,ij->j", draws[client[~own]], draws[person[~own]])
        return totals

    def running_totals(self, draws: Draws) -> NDArray[np.float64]:
        """(2, resamples, claims + 1): `totals` of none of the claims, of the first, and so on."""
        checkpoint()
        own, weights = self.client == self.person, draws[self.client].T
        running = np.zeros((2, draws.shape[1], len(own) + 1))
        running[0, :, 1:] = weights * own
        running[1, :, 1:] = weights * draws[self.person].T * ~own
        return running.cumsum(axis=-1, out=running)


def _people(results: Sequence[MethodResult], role: Role) -> dict[str, int]:
    sets = [scores for result in results for scores in result.score_sets(role)]
    names = {name for scores in sets for name in (*scores.clients, *scores.probe_people)}
    return {name: row for row, name in enumerate(sorted(names))}


def _draws(people: int, seed: int) -> Draws:
    rng = np.random.default_rng(abs(seed))
    draws = np.empty((people, RESAMPLES), dtype=np.float32)
    for resample in draws.T:
        resample[:] = np.bincount(rng.integers(people, size=people), minlength=people)
    return draws


def _mean_eers(
    result: MethodResult, role: Role, people: dict[str, int], draws: Draws
) -> NDArray[np.float64]:
    eers = np.array([resampled_eers(scores, people, draws) for scores in result.score_sets(role)])
    return np.ma.masked_invalid(eers).mean(axis=0).filled(np.nan)


def _interval(estimate: float, resampled: NDArray[np.float64]) -> Interval:
    low, high = np.nanquantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return Interval(estimate, min(float(low), estimate), max(float(high), estimate))
