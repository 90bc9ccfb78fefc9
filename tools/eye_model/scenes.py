"""Made-up photos for training the eye finder: the sample's faces, changed in every likely way.

The sample has 40 people, nearly all pale and evenly lit against a plain wall. Whatever else the
finder must cope with is drawn here. Pictures are float grey levels from 0 to 1, and `z` holds each
pixel's place in face units (see `eye_patches`).
"""

import cmath
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from egm_studio.faces.eyes.patches import Points

Picture = NDArray[np.floating]

_SIDE = 128
_GRID = (np.arange(_SIDE) + 1j * np.arange(_SIDE)[:, None]).astype(np.complex64)
_EYES: np.ndarray = np.array([-0.5, 0.5], np.complex64)


class Labelled(NamedTuple):
    grey: NDArray[np.uint8]
    eyes: Points  # (2,)


def portrait(faces: Sequence[Labelled], rng: Generator) -> Labelled:
    """One of `faces` reshaped, dressed, lit, framed and photographed at random."""
    middle = complex(_SIDE / 2, _SIDE * 0.42)
    axis = cmath.rect(rng.uniform(30, 40), rng.normal(0, 0.2))
    z = (_GRID - middle) / axis
    picture, covered = _reshaped(_any_of(faces, rng), z, rng)
    if rng.random() < 0.4:  # Someone else's nose and mouth make a new person.
        other, _ = _reshaped(_any_of(faces, rng), z, rng)
        picture = _blend(picture, other, _step(z.imag - 0.4, 0.3))
    for change, chance in (
        (_pale_brows, 0.2),
        (_dark_skin, 0.25),
        (_beard, 0.15),
        (_grin, 0.15),
        (_hair, 0.35),
        (_spectacles, 0.25),
        (_scarf_or_hand, 0.06),
        (_side_light, 0.55),
    ):
        if rng.random() < chance:
            picture = change(picture, z, rng)
    if rng.random() < 0.75:
        head = _oval(z, 0.15j, rng.uniform(1.0, 1.4), rng.uniform(1.6, 2.0), 0.08)
        backdrop = _clutter(rng) if rng.random() < 0.6 else np.full_like(picture, rng.random())
        picture = _blend(backdrop, picture, head * covered)
    grey, eyes = _photographed(picture, rng), middle + axis * _EYES.astype(complex)
    if rng.random() < 0.3:
        margins = abs(axis) * rng.uniform([0.25, 0.35, 0.25, 1.1], [0.8, 1.1, 0.8, 1.9])
        left = int(max(eyes.real.min() - margins[0], 0))
        top = int(max(eyes.imag.min() - margins[1], 0))
        right, bottom = int(eyes.real.max() + margins[2]), int(eyes.imag.max() + margins[3])
        grey, eyes = grey[top:bottom, left:right].copy(), eyes - complex(left, top)
    return Labelled(grey, eyes)


def faceless(faces: Sequence[Labelled], rng: Generator) -> NDArray[np.uint8]:
    """No face to find: clutter, a smooth wall, a figure far away, or a face bent and upended."""
    picture = _clutter(rng)
    if rng.random() < 0.1:
        picture = np.exp(0.3 * _smooth(int(rng.integers(2, 20)), rng))
    elif rng.random() < 0.3:
        axis = cmath.rect(rng.uniform(25, 90), rng.uniform(0.5, 1.5) * np.pi)
        z = (_GRID - _GRID.mean()) / axis + 0.2 * (_smooth(5, rng) + 1j * _smooth(5, rng))
        bent, covered = _reshaped(_any_of(faces, rng), z, rng)
        picture = _blend(picture, bent, covered)
    elif rng.random() < 0.3:
        picture = _distant_figure(picture, _any_of(faces, rng), rng)
    return _photographed(picture, rng)


def _distant_figure(picture: Picture, face: Labelled, rng: Generator) -> Picture:
    """Head and shoulders before shelves, far too small to find. The whole can pass for a face."""
    z = (_GRID - complex(*rng.normal(_SIDE / 2, 8, 2))) / rng.uniform(4, 7)
    for level in rng.normal(-2, 4, rng.integers(4)).tolist():
        shelf = _step(rng.uniform(0.3, 2) - np.abs(z.imag - level), 0.2)
        picture = _blend(picture, rng.random() * (1 + 0.2 * _smooth(20, rng, rows=2)), shelf)
    shirt = rng.random() * (1 + 0.1 * _smooth(20, rng))
    picture = _blend(picture, shirt, _oval(z, 8j, rng.uniform(3.5, 5), 6.2, 0.05))
    return _blend(picture, _reshaped(face, z, rng)[0], _oval(z, 0.1j, 1.3, 1.9, 0.1))


