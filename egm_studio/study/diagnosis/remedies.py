"""Changes that may cure a run, each measured by cross-validation and under the stresses."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Literal, NamedTuple

import numpy as np

from egm_studio.engine.cache import key_of
from egm_studio.engine.presets import preset
from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.people import spread_over
from egm_studio.evaluation.rates import Roc
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.uncertainty import Interval, compare, eer_interval
from egm_studio.jobs import report
from egm_studio.notebook import Cells, Tabled
from egm_studio.study.choices.edits import Edits
from egm_studio.study.choices.shapes import ReadyShape
from egm_studio.study.diagnosis.bench import Bench
from egm_studio.study.diagnosis.cross_validation import all_claims, cross_validated, rounds_of
from egm_studio.study.diagnosis.findings import Row, Tally
from egm_studio.study.diagnosis.stresses import STRESSES
from egm_studio.study.diagnosis.verdict import stops_of
from egm_studio.study.fold import Fold

ROUNDS = 2
_MOST_STRESSED = 32  # People.
_MASKS: dict[str, ReadyShape] = {"hair": "hair", "eyes": "eyeglasses", "mouth": "mouth and beard"}
_MOST_MASKS = 2
_NOTABLE = 0.15  # A change in the share of a stress's photos that are accepted.
# What `robust` does well with any jets. Its search is also a few times quicker than the paper's.
_FROM_ROBUST = (
    "mirror", "head_turn", "references", "transform",
    "max_shift", "max_move", "move_step", "thresholds",
)  # fmt: skip


@dataclass(frozen=True, repr=False)
class Remedy(Tabled):
    """A change to a run, and what it does. `Study.with_remedy` adopts it.

    Attributes
    ----------
    name : str
        What it is, in a few words.
    set, masks
        The settings to change, and the shapes to mask for everyone.
    eer, change : Interval
        Its cross-validated EER, and that less the run's own on the same claims.
    stressed_eer, stressed_before : float
        The EER of altered photos against unaltered impostors, with the remedy and without.
    accepted, accepted_before : dict
        For each stress, how many people's altered photo is accepted, with it and without.

    Examples
    --------
    >>> study = egm.open_study().using("eigenfaces")
    >>> remedy = next(study.diagnose().remedies())
    >>> study.with_remedy(remedy).run.label
    'eigenfaces + virtual samples'
    """

    name: str
    set: Mapping[str, Any]
    masks: tuple[ReadyShape, ...]
    eer: Interval
    change: Interval
    stressed_eer: float
    stressed_before: float
    accepted: Mapping[str, Tally]
    accepted_before: Mapping[str, Tally]

    @property
    def cures(self) -> list[str]:
        """The stresses that it withstands notably better, the best first."""
        return self._notable(1)

    @property
    def costs(self) -> list[str]:
        """The stresses that it withstands notably worse, the worst first."""
        return self._notable(-1)

    @property
    def elsewhere(self) -> str:
        """`cures` and `costs` with their counts."""
        parts = [
            f"{word} with "
            + ", ".join(
                f"{STRESSES[n].title} ({self.accepted_before[n].accepted} to {self.accepted[n]})"
                for n in names[:2]
            )
            + "."
            for word, names in (("Better", self.cures), ("Worse", self.costs))
            if names
        ]
        return " ".join(parts) or "Much the same under every stress."

    def __repr__(self) -> str:
        return f"<Remedy {self.name}: EER {self.eer}>"

    def _cells(self) -> Cells:
        return {
            "Remedy": self.name,
            "EER": self.eer,
            "Change": self.change,
            "Under stress": self.elsewhere,
        }

    def _notable(self, sign: int) -> list[str]:
        gains = {
            name: sign * (tally.share - self.accepted_before[name].share)
            for name, tally in self.accepted.items()
        }
        return sorted((n for n in gains if gains[n] >= _NOTABLE), key=lambda n: -gains[n])


def ranked(remedies: Iterable[Remedy], by: Literal["error", "stresses"] = "error") -> list[Remedy]:
    """Best first, by cross-validated or by stressed EER. The other one breaks ties."""
    step = 1 if by == "error" else -1
    return sorted(remedies, key=lambda one: (one.eer.estimate, one.stressed_eer)[::step])


class _Candidate(NamedTuple):
    name: str
    changes: dict[str, Any]
    masks: tuple[ReadyShape, ...] = ()


class _Measured(NamedTuple):
    result: MethodResult
    stressed_eer: float
    accepted: dict[str, Tally]


def remedies_for(fold: Fold, rows: Sequence[Row]) -> Iterator[Remedy]:
    """Each remedy as it is measured, the quick ones first. `rows` say which regions to mask."""
    if not cross_validated(fold, "", ROUNDS):
        return
    rounds = rounds_of(fold, ROUNDS)
    bench, people = Bench(rounds[0]), spread_over(rounds[0].people, _MOST_STRESSED)
    faces = np.array([_one_of_each(bench, person, n) for n, person in enumerate(people)])
    before, tried = _measured(fold, people, faces), {_identity(fold)}
    candidates = list(_candidates(fold, rows))
    for done, (name, changes, masks) in enumerate(candidates):
        report(f"Trying {name}", done, len(candidates))
        try:
            cured = replace(fold.using(**changes), edits=reduce(Edits.with_mask, masks, fold.edits))
            if _identity(cured) in tried:
                continue
            tried.add(_identity(cured))
            after = _measured(cured, people, faces)
        except InputError:  # It leaves no site for a node, or needs more photos than there are.
            continue
        yield Remedy(
            name=name,
            set=cured.settings.differences(fold.settings),
            masks=masks,
            eer=eer_interval(after.result, "eval"),
            change=compare(after.result, before.result, "eval").difference,
            stressed_eer=after.stressed_eer,
            stressed_before=before.stressed_eer,
            accepted=after.accepted,
            accepted_before=before.accepted,
        )


def _candidates(fold: Fold, rows: Sequence[Row]) -> Iterator[_Candidate]:
    settings = fold.settings
    robust = preset("robust").changed(geometry=settings.geometry, alignment=settings.alignment)
    virtual = {"mirror": True}
    if settings.applies("graph"):
        spacing = max(settings.spacing, 4 * settings.face_scale)
        spread = {"graph": "learned", "measure": "separation", "spacing": spacing}
        light = {"log_image": True, "local_contrast": settings.local_contrast or 4}
        together = spread | {name: getattr(robust, name) for name in _FROM_ROBUST}
        masks = _masks_for(rows)
        yield _Candidate("the rectangle", {"graph": "rectangle"})
        if stops := list(stops_of(fold, ROUNDS))[1:-1]:
            best = min(stops, key=lambda stop: stop.eer.estimate)
            yield _Candidate("early stopping", {"max_iterations": best.iteration})
        for mask in masks:
            yield _Candidate(f"mask on {mask}", {}, (mask,))
        yield _Candidate("spread graph", spread)
        for mask in masks[:1]:
            yield _Candidate(f"spread graph, mask on {mask}", spread, (mask,))
        yield _Candidate("lighting normalisation", light)
        yield _Candidate("virtual samples", virtual)
        yield _Candidate("whitening", {"transform": "whitening"})
        yield _Candidate("spread graph, turned heads, whitening", together)
        yield _Candidate(
            "spread graph, turned heads, whitening, lighting normalisation", together | light
        )
    else:
        yield _Candidate("virtual samples", virtual)
        yield _Candidate("virtual samples, side-lit too", virtual | {"lighting": 50})
    yield _Candidate("robust", robust.differences(settings))


def _masks_for(rows: Sequence[Row]) -> list[ReadyShape]:
    """Those of the regions that most people rest on."""
    causes = Counter(row.weakest.stress.name for row in rows if row.weakest)
    return [_MASKS[name] for name, _ in causes.most_common() if name in _MASKS][:_MOST_MASKS]


def _identity(fold: Fold) -> str:
    return key_of(fold.settings.key(), sorted({key_of(mask) for mask in fold.edits.masks}))


def _one_of_each(bench: Bench, person: str, turn: int) -> np.ndarray:
    """(stresses, H, W). People take the strengths of a stress in turn."""
    groups = (bench.altered(person, stress) for stress in STRESSES.values())
    return np.array([group[turn % len(group)].pixels for group in groups])


def _measured(fold: Fold, people: Sequence[str], faces: np.ndarray) -> _Measured:
    """The stresses are tried in the first round, at its threshold of equal errors."""
    result, first = cross_validated(fold, "", ROUNDS), rounds_of(fold.tuned, ROUNDS)[0]
    if result is None:
        raise InputError("The remedy cannot be trained on these photos")

    def stressed() -> np.ndarray:
        claims = np.eye(len(people), dtype=bool).repeat(len(STRESSES), axis=1)
        scores = first.score_faces(np.concatenate(faces), people, claims)
        return scores[claims].reshape(len(people), -1)

    scores, plain = (
        fold.results.get(("stressed", first.scores_key("eval")), stressed),
        all_claims(first),
    )
    counts = (scores >= plain.roc.eer_threshold).sum(0).tolist()
    accepted = {name: Tally(n, len(people)) for name, n in zip(STRESSES, counts, strict=True)}
    return _Measured(result, Roc.of(scores.ravel(), plain.impostor).eer, accepted)
