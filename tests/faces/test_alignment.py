import cmath
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from egm_studio.errors import InputError
from egm_studio.faces.alignment import CANVAS_EYES, HEIGHT, WIDTH, align_by_eyes, fit_as_is
from egm_studio.faces.face import Face


def photo_points(aligned):
    y, x = np.indices(aligned.pixels.shape)
    return np.tensordot(aligned.to_photo, [x, y, np.ones_like(x)], 1)


def waves(shape, length):
    y, x = np.indices(shape)
    return (128 + 60 * np.sin(x / length) + 60 * np.cos(y / length)).round().astype(np.uint8)


def test_an_aligned_face_is_unchanged():
    grey = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH), np.uint8)
    for aligned in (align_by_eyes(grey, CANVAS_EYES), fit_as_is(grey)):
        assert np.array_equal(aligned.pixels, grey)
        assert aligned.inside.all()
        assert np.allclose(aligned.to_photo, np.eye(2, 3))


@pytest.mark.parametrize("seed", range(20))
def test_pixels_come_from_where_to_photo_says(seed):
    rng = np.random.default_rng(seed)
    scale, distance = int(rng.integers(1, 4)), float(np.exp(rng.uniform(3, 5.5)))
    grey = waves((int(2.5 * distance), int(3 * distance)), distance / 6)
    first = complex(*rng.uniform(0, 2 * distance, 2))
    second = first + cmath.rect(distance, rng.uniform(-1, 1))
    eyes = ((first.real, first.imag), (second.real, second.imag))
    aligned = align_by_eyes(grey, eyes, scale)

    assert aligned.pixels.shape == (scale * HEIGHT, scale * WIDTH)
    for (x, y), eye in zip(CANVAS_EYES, eyes, strict=True):
        assert np.allclose(aligned.to_photo @ [scale * x, scale * y, 1], eye)
    x, y = photo_points(aligned)
    expected = ndimage.map_coordinates(grey, [y, x], float, order=1, mode="nearest")
    error = np.abs(aligned.pixels - expected)
    assert error[aligned.inside].mean() < 1.5
    assert error.max() < 8
    inside = (x >= -0.5) & (x <= grey.shape[1] - 0.5) & (y >= -0.5) & (y <= grey.shape[0] - 0.5)
    assert np.sum(aligned.inside != inside) <= 2  # Rounding, exactly on the edge.


def test_shrinking_does_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8), (900, 400))
    aligned = align_by_eyes(stripes, ((300, 400), (470, 420)))
    assert aligned.inside.all()
    assert np.abs(aligned.pixels - 127.5).max() < 4


@pytest.mark.parametrize("eyes", [((1e6, 1e6), (1e6 + 50, 1e6)), ((-1e9, 0), (1e9, 5))])
def test_eyes_far_outside_give_padding(eyes):
    aligned = align_by_eyes(np.full((40, 30), 77, np.uint8), eyes)
    assert np.abs(aligned.pixels - 77.0).max() <= 1
    assert aligned.inside.sum() <= 1


@pytest.mark.parametrize("second", [(5, 5), (np.nan, 5), (np.inf, 5)])
def test_eyes_must_be_two_points(second):
    with pytest.raises(InputError, match="two different points"):
        align_by_eyes(np.zeros((20, 20), np.uint8), ((5, 5), second))


@pytest.mark.parametrize("scale", [1, 3])
def test_fitting_stretches_the_whole_image(scale):
    grey = waves((300, 200), 15)
    aligned = fit_as_is(grey, scale)
    x, y = photo_points(aligned)
    expected = ndimage.map_coordinates(grey, [y, x], float, order=1, mode="nearest")
    assert np.allclose(aligned.to_photo @ [-0.5, -0.5, 1], -0.5)
    assert np.abs(aligned.pixels - expected).max() < 3


def test_a_last_bit_of_the_eyes_changes_no_pixel():
    grey = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH), np.uint8)
    faces = [align_by_eyes(grey, np.add(CANVAS_EYES, (0.5 + bit, 0))) for bit in (-1e-13, 1e-13)]
    assert np.array_equal(faces[0].pixels, faces[1].pixels)
    a, b, c, d = (grey[:, k : WIDTH - 3 + k].astype(int) for k in range(4))
    assert np.array_equal(faces[0].pixels[:, 1:-2], ((9 * (b + c) - a - d + 8) // 16).clip(0, 255))


@pytest.mark.parametrize(
    "align", [fit_as_is, lambda grey: align_by_eyes(grey, 4 * np.array(CANVAS_EYES))]
)
def test_a_dark_face_keeps_shades_between_grey_levels(align):
    y, x = np.indices((4 * HEIGHT, 4 * WIDTH))
    light = 3 + 0.4 * np.sin(x / 12)
    photo = np.floor(light + np.random.default_rng(0).random(y.shape)).astype(np.uint8)
    aligned, truth = align(photo), align(np.rint(50 * light).astype(np.uint8))
    face = Face(None, aligned.pixels, *[None] * 7, shadows=aligned.shadows)
    errors = [np.abs(one - truth.pixels / 50).mean() for one in (face.unrounded(), face.pixels)]
    assert errors[0] < errors[1] / 2
    assert truth.shadows is None
    assert (replace(face, pixels=face.pixels * 0 + 9).unrounded() == 9).all()
