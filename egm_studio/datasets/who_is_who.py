"""Let a sample of the faces choose among the ways in which the paths could name people.

Groupings are judged by ranks among pairs of photos, so that the limits hold however alike a set's
faces are, and two of them on the pairs about which they disagree.
"""

import math
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from egm_studio.datasets.annotations import read_annotations
from egm_studio.datasets.groupings import UPPER_FOLDER, Grouping, has_camera_names, propose
from egm_studio.datasets.loading import Loader
from egm_studio.datasets.naming import has_published_name, read_names
from egm_studio.datasets.textures import shadings, textures
from egm_studio.errors import InputError
from egm_studio.faces.face import Face
from egm_studio.faces.records import Photo
from egm_studio.wording import counted

Pairs = NDArray[np.bool_]

_MOST_PHOTOS = 160
_GROUPS, _PHOTOS_A_GROUP = 10, 4
_MOST_CHOICES = 4
# How often a group's pairs must be more alike than other pairs, for it to pass as a person.
_PLAUSIBLE = 0.7
# Photos under one light or pose resemble each other too, but they also share their shading.
_SHADING_WEIGHT = 0.8
_SAME_SHADING = 0.35  # Root mean square of log brightness; less than this is one light.
_CLEAR_LEAD = 0.12
_HINT, _PROOF = 1.2, 2.5  # Evidence that makes shot numbers perhaps, and surely, the people.
_FAR_MORE = 4  # A set seldom has so many times more conditions than people.
_ONE_SHOT = 0.8  # The likeness of neighbouring frames; two sittings stay well below it.


class AmbiguousNaming(InputError):
    """The faces cannot tell which of the naming rules in `choices` gives the people."""

    doubt = "The faces do not settle who is who"

    def __init__(self, paths: Sequence[str], choices: Sequence[str]) -> None:
        options = []
        for rule in choices:
            people = read_names(paths, rule, "the folder's person").people
            count = len(set(people) - {None})
            path, who = [one for one in zip(paths, people, strict=True) if one[1]][-1]
            typed = rule if rule.isalpha() else f'"{rule}"'
            found = counted(count, "person")
            options.append(f"--people-from {typed} for {found} ({path} is {who})")
        super().__init__(
            f"{self.doubt}. Give {'; or '.join(options)}. In Python, the option is people_from."
        )
        self.choices = tuple(choices)


def choose_naming(root: Path, paths: Sequence[str]) -> str:
    """The rule under which each person's photos resemble each other, and the people do not."""
    if 2 * sum(map(has_published_name, paths)) > len(paths):
        return "name"
    groupings = propose(paths)
    if len(groupings) == 1:
        return groupings[0].rule
    places = _sample(groupings)
    faces = sample_faces(root, [paths[place] for place in places])
    if len(faces) < 3:
        return groupings[0].rule
    kept = [place for place in places if paths[place] in faces]
    left = _Jury([faces[paths[place]] for place in kept], kept).remaining(groupings, paths)
    if len(left) > 1:
        raise AmbiguousNaming(paths, [one.rule for one in left[:_MOST_CHOICES]])
    return left[0].rule


def sample_faces(root: Path, paths: Sequence[str]) -> dict[str, Face]:
    """Those of `paths` that show a face or, if few do, all that can be read, as they are."""
    eyes, _ = read_annotations(root, paths)
    photos = [Photo(path, "", eyes.get(path)) for path in paths]
    read = {one.photo.path: one for one in Loader(root, photos).faces() if isinstance(one, Face)}
    found = {path: face for path, face in read.items() if face.eyes}
    return found if 2 * len(found) >= len(read) else read