def _reshaped(face: Labelled, z: Points, rng: Generator) -> tuple[Picture, Picture]:
    """The face with other proportions and another pose, and where its photo reaches."""
    turn = complex(rng.normal(0, 0.22), rng.normal(0, 0.15))
    stretch = complex(rng.normal(0, 0.04), rng.normal(0, 0.085))
    bumps = [(complex(*rng.normal([0, 0.4], 0.7)), complex(*rng.normal(0, 0.05, 2))) for _ in "123"]

    def moved(z: Points) -> Points:
        shift = turn * _depth(z) + stretch * z.imag
        return z + shift + sum(push * _bump(z, centre, 0.5, 0.5) for centre, push in bumps)

    first, second = moved(_EYES)
    along = (moved(z) - first) / (second - first)
    if rng.random() < 0.5:
        along = 1 - along.conj()
    source = complex(face.eyes[0]) + along * complex(face.eyes[1] - face.eyes[0])
    picture = ndimage.map_coordinates(
        face.grey, [source.imag, source.real], np.float32, order=1, mode="nearest"
    )
    height, width = face.grey.shape
    edge = np.minimum.reduce([source.real, source.imag, width - source.real, height - source.imag])
    return picture / 255, _step(edge, 4)


def _depth(z: Points) -> Picture:
    """A generic head's height above the picture, in face units."""
    skull = 1.1 * _bump(z, 0.25j, 1.15, 2.4)
    sockets = 0.13 * _bump(_folded(z), 0.42, 0.3, 0.2)
    return skull - sockets + 0.3 * _bump(z, 0.55j, 0.17, 0.3)


def _pale_brows(picture: Picture, z: Points, rng: Generator) -> Picture:
    brows = _oval(_folded(z), 0.5 - 0.36j, 0.6, 0.22, 0.4)
    return _blend(picture, ndimage.grey_closing(picture, 9), brows * rng.uniform(0.5, 1))


def _dark_skin(picture: Picture, z: Points, rng: Generator) -> Picture:
    """Darker skin leaves the whites of the eyes, and highlights, brighter than the rest."""
    gaze = rng.normal(0, 0.02)
    iris = _oval(_folded(z - gaze), 0.5 - 0.01j, 0.095, 0.095, 0.3)
    whites = _oval(_folded(z), 0.5, 0.2, rng.uniform(0.04, 0.08), 0.5) * (1 - iris)
    skin = picture ** rng.uniform(0.5, 2) * rng.uniform(0.3, 0.6)
    shine = _bump(z, 0.45j, 0.1, 0.15) + _bump(z, -0.65j, 0.4, 0.25)
    shine += _bump(_folded(z), 0.55 + 0.4j, 0.2, 0.15)
    return _blend(skin * (1 + rng.uniform(0, 0.8) * shine), picture, whites * rng.uniform(0.4, 1))


def _beard(picture: Picture, z: Points, rng: Generator) -> Picture:
    region = _oval(z, 0.9j, 0.45, 0.11, 0.5)
    if rng.random() < 0.7:
        region = np.maximum(region, _step(z.imag - 1.25 + 0.7 * z.real**2, 0.3))
    return picture * (1 - region * np.clip(rng.uniform(0.3, 0.8) + 0.1 * _smooth(60, rng), 0, 1))


def _grin(picture: Picture, z: Points, rng: Generator) -> Picture:
    curved = z + 1j * rng.uniform(0, 0.6) * z.real**2
    width, height = rng.uniform(0.3, 0.52), rng.uniform(0.08, 0.25)
    picture = picture * (1 - 0.8 * _oval(curved, (1.05 + height / 2) * 1j, width, height, 0.4))
    teeth = _oval(curved, 1.07j, 0.75 * width, 0.07, 0.4)
    return _blend(picture, rng.uniform(0.6, 1), teeth * (rng.random() < 0.8))


