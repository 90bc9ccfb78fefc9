import numpy as np
import pytest
from PIL import Image

import egm_studio as egm
from egm_studio.bundled import SAMPLE
from egm_studio.faces.levels import Levels

GREYS = [np.asarray(Image.open(SAMPLE / f"s1/{shot}.pgm")) for shot in range(1, 11)]


def deep(white, dtype):
    return [(grey * (white / 255)).astype(dtype) for grey in GREYS]


def test_floats_a_little_over_one():
    noise = np.random.default_rng(0).normal(0, 0.05, (112, 92))
    images = [grey / grey.max() + noise for grey in GREYS]
    faces = egm.open_study({"a": images}).using(alignment="aligned").faces.values()
    for face, image in zip(faces, images, strict=True):
        assert np.abs(face.pixels - 255 * image.clip(0, 1)).max() < 0.51


@pytest.mark.parametrize(("white", "dtype"), [(1023, "u2"), (65535, "u2"), (1, "f4"), (255, "f8")])
def test_neither_a_hot_pixel_nor_a_dark_or_bright_image_changes_the_range(white, dtype):
    images = deep(white, dtype)
    images[0][3, 3] = 65535
    images[1] = (images[1] / 8).astype(dtype)
    images[2] = np.full_like(images[2], 65535)
    levels = Levels(lambda: images)
    assert np.abs(levels.eight_bit(images[0]) - 1.0 * GREYS[0])[4:].max() <= 1
    assert np.abs(levels.eight_bit(images[1]) - GREYS[1] / 8).max() <= 1


def test_an_image_in_other_units_does_not_come_out_blank():
    for own, other in ((1, 255), (255, 1)):
        pixels = Levels(lambda own=own: deep(own, float)).eight_bit(deep(other, float)[0])
        assert np.array_equal(pixels, GREYS[0])


def test_training_images_set_the_range_for_tests_and_probes(tmp_path):
    rows = ["path,person,role"]
    for n, image in enumerate(deep(1023, "u2")):
        Image.fromarray(image * (1 if n < 2 else 4)).save(tmp_path / f"{n}.png")
        rows.append(f"{n}.png,a,{'train' if n < 2 else 'test'}")
    (tmp_path / "list.csv").write_text("\n".join(rows))
    data = egm.open_study(tmp_path / "list.csv").data
    assert np.array_equal(data.faces(align=False)["0.png"].pixels, GREYS[0])
    probe = data.probe(GREYS[5].astype("u2"), 1, False)
    assert np.abs(probe.pixels - GREYS[5] / 4).max() <= 1
