"""Shapes on the aligned face, for masks and occluders. Coordinates are those of the 92x112 face."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from egm_studio.engine.samples import FACE_HEIGHT, FACE_MIDDLE, FACE_WIDTH
from egm_studio.study.choices.record import Record
from egm_studio.wording import some_of

Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
ReadyShape = Literal["eyeglasses", "hair", "mouth and beard", "frames", "beard"]


class Stroke(Record):
    """A line through `points`, drawn with a round brush, as a mask or an occluder.

    Parameters
    ----------
    points : sequence of (x, y)
        On the 92x112 face. One point gives a disc.
    radius : float

    Examples
    --------
    >>> forehead = egm.Stroke(points=((20, 20), (72, 20)), radius=4)
    >>> egm.Edits().with_mask(forehead).summary()
    ['1 painted mask']
    """

    points: Annotated[
        tuple[tuple[Coordinate, Coordinate], ...], Field(min_length=1, fail_fast=True)
    ]
    radius: Annotated[float, Field(gt=0, le=100)] = 3

    def __repr__(self) -> str:
        points = some_of([f"({x:g}, {y:g})" for x, y in self.points], 3)
        return f"<Stroke of radius {self.radius:g} through {points}>"

    __str__ = __repr__


Shape = ReadyShape | Stroke


@lru_cache(maxsize=256)
def covered(shape: Shape, scale: int = 1) -> np.ndarray:
    """The pixels (112·scale, 92·scale) that the shape covers."""
    y, x = np.ogrid[: FACE_HEIGHT * scale, : FACE_WIDTH * scale]
    if isinstance(shape, Stroke):
        return _near_line(x / scale, y / scale, shape.points, shape.radius)
    return _ready(shape, np.abs(x / scale - FACE_MIDDLE[0]), y / scale)


def widened(mask: np.ndarray, radius: int) -> np.ndarray:
    """The pixels within `radius` of the mask."""
    from scipy.ndimage import distance_transform_edt  # Slow to import, and only masks need it.

    return distance_transform_edt(~mask) <= radius if mask.any() else mask


def _near_line(
    x: np.ndarray, y: np.ndarray, points: Sequence[tuple[float, float]], radius: float
) -> np.ndarray:
    near = np.zeros(np.broadcast_shapes(x.shape, y.shape), bool)
    for (x0, y0), (x1, y1) in pairwise([points[0], *points]):
        dx, dy = x1 - x0, y1 - y0
        along = np.clip(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy or 1), 0, 1)
        near |= np.hypot(x - x0 - along * dx, y - y0 - along * dy) <= radius
    return near


def _ready(name: ReadyShape, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """`x` is the distance from the middle line; the eyes are at (17, 48)."""
    if name == "hair":
        return ((x / 33) ** 2 + ((y - 62) / 40) ** 2 > 1) & (y < 62)
    if name == "mouth and beard":
        return y > 77 - (x / 14) ** 2
    if name == "beard":
        lips = (x / 12) ** 2 + ((y - 85) / 4) ** 2 < 1
        return (y > 76 - (x / 12) ** 2) & ((x / 35) ** 2 + ((y - 66) / 46) ** 2 < 1) & ~lips
    # The distance from a lens, which is a rectangle with round corners.
    lens = np.hypot(np.maximum(np.abs(x - 17.5) - 6, 0), np.maximum(np.abs(y - 49) - 3, 0)) - 5
    bar = (np.abs(y - 45) <= 2) & (x < 41)
    outline = (lens <= 4) | bar
    return outline if name == "eyeglasses" else outline & (lens > 0)