def _hair(picture: Picture, z: Points, rng: Generator) -> Picture:
    """Long hair, a fringe or a hat: all that lies outside an oval."""
    top = rng.uniform(0.2, 1.1)
    ragged = z + 0.06 * _smooth(7, rng) + 0.07j * _smooth(30, rng, rows=3)
    bare = _oval(ragged, rng.normal(0, 0.1) + 0.8j, rng.uniform(1.0, 1.25), 0.95 + top, 0.1)
    bare = np.maximum(bare, _oval(_folded(z), 0.5, 0.3, 0.17, 0.5))
    strands = rng.random() ** 2 * 0.8 * (1 + 0.2 * _smooth(50, rng, rows=5))
    return _blend(strands, picture, bare)


def _spectacles(picture: Picture, z: Points, rng: Generator) -> Picture:
    worn = _folded(z - complex(rng.normal(0, 0.04), rng.normal(0.05, 0.05)))
    width, height, squareness = rng.uniform([0.33, 0.17, 2], [0.45, 0.38, 4]).tolist()
    across, down = np.abs(worn.real - 0.53) / width, np.abs(worn.imag) / height
    outside = ((across**squareness + down**squareness) ** (1 / squareness) - 1) * height
    thickness = rng.uniform(0.01, 0.05)
    lens = _step(-outside, 0.03)
    rim = _step(thickness - np.abs(outside), 0.03)
    bar = _step(thickness - np.abs(worn.imag + height / 2), 0.03) * (1 - lens) * (worn.real < 1.15)
    picture = picture * (1 - lens * 0.95 * rng.random() ** 4)
    glare = _step(_smooth(18, rng) - rng.uniform(0.8, 3), 0.6)
    picture = _blend(picture, 1.0, lens * glare * rng.random())
    return _blend(picture, rng.random() ** 4, np.maximum(rim, bar))


def _scarf_or_hand(picture: Picture, z: Points, rng: Generator) -> Picture:
    centre = complex(rng.normal(0, 0.6), rng.uniform(1.3, 1.7))
    return _blend(picture, _clutter(rng), _oval(z, centre, rng.uniform(0.4, 2), 0.75, 0.1))


def _side_light(picture: Picture, z: Points, rng: Generator) -> Picture:
    """Shade the generic head from one direction, with the shadows that nose and brows cast."""
    towards = complex(rng.normal(0, 1), rng.normal(-0.15, 0.55))
    towards /= abs(towards)
    slope = float(np.tan(rng.uniform(0.3, 1.45)))
    depth = _depth(z)
    ahead = [_depth(z + distance * towards) - depth for distance in (0.05, 0.15, 0.3)]
    lit = np.clip((1 - slope * ahead[0] / 0.05) / (1 + slope**2) ** 0.5, 0, 1.2)
    lit *= _step(np.minimum(0.15 / slope - ahead[1], 0.3 / slope - ahead[2]), 0.06)
    ambient = 0.04 + 0.5 * rng.random() ** 2
    return picture * (ambient + (1 - ambient) * lit)


def _clutter(rng: Generator) -> Picture:
    """Overlapping shapes of all sizes, with stripes and grain: a stand-in for rooms and trees."""
    image = Image.new("L", (2 * _SIDE, 2 * _SIDE), int(rng.integers(256)))
    draw = ImageDraw.Draw(image)
    smallest, boxy = rng.uniform(3, 20), rng.random()
    for x, y, size, aspect, kind, tone in rng.random((int(rng.integers(5, 160)), 6)).tolist():
        x, y, fill = x * image.width, y * image.height, int(tone * 255)
        width = min(smallest / (size + 0.01) ** 0.7, 120)
        height = width * 5 ** (2 * aspect - 1.2)
        if kind < 0.2:
            draw.line(
                (x, y, x + 600 * (size - 0.5), y + 600 * (aspect - 0.5)), fill, int(kind * 40)
            )
        else:
            shape = draw.rectangle if kind < boxy else draw.ellipse
            shape((x - width, y - height, x + width, y + height), fill)
    for _ in range(rng.poisson(0.8)):
        _draw_repeats(draw, rng)
    picture = np.asarray(image.reduce(2), np.float32) / 255
    if rng.random() < 0.5:
        folds = rng.uniform(0, 5) * np.array([_smooth(12, rng), _smooth(12, rng)])
        places = folds + np.array([_GRID.imag, _GRID.real])
        picture = ndimage.map_coordinates(picture, places, order=1, mode="reflect")
    grain = sum(
        rng.random() ** 2 * _smooth(knots, rng, rows=int(knots * rng.uniform(0.3, 1.5)) + 1)
        for knots in (5, 12, 28, 64)
    )
    return _blend(picture, 0.5, rng.random() ** 2) * np.exp(0.45 * rng.random() ** 2 * grain)


