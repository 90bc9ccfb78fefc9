"""Use each image once, as a copy on both sides of a split would flatter the result.

A copy may have been resized, brightened or recompressed. Thumbnails propose pairs, and the face
decides, as the next frame of a fixed camera differs nowhere else.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from egm_studio.datasets.loading import Loader
from egm_studio.errors import InputError
from egm_studio.faces.alignment import HEIGHT
from egm_studio.faces.face import Face, Sketch
from egm_studio.faces.image_formats import has_lossy_suffix
from egm_studio.faces.images import Picture
from egm_studio.faces.records import Photo, Skipped
from egm_studio.jobs import parallel_map

_PRECEDENCE = {"train": 0, "eval": 1, "test": 2, None: 3}
_INNER_FACE = np.array([(x, y, 1) for x, y in product((16, 76), (34, 98))])  # On the canvas.
_NEIGHBOURS, _FREQUENCIES, _FURTHEST = 4, 6, 0.3
_WASHED_OUT = 245
_PAIRS_AT_ONCE, _LOOKING = 64, "Looking for copies"
# The most that `_mismatches` may be for a copy. Of the faces it is less in every copy tried, and
# more in every pair of different photos.
_THUMBNAILS_AGREE, _FACES_AGREE = 0.5, 0.3
# Shrinking by a ratio costs an enlargement less than this times the ratio of what it costs a photo.
_ENLARGED = 0.75


class Copy(Skipped):
    """A file whose image is already in use under another name."""


@dataclass(frozen=True, eq=False)
class _Seen:
    """`box` is the face's left, top, right and bottom, as shares of the photo."""

    photo: Photo
    sketch: Sketch
    box: NDArray[np.float64]


class Copies:
    """Is shown each face of a set, of which it keeps a kilobyte, and then names the copies."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._identical: dict[str, list[_Seen]] = defaultdict(list)

    def add(self, face: Face | Skipped) -> None:
        """One that has a role but no face is never matched: it cannot leak and keeps its claims."""
        if isinstance(face, Face) and face.sketch and (face.eyes or not face.photo.role):
            scale = len(face.pixels) / HEIGHT
            corners = (_INNER_FACE * (scale, scale, 1) @ face.to_photo.T + 0.5) / face.size
            box = np.concatenate([corners.min(axis=0), corners.max(axis=0)]).clip(0, 1)
            self._identical[face.sketch.pixel_hash].append(_Seen(face.photo, face.sketch, box))

    def found(self) -> dict[str, Copy]:
        """By path. Of each image, the best original is the one that is not among these."""
        from scipy.cluster.hierarchy import DisjointSet

        groups = list(self._identical.values())
        firsts = [group[0] for group in groups]
        pairs = _alike([seen.sketch.thumbnail for seen in firsts])
        verdicts = parallel_map(
            lambda pair: self._same(firsts[pair[0]], firsts[pair[1]]), pairs, _LOOKING
        )
        images = DisjointSet(range(len(groups)))
        for pair, same in zip(pairs, verdicts, strict=True):
            if same:
                images.merge(*pair)
        return {
            copy.path: copy
            for image in images.subsets()
            for copy in self._all_but_the_best([seen for n in sorted(image) for seen in groups[n]])
        }

    def _same(self, one: _Seen, other: _Seen) -> bool:
        try:
            pictures = [self._loader.picture(seen.photo.path) for seen in (one, other)]
        except InputError:
            return False
        boxes = [one.box * np.tile(picture.pixels.shape[::-1], 2) for picture in pictures]
        # Coarse enough that the smaller image's blur and blocks do not count.
        side = int(np.clip(min(min(box[2:] - box[:2]) for box in boxes) / 2.5, 12, 32))
        first, second = (
            np.asarray(Image.fromarray(picture.pixels).resize((side, side), box=tuple(box)))
            for picture, box in zip(pictures, boxes, strict=True)
        )
        return bool(_mismatches(first[None], second[None]) < _FACES_AGREE)

    def _all_but_the_best(self, image: list[_Seen]) -> Iterator[Copy]:
        best = reduce(lambda kept, new: new if self._is_better(new, kept) else kept, image)
        for seen in image:
            if seen is not best:
                identical = seen.sketch.pixel_hash == best.sketch.pixel_hash
                how = "the same image as" if identical else "a resized or altered copy of"
                person = best.photo.person
                whose = "" if person == seen.photo.person else f", filed under {person}"
                yield Copy(seen.photo.path, f"{how} {best.photo.path}{whose}")

    def _is_better(self, new: _Seen, kept: _Seen) -> bool:
        """A test image never displaces one that trains or evaluates, however good it is."""
        ranks = [(_PRECEDENCE[seen.photo.role], not seen.photo.eyes) for seen in (new, kept)]
        if ranks[0] != ranks[1]:
            return ranks[0] < ranks[1]
        paths = new.photo.path, kept.photo.path
        if new.sketch.pixel_hash != kept.sketch.pixel_hash:
            if verdict := _compare(*map(self._loader.picture, paths)):
                return verdict > 0
            if has_lossy_suffix(paths[0]) != has_lossy_suffix(paths[1]):
                return has_lossy_suffix(paths[1])
        # Copying lengthens a name more often than not.
        return len(paths[0]) < len(paths[1]) and new.photo.person == kept.photo.person


def _compare(one: Picture, other: Picture) -> int:
    """1 if `one` keeps more of the image than `other`, -1 if less, and 0 if about as much."""
    if one.size < other.size:
        return -_compare(other, one)
    if one.size != other.size:
        ratio = other.size[0] / one.size[0]
        enlarged = _loss(one, ratio) < _ENLARGED * ratio * _loss(other, ratio)
        return -1 if enlarged and not one.is_reduced else 1
    washed_out = np.mean(other.pixels > _WASHED_OUT) - np.mean(one.pixels > _WASHED_OUT)
    if abs(washed_out) > 0.005:
        return int(np.sign(washed_out))
    levels = np.log(len(np.unique(one.pixels)) / len(np.unique(other.pixels)))
    return int(np.sign(levels)) if abs(levels) > 0.2 else 0


def _loss(picture: Picture, ratio: float) -> float:
    """How much of its contrast the picture loses by being shrunk by `ratio` and enlarged again."""
    image, sharp = Image.fromarray(picture.pixels).convert("F"), Image.Resampling.LANCZOS
    small = image.resize((round(image.width * ratio) or 1, round(image.height * ratio) or 1), sharp)
    lost = np.asarray(small.resize(image.size, sharp)) - picture.pixels
    return float(lost.std() / picture.pixels.std())


def _alike(thumbnails: list[NDArray[np.uint8]]) -> list[list[int]]:
    """The pairs worth reading again. Each image is compared with its few nearest only."""
    if len(thumbnails) < 2:
        return []
    # Brightening can wash out all but the darkest third.
    pairs = _neighbours(thumbnails, 1) | _neighbours(thumbnails, 1 / 3)
    indices, stack = np.array(sorted(pairs), np.intp).reshape(-1, 2), np.array(thumbnails)

    def agreeing(first: int) -> list[list[int]]:
        some = indices[first : first + _PAIRS_AT_ONCE]
        return list(some[_mismatches(*stack[some.T]) < _THUMBNAILS_AGREE].tolist())

    firsts = range(0, len(indices), _PAIRS_AT_ONCE)
    return [pair for found in parallel_map(agreeing, firsts, _LOOKING) for pair in found]


def _neighbours(thumbnails: list[NDArray[np.uint8]], share: float) -> set[tuple[int, int]]:
    """Pairs whose darkest `share` of pixels lie alike."""
    from scipy.spatial import KDTree

    side = len(thumbnails[0])
    waves = np.cos(np.pi * np.outer(range(_FREQUENCIES), np.arange(side) + 0.5) / side)
    spectra = (waves @ np.minimum(_ranks(one), share) @ waves.T for one in thumbnails)
    outlines = np.array([spectrum.ravel()[1:] for spectrum in spectra])
    outlines /= np.linalg.norm(outlines, axis=1, keepdims=True) + 1e-9
    _, nearest = KDTree(outlines).query(outlines, _NEIGHBOURS, 1, distance_upper_bound=_FURTHEST)
    return {
        (min(one, other), max(one, other))
        for one, others in enumerate(nearest.tolist())
        for other in others
        if one != other < len(thumbnails)
    }


def _ranks(grey: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Each pixel's place in order of brightness, from 0 to 1, which brightening leaves as it is."""
    counts = np.bincount(grey.ravel())
    return ((counts.cumsum() - counts / 2) / grey.size)[grey]


