"""Disguises drawn on original photos, never twice alike, so that the eyes are found anew."""

from dataclasses import replace

import numpy as np
from PIL import Image
from scipy import ndimage

from egm_studio.study.data.data_set import DataSet
from egm_studio.study.study import Study

REGION_OF = {"frames": "eyes", "sunglasses": "eyes", "beard": "mouth", "cap": "hair"}
MOST_BARE = 10  # Test photos of one client.


def disguised_study(study, seed):
    """Two thirds of the clients wear a disguise to train and evaluate. Also says who wears what."""
    random, clients = np.random.default_rng(seed), study.fold().people
    wearers = random.permutation(clients)[: 2 * len(clients) // 3]
    worn = dict(zip(wearers, [*REGION_OF] * len(clients), strict=False))
    styles = {person: random.random(4) for person in worn}
    tests = [photo for photo in study.split.probes("test") if study.faces[photo.path].eyes]
    bare = [
        photo
        for person in worn
        for photo in random.permutation([p for p in tests if p.person == person])[:MOST_BARE]
    ]
    photos, arrays = [], {}
    for photo in (*study.split.probes("train"), *study.split.probes("eval"), *bare):
        face = study.faces[photo.path]
        pixels, eyes = (
            np.array(Image.open(study.data.catalogue.root / photo.path).convert("L")),
            face.eyes,
        )
        if photo.person in worn and photo.role != "test" and eyes:
            style = styles[photo.person] + random.normal(0, 0.08, 4)
            pixels, eyes = drawn_on(pixels, face, worn[photo.person], style, random), None
        photos.append(replace(photo, eyes=eyes))
        arrays[photo.path] = pixels
    data = DataSet.of_arrays({"anyone": [pixels]})
    catalogue = replace(data.catalogue, photos=tuple(photos))
    return Study(DataSet(data.source, catalogue, arrays)), worn


def drawn_on(pixels, face, kind, style, random):
    """`style` is four numbers from about 0 to 1. The disguise sits differently each time."""
    rows, columns = np.indices(pixels.shape)
    to_face = np.linalg.inv(np.vstack([face.to_photo, [0, 0, 1]]))
    x, y, _ = np.tensordot(to_face, [columns, rows, np.ones(pixels.shape)], 1)
    point = (x - 46 + 1j * (y - 48) + complex(*random.normal(0, 0.8, 2))) * np.exp(
        complex(*random.normal(0, 0.02, 2))
    )
    cover, grey = _DRAW[kind](np.abs(point.real), point.imag + 48, *style)
    pixel = np.hypot(*face.to_photo[:, 0])
    grain = ndimage.gaussian_filter(random.normal(0, 1, pixels.shape), 0.6 * pixel)
    grey = (grey + (0.1 if kind == "beard" else 0.02) * grain / grain.std()) * face.pixels.mean()
    cover = ndimage.gaussian_filter(cover * 1.0, (1.2 if kind == "beard" else 0.4) * pixel)
    return (pixels + cover * (grey - pixels)).clip(0, 255).astype(np.uint8)


def _lens(x, y, wide, tall, square):
    """About the distance outside a lens, in pixels."""
    power = 2 + 2 * square
    return tall * (
        ((np.abs(x - 17.5) / wide) ** power + (np.abs(y - 49) / tall) ** power) ** (1 / power) - 1
    )


def _frames(x, y, size, square, thick, grey):
    lens, width = _lens(x, y, 12 + 2 * size, 8 + 3 * size, square), 0.8 + 1.2 * thick
    return (np.abs(lens) < width) | (
        (np.abs(y - 46) < width) & (lens > 0) & (x < 39)
    ), 0.05 + 0.3 * grey


def _sunglasses(x, y, size, square, tint, grey):
    lens = _lens(x, y, 13 + 2 * size, 9 + 3 * size, square)
    rim, _ = _frames(x, y, size + 0.4, square, 0.3, grey)
    return np.maximum(rim, (lens < 0) * min(0.75 + 0.3 * tint, 1)), 0.05 + 0.2 * grey


def _beard(x, y, high, long, dense, grey):
    jaw = (x / 34) ** 2 + ((y - 68) / (38 + 10 * long)) ** 2 < 1
    lips = (x / 11) ** 2 + ((y - 85) / 3) ** 2 < 1
    return ((y > 76 - high * (x / 9) ** 2) & jaw & ~lips) * min(
        0.7 + 0.3 * dense, 1
    ), 0.1 + 0.4 * grey


def _cap(x, y, low, curved, peak, grey):
    brim = 28 + 9 * low + curved * (x / 18) ** 2
    crown = (x / 44) ** 2 + ((y - 40) / 50) ** 2 < 1
    shade = np.where(y > brim - 4 - 5 * peak, 0.5, 1)
    return crown & (y < brim), shade * (0.15 + 1.4 * grey**2)


_DRAW = {"frames": _frames, "sunglasses": _sunglasses, "beard": _beard, "cap": _cap}