def _sample(groupings: Sequence[Grouping]) -> list[int]:
    """Places of photos that show each grouping's groups, and where it differs from each other."""
    count = len(groupings[0].groups)
    lots = np.random.RandomState(0).permutation(count)
    chosen = np.zeros(count, bool)
    needs = [(one.groups, np.arange(count)) for one in groupings if one.can_be_judged]
    needs += [(one.groups, other.groups) for one, other in permutations(groupings, 2)]
    for together, apart in needs:
        if chosen.sum() >= _MOST_PHOTOS:
            break
        # Photos that are chosen already come first, so that one photo serves many comparisons.
        order = lots[np.argsort(~chosen[lots], kind="stable")]
        order = order[(together[order] >= 0) & (apart[order] >= 0)]
        _, firsts = np.unique(together[order] * count + apart[order], return_index=True)
        order = order[np.sort(firsts)]
        groups = together[order]
        divided = np.flatnonzero(np.bincount(groups) > 1)
        have = np.bincount(groups, chosen[order])[divided]
        fullest = divided[np.lexsort((lots[divided], -have))][:_GROUPS]
        for group in fullest:
            each = max(_PHOTOS_A_GROUP, 2 * _GROUPS // len(fullest))
            chosen[order[groups == group][:each]] = True
    return np.flatnonzero(chosen).tolist()


class _Jury:
    """The likeness of each pair of sampled photos, which stand at `places` among the paths."""

    def __init__(self, faces: Sequence[Face], places: Sequence[int]) -> None:
        self._places = places
        self._are_faces = all(face.eyes for face in faces)
        self._first, self._second = np.triu_indices(len(faces), 1)
        texture, shading = textures(faces), shadings(faces)
        self._likeness = (texture @ texture.T)[self._first, self._second]
        unlike = np.square(shading[self._first] - shading[self._second]).mean(axis=1)
        self._shading = -np.maximum(unlike, _SAME_SHADING**2)

    def remaining(self, groupings: Sequence[Grouping], paths: Sequence[str]) -> list[Grouping]:
        """The one that is right, or those that may be, likeliest first."""
        customary, *others = groupings
        others = [one for one in others if not self._yields(one, customary, paths)]
        if not others:
            return [customary]
        groupings = [customary, *others]
        ranked = sorted(groupings, key=lambda one: -self._lead(*self._pairs(one)))
        strongest = max(groupings, key=lambda one: _ranks_above(self._likeness, *self._pairs(one)))
        plausible = [one for one in ranked if self._support(one, strongest) >= _PLAUSIBLE]
        if not customary.can_be_judged:
            plausible = [one for one in plausible if self._lead(*self._pairs(one)) > _CLEAR_LEAD]
        if not plausible:
            return [customary] if self._custom_holds(groupings, paths) else ranked
        unbeaten = [
            one
            for one in plausible
            if not any(self._beats(rival, one, groupings) for rival in plausible if rival != one)
        ]
        if len(unbeaten) != 1:
            return list(dict.fromkeys([*unbeaten, *plausible, *ranked[:3]]))
        (best,) = unbeaten
        if _counts_shots(best, customary, paths) and self._evidence(best, customary) < _PROOF:
            return [best, customary]
        return [
            best,
            *(one for one in ranked if one != best and self._lingers(one, best, groupings)),
        ]

    def _yields(self, rival: Grouping, customary: Grouping, paths: Sequence[str]) -> bool:
        """Whether what ends the file names has too little for it to be worth a question.

        `ann/1.jpg` is far commoner than `smiling/1.jpg`, so chance likeness must not unsettle it.
        """
        if not (all(map(np.any, self._disputed(rival, customary))) and rival.ends(paths)):
            return False
        evidence, ratio = self._evidence(rival, customary), len(customary.names) / len(rival.names)
        if ratio >= _FAR_MORE:
            return evidence < _PROOF
        if ratio <= 1 / _FAR_MORE and self._are_faces:
            return False
        if _counts_shots(rival, customary, paths) or not self._are_faces:
            return evidence < _HINT
        return ratio > 1 and evidence < 0

    def _evidence(self, one: Grouping, other: Grouping) -> float:
        """The lead of `one` on the pairs in dispute, in standard deviations of chance."""
        ours, theirs = self._disputed(one, other)
        return self._lead(ours, theirs) / _noise(ours, theirs)

    def _support(self, grouping: Grouping, strongest: Grouping) -> float:
        """How alike each person's photos are. If `strongest` is a light, it would hide that."""
        (same, different), (_, apart) = self._pairs(grouping), self._pairs(strongest)
        among_all = _ranks_above(self._likeness, same, different)
        return max(among_all, _ranks_above(self._likeness, same & apart, different & apart))

    def _lingers(self, rival: Grouping, best: Grouping, order: Sequence[Grouping]) -> bool:
        """Whether a grouping that lost may yet be right, on a small sample or in hard light."""
        customary = order[0]
        if rival is customary and not rival.can_be_judged:
            same, different = self._pairs(best)
            return self._lead(same, different) < 1.5 * _noise(same, different)
        ours, theirs = self._disputed(best, rival)
        if ours.any() and theirs.any():
            sure = (
                _CLEAR_LEAD / 2
                if best is customary
                else 1.5 * max(_CLEAR_LEAD, _noise(ours, theirs))
            )
            is_close = self._lead(ours, theirs) < sure
        else:
            # Many wholes of a few parts each are more often people's visits than groups' people.
            wholes, parts = len(rival.names), len(best.names)
            belong = _ranks_above(self._likeness, theirs, self._pairs(rival)[1])
            is_close = wholes >= 3 and 1.5 <= parts / wholes <= 3 and belong > 0.55
        return is_close or (rival is customary and not self._beats(best, rival, order))

    def _disputed(self, one: Grouping, other: Grouping) -> tuple[Pairs, Pairs]:
        """The pairs that only `one` takes for one person, and those that only `other` does."""
        (same, different), (other_same, other_different) = self._pairs(one), self._pairs(other)
        return same & other_different, other_same & different

    def _pairs(self, grouping: Grouping) -> tuple[Pairs, Pairs]:
        """Those that it takes for one person, and for two."""
        groups = grouping.groups[self._places]
        first, second = groups[self._first], groups[self._second]
        named = (first >= 0) & (second >= 0)
        return named & (first == second), named & (first != second)

    def _lead(self, these: Pairs, those: Pairs) -> float:
        """How much more `these` pairs look like one person than `those`; about 0.4 if they are."""
        shared_shading = _ranks_above(self._shading, these, those) - 0.5
        return _ranks_above(self._likeness, these, those) - 0.5 - _SHADING_WEIGHT * shared_shading

    def _custom_holds(self, groupings: Sequence[Grouping], paths: Sequence[str]) -> bool:
        """With no grouping borne out, whether the paths alone are plain enough to go by."""
        customary, *others = groupings
        if not customary.can_be_judged:
            if len(customary.names) > 1:  # A folder each, with one photo.
                return customary.rule == "folder" and all(path.count("/") == 1 for path in paths)
            return has_camera_names(paths)
        same, different = self._pairs(customary)
        refuted = _ranks_above(self._likeness, same, different) + 2 * _noise(same, different)
        if self._are_faces and refuted < _PLAUSIBLE:
            return False
        rivals = (one for one in others if one.rule in ("name", UPPER_FOLDER))
        return all(one.is_a_count and len(one.names) <= len(customary.names) for one in rivals)

    def _beats(self, one: Grouping, other: Grouping, order: Sequence[Grouping]) -> bool:
        """Judged on the pairs about which the two disagree."""
        ours, theirs = self._disputed(one, other)
        if ours.any() and theirs.any():
            return self._lead(ours, theirs) > max(_CLEAR_LEAD, 0.7 * _noise(ours, theirs))
        if ours.any():
            return self._whole_or_parts(one, other, order[0]) is one
        if theirs.any():
            return self._whole_or_parts(other, one, order[0]) is one
        return order.index(one) < order.index(other)

    def _whole_or_parts(
        self, whole: Grouping, parts: Grouping, customary: Grouping
    ) -> Grouping | None:
        """Tell people with their visits from groups with their people. None if it is open."""
        (same, strangers), (same_part, other_part) = self._pairs(whole), self._pairs(parts)
        across = same & other_part
        belong = _ranks_above(self._likeness, across, strangers)
        if same_part.any() and np.median(self._likeness[same_part]) > _ONE_SHOT:
            # Frames of a clip are alike whoever is in the other clips, so they prove nothing.
            return whole if belong >= 0.75 else parts if belong < 0.55 else None
        if belong < _PLAUSIBLE:
            return parts
        distinct = _ranks_above(self._likeness, same_part, across)
        divided = len(np.unique(whole.groups[self._places][self._first[across]]))
        if divided < 3 and parts is customary and len(parts.names) >= 4 * len(whole.names):
            # Sets from two cameras differ as much as two people do.
            return parts if belong < 0.95 and distinct > 0.85 else whole if distinct < 0.6 else None
        if distinct < min(0.8, belong - 0.08) or self._lead(same_part, across) < _CLEAR_LEAD:
            return whole
        if divided >= 3 and belong >= 0.88:
            return whole
        return parts if belong < 0.8 or (parts is customary and belong < 0.95) else None


def _counts_shots(rival: Grouping, customary: Grouping, paths: Sequence[str]) -> bool:
    """Whether it has the form of the numbers that each customary person's photos end in."""
    both = set(zip(rival.groups.tolist(), customary.groups.tolist(), strict=True))
    cuts_across = len(both) > max(len(rival.names), len(customary.names))
    is_plain = customary.rule == "folder" or not all(map(str.isdigit, customary.names))
    return cuts_across and is_plain and rival.is_a_count and rival.ends(paths)


def _ranks_above(values: NDArray[np.floating], these: Pairs, those: Pairs) -> float:
    """The chance that one of `these` pairs has a higher value than one of `those`."""
    if not (these.any() and those.any()):
        return 0.5
    ours, theirs = values[these], np.sort(values[those])
    below = np.searchsorted(theirs, ours, "left") + np.searchsorted(theirs, ours, "right")
    return float(below.mean() / (2 * len(theirs)))


def _noise(these: Pairs, those: Pairs) -> float:
    """The standard deviation of `_ranks_above` by chance, if the pairs were independent."""
    return math.sqrt((1 / max(1, these.sum()) + 1 / max(1, those.sum())) / 12)