def _mismatches(ones: NDArray[np.uint8], others: NDArray[np.uint8]) -> NDArray[np.float64]:
    """For pairs of square images: what no change of tone explains, where it is worst.

    It is in pixels, as a shift would cause it.
    """
    from scipy.ndimage import maximum_filter

    each = 1, 2
    usable = maximum_filter(np.maximum(ones, others), 3, axes=each) < _WASHED_OUT
    contrast = np.minimum(np.ptp(ones, each), np.ptp(others, each))
    is_darker = ones.mean(each, keepdims=True) < others.mean(each, keepdims=True)
    source, target = np.where(is_darker, (ones, others), (others, ones)).astype(float)
    source -= source.mean(each, keepdims=True)
    source /= source.std(each, keepdims=True) + 1e-9
    powers = [usable * 1.0]
    for _ in range(3):
        powers.append(powers[-1] * source)
    tones, wanted = np.stack(powers, 1).reshape(len(ones), 4, -1), target * usable
    fits = tones @ tones.mT + 1e-6 * np.eye(4), tones @ wanted.reshape(len(ones), -1, 1)
    errors = (wanted - (np.linalg.solve(*fits).mT @ tones).reshape(wanted.shape)) ** 2
    down, across = np.gradient(target, axis=each)
    slopes, places = down**2 + across**2, np.arange(ones.shape[1])
    windows = np.abs(places - places[:, None]) <= len(places) // 8
    windows = windows / windows.sum(axis=1, keepdims=True)
    allowed = windows @ slopes @ windows.T + slopes.mean(each, keepdims=True) / 4 + 1
    worst = np.sqrt((windows @ errors @ windows.T / allowed).max(each))
    return np.where((usable.mean(each) < 0.1) | (contrast < 8), np.inf, worst)
