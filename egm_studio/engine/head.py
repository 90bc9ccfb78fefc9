"""A generic head under the aligned face, by which a photo is turned, tilted or lit."""

from functools import lru_cache

import numpy as np

from egm_studio.engine.samples import FACE_HEIGHT, FACE_MIDDLE, FACE_WIDTH

_EYE = 17, 48  # From the middle line, and from the top.
_AMBIENT = 0.15
# Height, place and size of the nose and its bridge, an eye socket, the lips and the chin.
_FEATURES = (
    (11, 0, 66, 4.5, 6), (5, 0, 54, 3.5, 8), (-5, *_EYE, 8, 5), (2, 0, 84, 10, 4),
    (2, 0, 100, 9, 5),
)  # fmt: skip


@lru_cache(maxsize=4)
def heights(scale: int = 1) -> np.ndarray:
    """(H, W): how far the head stands out towards the camera, in pixels of the 92x112 face."""
    y, x = np.indices((FACE_HEIGHT * scale, FACE_WIDTH * scale)) / scale
    aside = np.abs(x - FACE_MIDDLE[0])
    height = 38 * np.sqrt(np.maximum(1 - (aside / 44) ** 2 - ((y - 58) / 75) ** 2, 0.01))
    for rise, across, down, wide, tall in _FEATURES:
        height += rise * np.exp(-(((aside - across) / wide) ** 2 + ((y - down) / tall) ** 2) / 2)
    return height


def turned(pixels: np.ndarray, degrees: float) -> np.ndarray:
    """The face with the head turned to the image's right, and aligned by its eyes again."""
    return _read(pixels, *_turning(pixels.shape[1] // FACE_WIDTH, degrees))


def tilted(pixels: np.ndarray, degrees: float) -> np.ndarray:
    """The same with the head tilted back, so that it looks up."""
    return _read(pixels.T, *_tilting(pixels.shape[1] // FACE_WIDTH, degrees)).T


def side_lit(pixels: np.ndarray, degrees: float) -> np.ndarray:
    """The face under one lamp, which stands so far to the image's right."""
    return np.minimum(pixels * _shading(pixels.shape[1] // FACE_WIDTH, degrees), 255)


@lru_cache(maxsize=32)
def _turning(scale: int, degrees: float) -> tuple[np.ndarray, np.ndarray]:
    columns = np.arange(FACE_WIDTH * scale)
    return _sources(columns + _above_eyes(scale) * np.tan(np.radians(degrees)), degrees > 0)


@lru_cache(maxsize=32)
def _tilting(scale: int, degrees: float) -> tuple[np.ndarray, np.ndarray]:
    angle, level = np.radians(degrees), _EYE[1] * scale
    rows = level + (np.arange(FACE_HEIGHT * scale) - level) * np.cos(angle)
    return _sources(rows - _above_eyes(scale).T * np.sin(angle), degrees < 0)


def _above_eyes(scale: int) -> np.ndarray:
    height = heights(scale)
    return scale * (height - height[_EYE[1] * scale, (FACE_MIDDLE[0] + _EYE[0]) * scale])


def _sources(moved: np.ndarray, onwards: bool) -> tuple[np.ndarray, np.ndarray]:
    """From where each pixel moves along its row, to what `_read` needs."""
    columns = np.arange(moved.shape[1])
    if onwards:  # What lies nearer hides what turns away behind it.
        moved = np.maximum.accumulate(moved, axis=1)
    else:
        moved = np.minimum.accumulate(moved[:, ::-1], axis=1)[:, ::-1]
    source = np.array([np.interp(columns, row, columns) for row in moved])
    left = np.minimum(source.astype(np.intp), columns[-2])
    return left + len(columns) * np.arange(len(moved))[:, None], (source - left).astype("f4")


def _read(pixels: np.ndarray, left: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Each pixel from the flat index `left`, and by its `share` from the next one."""
    return pixels.take(left) * (1 - share) + pixels.take(left + 1) * share


@lru_cache(maxsize=32)
def _shading(scale: int, degrees: float) -> np.ndarray:
    """Lambert's shading with cast shadows, over that of a lamp in front."""
    from scipy.ndimage import gaussian_filter  # Slow to import, and seldom needed.

    height, angle = heights(scale), np.radians(abs(degrees))
    along = np.sign(degrees) * np.arange(height.shape[1]) / scale
    towards = slice(None, None, -1 if degrees > 0 else 1)
    clearance = (height * np.sin(angle) - along * np.cos(angle))[:, towards]
    lit = (clearance >= np.maximum.accumulate(clearance, axis=1) - 0.5)[:, towards]
    facing = np.cos(angle) - np.gradient(height, along, axis=1) * np.sin(angle)
    direct = gaussian_filter(np.clip(facing, 0, 1.5) * lit, 1.5 * scale)
    return (_AMBIENT + (1 - _AMBIENT) * direct).astype(np.float32)
