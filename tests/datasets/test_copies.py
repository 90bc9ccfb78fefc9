from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from egm_studio.bundled import SAMPLE
from egm_studio.datasets.copies import Copies
from egm_studio.datasets.loading import Loader
from egm_studio.faces.records import Photo
from egm_studio.study.data.data_set import sample_set

FACES = [Image.open(SAMPLE / f"s{person}/1.pgm").copy() for person in (1, 2, 3)]

COPIES = {
    "enlarged.jpg": lambda image: image.resize((138, 168)),
    "enlarged.png": lambda image: image.resize((184, 224)),
    "halved.png": lambda image: image.resize((46, 56)),
    "brightened.png": lambda image: image.point(lambda value: 1.3 * value),
    "darkened.png": lambda image: image.point(lambda value: 0.6 * value),
    "recompressed.jpg": lambda image: image,
}
OTHERS = {
    "moved.png": lambda image: Image.fromarray(np.asarray(image)[:, np.r_[0, 0:91]]),
    "side-lit.png": lambda image: Image.fromarray(np.uint8(image * np.linspace(0.5, 1, 92))),
    "blinking.png": lambda image: Image.fromarray(np.asarray(image)[np.r_[0:46, 58:66, 54:112]]),
}


def copies_among(root, photos):
    loader = Loader(root, photos)
    copies = Copies(loader)
    for face in loader.faces():
        copies.add(face)
    return {path: copy.reason for path, copy in copies.found().items()}


def with_variants(root, name, change):
    """The variants come first and have the shorter names, so only the pixels speak against them."""
    for n, image in enumerate(FACES):
        change(image).save(root / f"{n}{name}", quality=60)
        image.save(root / f"{n} as it was first taken.png")
    names = (name, " as it was first taken.png")
    return [Photo(f"{n}{end}", str(n)) for end in names for n in range(len(FACES))]


@pytest.mark.parametrize("name", COPIES)
def test_the_original_is_kept(tmp_path, name):
    found = copies_among(tmp_path, with_variants(tmp_path, name, COPIES[name]))
    assert sorted(found) == [f"{n}{name}" for n in range(len(FACES))]


@pytest.mark.parametrize("name", OTHERS)
def test_other_frames_and_other_light_are_no_copies(tmp_path, name):
    assert not copies_among(tmp_path, with_variants(tmp_path, name, OTHERS[name]))


def test_the_sample_has_none():
    assert not sample_set().skipped()


def test_a_training_image_is_kept_however_poor(tmp_path):
    small, _, _, large, _, _ = with_variants(tmp_path, "small.png", COPIES["halved.png"])
    photos = [replace(large, role="test", person="b"), replace(small, role="train")]
    assert copies_among(tmp_path, photos) == {
        large.path: "a resized or altered copy of 0small.png, filed under 0"
    }