def _draw_repeats(draw: ImageDraw.ImageDraw, rng: Generator) -> None:
    """Rows of like things, as in print, books, windows and tiles. They are full of false eyes."""
    pitch_x, pitch_y = (rng.uniform(12, 50) * np.exp(rng.normal(0, 0.5, 2))).clip(8).tolist()
    left, top = rng.uniform(-40, _SIDE, 2).tolist()
    ink, paper, stroke = int(rng.integers(256)), int(rng.integers(256)), int(rng.integers(1, 6))
    fullness, disorder, kind = rng.uniform(0.5, 0.95), 0.4 * rng.random() ** 2, rng.integers(3)
    right, bottom = (rng.uniform(100, 2 * _SIDE, 2) + np.array([left, top])).tolist()
    draw.rectangle((left, top, right, bottom), paper)
    for y in np.arange(top, bottom, pitch_y):
        for x in np.arange(left, right, pitch_x):
            dx, dy, start, sweep = rng.random(4)
            corner = (x + disorder * dx * pitch_x, y + disorder * dy * pitch_y)
            box = (*corner, corner[0] + fullness * pitch_x, corner[1] + fullness * pitch_y)
            if kind == 0:
                draw.arc(box, 360 * start, 360 * (start + sweep) + 90, ink, stroke)
                draw.line((box[0], box[1], box[0] + start * pitch_x, box[3]), ink, stroke)
            else:
                shape = draw.rectangle if kind == 1 else draw.ellipse
                shape(box, int(ink + (paper - ink) * 2 * disorder * start))


def _photographed(picture: Picture, rng: Generator) -> NDArray[np.uint8]:
    """Through a camera: uneven light, a tone curve, soft focus, bad exposure and noise."""
    picture = np.maximum(picture, 0) * np.exp(rng.uniform(0, 0.3) * _smooth(5, rng))
    picture = picture ** float(np.exp(rng.normal(0, 0.35)))
    if rng.random() < 0.4:
        picture = ndimage.gaussian_filter(picture, rng.uniform(0.4, 1.7))
    else:
        picture += rng.uniform(0, 1.2) * (picture - ndimage.gaussian_filter(picture, 1))
    brightest = rng.uniform(150, 290) if rng.random() < 0.7 else rng.uniform(35, 170)
    picture *= brightest / max(float(np.quantile(picture[::4, ::4], 0.99)), 1e-3)
    noise = rng.standard_normal(picture.shape, np.float32) * (0.3 + 5 * rng.random() ** 3)
    return np.clip(picture + noise + 40 * rng.random() ** 4, 0, 255).astype(np.uint8)


def _smooth(knots: int, rng: Generator, rows: int | None = None) -> Picture:
    """Smooth noise of about unit size, with `knots` values across the picture."""
    coarse = Image.fromarray(rng.standard_normal((rows or knots, knots), np.float32))
    return np.asarray(coarse.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))


def _folded(z: Points) -> Points:
    """Both halves of the face onto one, to draw things in pairs."""
    return np.abs(z.real) + 1j * z.imag


def _radius_squared(z: Points, centre: complex, width: float, height: float) -> Picture:
    return ((z.real - centre.real) / width) ** 2 + ((z.imag - centre.imag) / height) ** 2


def _bump(z: Points, centre: complex, width: float, height: float) -> Picture:
    # The cap keeps clear of denormal numbers, which are slow.
    return np.exp(-np.minimum(_radius_squared(z, centre, width, height), 20))


def _oval(z: Points, centre: complex, width: float, height: float, softness: float) -> Picture:
    return _step(1 - np.sqrt(_radius_squared(z, centre, width, height)), softness)


def _step(value: Picture, softness: float) -> Picture:
    return np.clip(value / softness + 0.5, 0, 1)


def _blend(under: Picture, over: Picture | float, weight: Picture | float) -> Picture:
    return under + (over - under) * weight


def _any_of(faces: Sequence[Labelled], rng: np.random.Generator) -> Labelled:
    return faces[int(rng.integers(len(faces)))]
