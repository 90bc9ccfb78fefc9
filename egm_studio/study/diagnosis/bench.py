"""Altering a fold's held-out photos, and scoring them at its threshold."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from egm_studio.engine.samples import seeded
from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.people import by_person, spread_over
from egm_studio.faces.face import Face
from egm_studio.study.data.face_set import BORROWED
from egm_studio.study.decisions.threshold import Threshold, threshold_of
from egm_studio.study.diagnosis.cross_validation import cross_validated
from egm_studio.study.diagnosis.stresses import Stress
from egm_studio.study.diagnosis.swaps import Region, region_pixels, swapped
from egm_studio.study.fold import Fold

STRANGERS = 8
_MOST_OWN, _MOST_CANDIDATES = 4, 40


@dataclass(frozen=True, eq=False)
class Bench:
    """The photos that are altered. They depend on the split alone, so every run gets the same."""

    fold: Fold
    _ordinary: dict[Region, list[Face]] = field(default_factory=dict)

    @cached_property
    def spared(self) -> Fold:
        """The fold, with a training photo held out for each client who has no evaluation photo."""
        fold, evaluated = self.fold, {sample.person for sample in self.fold.evaluation}
        training = by_person(
            photo
            for photo in fold.split.probes("train")
            if photo.person not in evaluated and fold.face_set.sample(photo.path)
        )
        paths = [own[-1].path for own in training.values() if len(own) > 1]
        if not paths:
            return fold
        spared = replace(fold.tuned, split=fold.split.with_roles(dict.fromkeys(paths, "eval")))
        try:
            spared.verifiers(spared.people[:1])
        except InputError:  # The method cannot train on what is left.
            return fold
        return spared

    def own(self, person: str) -> list[Face]:
        """The person's held-out faces or, for want of any, their one training face."""
        return spread_over(self._faces[person], _MOST_OWN)

    def altered(self, person: str, stress: Stress) -> list[Face]:
        """The person's faces under a stress."""
        own = self.own(person)
        if stress.region:
            donors = self.strangers(person, stress.region)
            count = max(len(donors), len(own))
            pairs = [(own[n % len(own)], donors[n % len(donors)]) for n in range(count)]
            return [_given(face, donor, stress.region) for face, donor in pairs]
        if not stress.alterations:
            return own
        faces = (own[n % len(own)] for n in range(len(stress.alterations)))
        steps = zip(faces, stress.alterations, strict=True)
        return [_with_pixels(face, alter(face.pixels)) for face, alter in steps]

    def posing(self, person: str, region: Region) -> list[Face]:
        """Strangers' faces with the person's region."""
        own, strangers = self.own(person), self.strangers(person, region)
        return [_given(face, own[n % len(own)], region) for n, face in enumerate(strangers)]

    def strangers(self, person: str, region: Region) -> list[Face]:
        """Other people, but not the third who are oddest in this region and may wear something."""
        if region not in self._ordinary:
            inside = region_pixels(region, self.fold.settings.face_scale)
            parts = np.array([face.pixels[inside] / (face.pixels.mean() + 1) for face in self._all])
            oddness = np.abs(parts - np.median(parts, axis=0)).mean(1)
            self._ordinary[region] = [self._all[n] for n in np.argsort(oddness, kind="stable")]
        others = [face for face in self._ordinary[region] if face.photo.person != person]
        return spread_over(others[: max(2 * len(others) // 3, STRANGERS)], STRANGERS)

    def notes(self, person: str) -> tuple[str, ...]:
        """They name nobody, so that the rows of a whole set can share them."""
        path = self.own(person)[0].photo.path
        if self.spared.split.role_of(path) == "train":
            return (
                "There is too little to tell where no photo can be spared: a training photo is "
                "altered, and is accepted too easily.",
            )
        if self.fold.split.role_of(path) == "train":
            return ("For want of an evaluation photo, a training photo is set aside and altered.",)
        return ()

    @cached_property
    def _faces(self) -> dict[str, list[Face]]:
        fold = self.spared
        held_out = {sample.person for sample in fold.evaluation}
        rest = [sample for sample in fold.gallery.training if sample.person not in held_out]
        faces: dict[str, list[Face]] = {}
        for sample in (*fold.evaluation, *rest):
            faces.setdefault(sample.person, []).append(fold.face_set.faces[sample.origin])
        return faces

    @cached_property
    def _all(self) -> list[Face]:
        """One face of each of many people. Borrowed ones are of another camera, so come last."""
        names = list(seeded(self.fold.seed, "strangers").permutation(sorted(self._faces)))
        own = [name for name in names if not name.startswith(BORROWED)]
        chosen = own if len(own) > STRANGERS else list(dict.fromkeys(own + names))[: STRANGERS + 1]
        return [self._faces[name][0] for name in chosen[:_MOST_CANDIDATES]]


def working_threshold(fold: Fold) -> tuple[float, Threshold]:
    """The threshold at which claims are decided or, where none is supported, the next best.

    The second value says where it came from, and has no value of its own in that case.
    """
    threshold = threshold_of(fold)
    if threshold.value is not None:
        return threshold.value, threshold
    if fold.split.has_evaluation_set:
        value, source = fold.scores("eval").roc.eer_threshold, "equal errors on the evaluation set"
    elif result := cross_validated(fold, "", 1):
        value, source = result.thresholds()[0], "equal errors on spared photos"
    else:
        scales = [one.scale for one in fold.verifiers(spread_over(fold.people, _MOST_CANDIDATES))]
        value = float(np.mean([scale.scores(scale.impostors[0]) for scale in scales]))
        source = "the nearest training impostor"
    return value, Threshold(None, f"{source}, which only serves to compare, as {threshold.rule}")


def _given(face: Face, donor: Face, region: Region) -> Face:
    return _with_pixels(face, swapped(face.pixels, donor.pixels, region))


def _with_pixels(face: Face, pixels: np.ndarray) -> Face:
    return replace(face, pixels=(pixels + 0.5).astype(np.uint8), fingerprint="altered")
