"""Answering "who is this?" for one image."""

from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.errors import InputError
from egm_studio.faces.face import Face
from egm_studio.notebook import table_html
from egm_studio.study.choices.plan import Plan
from egm_studio.study.data.face_set import FaceSet, sample_of
from egm_studio.study.decisions.threshold import threshold_of
from egm_studio.study.fold import Fold
from egm_studio.wording import some_of

_ENOUGH_PEOPLE = 20  # To be each other's only impostors.
_MOST_IMAGES, _FEWEST_EACH = 200, 3  # Training takes the square of the images' number.


class Candidate(NamedTuple):
    person: str
    score: float


@dataclass(frozen=True)
class Ranking:
    """Who a photo shows. `Study.identify` makes one.

    Attributes
    ----------
    probe : str
        The photo.
    person : str or None
        The answer. None for nobody enrolled, and where no verdict is `supported`.
    candidates : tuple of (person, score)
        Everyone who is enrolled, best first.
    threshold : float or None
        What the best score must reach. None where the study's photos support no verdict.
    rule : str
        Where the threshold came from, or why there is none.
    notes : tuple of str
        Sentences that the user should see.
    likeness : Likeness
        Its `of(scores)` puts scores on the window's scale, from 0 to 100.

    Examples
    --------
    >>> study = egm.open_study().using("eigenfaces")
    >>> study.identify("s5/7.pgm").candidates[0].person
    's5'
    """

    probe: str
    candidates: tuple[Candidate, ...]
    threshold: float | None
    rule: str
    notes: tuple[str, ...] = ()
    likeness: Likeness = field(default_factory=Likeness)

    @property
    def supported(self) -> bool:
        """Whether there is a verdict: a threshold, and no tie for the first place above it."""
        return self.threshold is not None and not (self._is_tied and self._passes)

    @property
    def person(self) -> str | None:
        """Who it is. None for nobody enrolled, and where no verdict is `supported`."""
        return self.candidates[0].person if self._passes and not self._is_tied else None

    @property
    def headline(self) -> str:
        """The answer in a few words."""
        best = self.candidates[0].person
        if self.person:
            return f"This is {best}"
        if self.supported:
            return "This is nobody enrolled"
        if self._is_tied:
            return f"No verdict: {best} and {self.candidates[1].person} score the same"
        return f"No verdict: the nearest is {best}"

    @property
    def reason(self) -> str:
        """The best score against the threshold."""
        best, score = self.candidates[0]
        if self.threshold is None:
            return f"It may also be a stranger: {self.rule}."
        found, needed = (
            self.likeness.text(*pair) for pair in permutations((score, self.threshold))
        )
        relation = "reaches" if self._passes else "is below"
        return f"The likeness to {best}, {found}, {relation} the threshold of {needed}."

    def __repr__(self) -> str:
        return f"{self.probe}: {self.headline}.\n{self.reason}"

    def _repr_html_(self) -> str:
        rows = (
            {"Rank": place, "Person": person, "Likeness": f"{self.likeness.of(score):.0f}"}
            | {"Score": score}
            for place, (person, score) in enumerate(self.candidates[:5], start=1)
        )
        return table_html(rows, repr(self), *self.notes)

    @property
    def _passes(self) -> bool:
        return self.threshold is not None and self.candidates[0].score >= self.threshold

    @property
    def _is_tied(self) -> bool:
        return len(self.candidates) > 1 and self.candidates[0].score == self.candidates[1].score


def rank(fold: Fold, face: Face) -> Ranking:
    """Try a face against every client."""
    if not (people := fold.people):
        raise InputError("Nobody is enrolled: no training photo shows a face")
    scores = fold.score_samples([sample_of(face)], people)[:, 0].tolist()
    candidates = sorted(map(Candidate, people, scores), key=lambda one: -one.score)
    threshold = threshold_of(fold, among=len(people))
    notes = [
        f"This is {photo.path}, a training photo of {photo.person}, so the answer proves nothing."
        for photo in fold.split.probes("train")
        if fold.face_set.faces[photo.path].identity == face.identity
    ]
    absent = [name for name in fold.face_set.own_people if name not in fold.gallery.clients]
    if absent:
        notes.append(f"Not enrolled, as no face of theirs trains: {some_of(absent, 5)}.")
    return Ranking(
        face.photo.path,
        tuple(candidates),
        threshold=threshold.value,
        rule=threshold.rule,
        notes=tuple(notes),
        likeness=Likeness.under(fold.settings),
    )


def enrolling_everyone(plan: Plan, face_set: FaceSet, probe: Face) -> Plan:
    """A plan under which all the set's people train, unless the user has said who does.

    The split that is drawn by default keeps people back as impostors, who could never be named.
    """
    edits, faces, people = plan.corrections, face_set.faces, face_set.own_people
    drawn = Plan(seed=plan.seed, repeats=plan.repeats, sample_impostors=plan.sample_impostors)
    has_roles = edits.roles or any(face.photo.role for face in faces.values())
    if has_roles or plan != drawn.but(corrections=edits):
        return plan
    each, excluded = max(_FEWEST_EACH, _MOST_IMAGES // len(people)), set(edits.excluded)
    everything, training = [], []
    for person in people:
        paths = [photo.path for photo in face_set.people[person]]
        usable = [path for path in paths if faces[path].eyes and path not in excluded]
        others = [path for path in usable if faces[path].identity != probe.identity]
        training += (others or usable)[:each]
        everything += paths
    return plan.but(
        repeats=1,
        sample_impostors=plan.sample_impostors or len(people) < _ENOUGH_PEOPLE,
        corrections=edits.with_excluded(everything).with_role(training, "train"),
    )
