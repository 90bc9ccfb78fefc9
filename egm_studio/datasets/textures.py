"""Faces' textures and shadings, which need no training, for checking who is who."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from egm_studio.faces.alignment import HEIGHT, WIDTH
from egm_studio.faces.face import Face
from egm_studio.jobs import parallel_map

Floats = NDArray[np.float32]

_ROWS, _COLUMNS = HEIGHT // 2, WIDTH // 2
_PADDED = (64, 48)
_DIRECTIONS = 8
_WAVELENGTHS = (3, 6)
_BATCH = 16
# Places on the halved canvas, from the forehead to the mouth and symmetric about the nose.
_DOWN = np.arange(8, 46, 3)
_ACROSS = (_COLUMNS - 1) / 2 + 3 * np.arange(-5, 6)


def textures(faces: Sequence[Face]) -> Floats:
    """A unit row for each face; the product of two is high for one person.

    It holds Gabor energies of the contrast-levelled face, added to those of its mirror image, so
    that the side from which it is lit or seen matters little. The faces' mean is taken away.
    """
    batches = [faces[start : start + _BATCH] for start in range(0, len(faces), _BATCH)]
    rows = np.concatenate(list(parallel_map(_energies, batches, "Comparing faces")))
    rows -= rows.mean(axis=0)
    return unit_rows(rows)


def shadings(faces: Sequence[Face]) -> Floats:
    """A row for each face of how its left and right differ: light and pose, and not who it is."""
    down, across = np.arange(12, 50, 4), (_COLUMNS - 1) / 2 + 4 * np.arange(-4, 5)
    coarse = _blurred(_logarithms(faces), 3, down, across)
    return (coarse - coarse[:, :, ::-1]).reshape(len(faces), -1)


def unit_rows(rows: Floats) -> Floats:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + np.float32(1e-6))


def _logarithms(faces: Sequence[Face]) -> Floats:
    step = faces[0].pixels.shape[0] // _ROWS
    pixels = np.array([face.pixels for face in faces], np.float32)
    return np.log(pixels.reshape(-1, _ROWS, step, _COLUMNS, step).mean(axis=(2, 4)) + 4)


def _energies(faces: Sequence[Face]) -> Floats:
    detail = _logarithms(faces)
    detail -= _blurred(detail, 2)
    levelled = np.tanh(detail / (np.sqrt(_blurred(detail**2, 2)) + 0.02))
    responses = np.fft.ifft2(np.fft.fft2(levelled, _PADDED)[:, None, None] * _filters())
    energy = _blurred(np.abs(responses[..., :_ROWS, :_COLUMNS]), 1, _DOWN, _ACROSS)
    energy = np.sqrt(energy + energy[:, :, -np.arange(_DIRECTIONS), :, ::-1])
    left_half = energy[..., : len(_ACROSS) // 2 + 1]
    jets = left_half.reshape(len(faces), len(_WAVELENGTHS) * _DIRECTIONS, -1).transpose(0, 2, 1)
    return unit_rows(jets.astype(np.float32)).reshape(len(faces), -1)


@cache
def _filters() -> Floats:
    """Gabor filters in the frequency domain, by wavelength and direction."""
    frequencies = np.fft.fftfreq(_PADDED[1]) + 1j * np.fft.fftfreq(_PADDED[0])[:, None]
    directions = np.exp(1j * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS)[:, None, None]
    offsets = np.array([np.abs(length * frequencies - directions) for length in _WAVELENGTHS])
    return np.exp(-0.5 * (offsets / 0.3) ** 2).astype(np.float32)


def _blurred(
    images: Floats, sigma: float, down: NDArray | None = None, across: NDArray | None = None
) -> Floats:
    """Gaussian means about the given rows and columns, or about all."""

    def weights(length: int, places: NDArray | None) -> Floats:
        centres = np.arange(length) if places is None else places
        bell = np.exp(-0.5 * ((centres[:, None] - np.arange(length)) / sigma) ** 2)
        bell[bell < 1e-6] = 0  # Denormal numbers are slow to multiply.
        return (bell / bell.sum(axis=1, keepdims=True)).astype(np.float32)

    return weights(_ROWS, down) @ images @ weights(_COLUMNS, across).T
