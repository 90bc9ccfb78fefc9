from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from egm_studio.faces.alignment import DOUBTFUL
from egm_studio.faces.eyes.finder import find_eyes, upright
from tools.eye_model.train import sample_faces

FACES = sample_faces()
SOME = list(FACES.values())[::37]


def main_face(grey):
    (found,) = find_eyes(grey)
    return found


def error(found, eyes):
    """The worse eye's distance from the truth, in eye distances."""
    return np.abs(np.ravel(found.eyes).view(complex) - eyes).max() / abs(eyes[1] - eyes[0])


def room(seed=0, shape=(360, 480)):
    rng = np.random.default_rng(seed)
    scene = np.full(shape, 90, np.uint8)
    for y, x, height, width, tone in rng.integers(0, [*shape, 90, 90, 256], (150, 5)):
        scene[y : y + height, x : x + width] = tone
    return scene


def paste(scene, face, middle, eye_distance, degrees=0):
    """Draw `face` into `scene` with its eyes about `middle`, and return where they are."""
    eyes = middle + eye_distance * np.exp(1j * np.radians(degrees)) * np.array([-0.5, 0.5])
    y, x = np.indices(scene.shape)
    source = face.eyes[0] + (x + 1j * y - eyes[0]) * np.diff(face.eyes) / np.diff(eyes)
    layer = ndimage.map_coordinates(face.grey, [source.imag, source.real], float, order=1, cval=-1)
    scene[layer >= 0] = layer[layer >= 0]
    return eyes


def test_the_sample_is_found_with_confidence():
    finds = [(main_face(grey), eyes) for grey, eyes in list(FACES.values())[::4]]
    assert np.mean([error(*find) < 0.1 for find in finds]) >= 0.97
    assert all(DOUBTFUL < found.confidence <= 1 for found, _ in finds)


@pytest.mark.parametrize(("eye_distance", "degrees"), [(18, 0), (45, -30), (45, 30), (130, 10)])
def test_sizes_and_tilts_in_clutter(eye_distance, degrees):
    errors = []
    for seed, face in enumerate(SOME):
        scene = room(seed)
        eyes = paste(scene, face, 170 + 14 * seed + 150j, eye_distance, degrees)
        errors.append(error(main_face(scene), eyes))
    assert np.median(errors) < 0.06
    assert max(errors) < 0.15


def test_dim_side_lit_tight_crops():
    rng = np.random.default_rng(0)
    for face in SOME:
        crop = np.zeros((64, 56), np.uint8)
        eyes = paste(crop, face, 28 + 17j, 31)
        dim = crop * np.linspace(0.05, 0.3, 56) + rng.normal(0, 1, crop.shape)
        assert error(main_face(dim.clip(0, 255).astype(np.uint8)), eyes) < 0.15


def test_a_face_lost_in_shadow_is_found():
    face = FACES["s33/1.pgm"]
    shaded = 255 * (face.grey / 255) ** 2.5 * np.geomspace(0.004, 1, 92)
    found = main_face(shaded.astype(np.uint8))
    assert error(found, face.eyes) < 0.25
    assert found.confidence < DOUBTFUL


def test_the_large_central_face_wins():
    scene = room()
    paste(scene, SOME[0], 60 + 120j, 42)
    paste(scene, SOME[1], 370 + 220j, 24)
    eyes = paste(scene, SOME[2], 235 + 150j, 42)
    found = main_face(scene)
    assert error(found, eyes) < 0.1
    assert found.confidence > DOUBTFUL


def test_two_equal_faces_are_both_given():
    scene = room()
    pair = [paste(scene, SOME[0], 160 + 150j, 40), paste(scene, SOME[2], 320 + 150j, 40)]
    finds = sorted(find_eyes(scene))
    assert all(error(found, eyes) < 0.1 for found, eyes in zip(finds, pair, strict=True))


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_the_face_says_which_way_is_up(degrees):
    for seed, face in enumerate(SOME[:5]):
        scene = room(seed, (200, 240))
        eyes = paste(scene, face, 120 + 100j, 40, degrees)
        assert error(main_face(scene), eyes) < 0.15
        right, left = ((eye.real, eye.imag) for eye in eyes + np.array([2, -3j]))
        assert upright(scene, (right, left)) and not upright(scene, (left, right))


def test_a_large_photo_gives_the_same_eyes():
    scene = room()
    paste(scene, SOME[3], 200 + 170j, 50)
    large = np.asarray(Image.fromarray(scene).resize((4800, 3600), Image.Resampling.BICUBIC))
    expected = 10 * np.ravel(main_face(scene).eyes).view(complex) + (4.5 + 4.5j)
    assert error(main_face(large), expected) < 0.02


@pytest.mark.parametrize("shape", [(1, 1), (16, 16), (64, 64), (112, 92), (20, 3000), (360, 480)])
def test_blank_and_noise_have_no_face(shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for grey in (np.zeros_like(noise), np.full_like(noise, 255), noise, room(1, shape)):
        assert not find_eyes(grey)


def test_threads_and_memory_layout_change_nothing():
    expected = [find_eyes(face.grey) for face in SOME]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(find_eyes, (np.asfortranarray(f.grey) for f in SOME))) == expected
