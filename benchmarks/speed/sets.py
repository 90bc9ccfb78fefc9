"""Face sets of the papers' sizes, made by perturbing the sample. They serve for timing only."""

import csv
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from egm_studio.evaluation.protocols.xm2vts import EVALUATION_IMPOSTORS, TEST_IMPOSTORS
from egm_studio.study.data.data_set import sample_set

_EYES = np.array([(29.0, 48.0), (63.0, 48.0)])


def xm2vts_sized(folder: Path) -> Path:
    """295 people with 8 images, under XM2VTS's own ids, so that Configuration I applies."""
    impostors = EVALUATION_IMPOSTORS | TEST_IMPOSTORS
    ids = sorted(impostors.union([n for n in range(372) if n not in impostors][:200]))
    shots = [f"{session}_{shot}" for session in (1, 2, 3, 4) for shot in (1, 2)]
    return _write(folder / "xm2vts", ((f"{n:03}", [f"{n:03}_{s}" for s in shots]) for n in ids))


def plain(folder: Path, people: int, images: int) -> Path:
    names = [str(number) for number in range(1, images + 1)]
    return _write(folder / f"{people}x{images}", ((f"p{n}", names) for n in range(people)))


def _write(root: Path, people: Iterable[tuple[str, list[str]]]) -> Path:
    """Each person is one of the sample's under a smooth warp of their own, and so no copy."""
    if (root / "eyes.csv").exists():
        return root
    faces = [face.pixels for face in sample_set().faces().values()]
    grid, rows = np.indices(faces[0].shape), []
    for number, (person, names) in enumerate(people):
        random = np.random.default_rng(number)
        warp = ndimage.gaussian_filter(random.normal(0, 60, grid.shape), (0, 8, 8))
        (root / person).mkdir(parents=True, exist_ok=True)
        for place, name in enumerate(names):
            source = faces[number % 40 * 10 + place % 10]
            pixels = ndimage.map_coordinates(source, grid + warp, float, order=1, mode="nearest")
            pixels = pixels * random.uniform(0.8, 1.1) + random.normal(0, 2, pixels.shape)
            Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
                root / person / f"{name}.pgm"
            )
            rows.append([f"{person}/{name}.pgm", *(_EYES + random.normal(0, 0.5, (2, 2))).ravel()])
    with (root / "eyes.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["path", "reye_x", "reye_y", "leye_x", "leye_y"], *rows])
    return root
