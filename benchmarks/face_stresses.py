"""Synthetic hardships for aligned 92x112 faces. Each takes uint8 pixels and a random generator."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from egm_studio.evaluation.split import Split
from egm_studio.study.data_set import DataSet, sample_set
from egm_studio.study.study import Study

_Y, _X = np.indices((112, 92))
_ACROSS = _X - 46


def stressed_trials(stress, seeds, spare_training=False):
    """The sample's aligned faces under `stress`."""
    faces, trials = sample_set().faces().values(), []
    for seed in seeds:
        rng, people = np.random.default_rng(seed), {}
        split = Study(sample_set()).but(protocol="lausanne", seed=seed).split
        for face in faces:
            role = split.role_of(face.photo.path)
            pixels = face.pixels if spare_training and role == "train" else stress(face.pixels, rng)
            people.setdefault(face.photo.person, []).append((pixels, role))
        data = DataSet.of_arrays({name: [one[0] for one in own] for name, own in people.items()})
        roles = [role for own in people.values() for _, role in own]
        photos = [replace(p, role=r) for p, r in zip(data.catalogue.photos, roles, strict=True)]
        trials.append((Study(data).using(alignment="aligned"), Split.from_roles(photos, "stress")))
    return trials


def side_light(pixels, rng):
    """One lamp up to 90° to the side of a generic head, with cast shadows and sensor noise."""
    height = _head() + 12 * _smooth_noise(rng, 5)
    turn, lift = np.radians([rng.uniform(-90, 90), rng.uniform(-35, 45)])
    x, y, z = np.sin(turn) * np.cos(lift), -np.sin(lift), np.cos(turn) * np.cos(lift)
    down, across = np.gradient(height)
    shading = np.maximum(z - across * x - down * y, 0) / np.sqrt(1 + across**2 + down**2)
    lit = np.ones(pixels.shape)
    for step in range(2, 50, 2):
        towards_lamp = (_Y + round(step * y)).clip(0, 111), (_X + round(step * x)).clip(0, 91)
        lit *= height[towards_lamp] < height + step * z + 0.5
    light = rng.uniform(0.03, 0.12) + 1.2 * shading * ndimage.gaussian_filter(lit, 0.8)
    return _bytes(pixels * light + rng.normal(2, 1.5, pixels.shape))


def snapshot(pixels, rng):
    """Misaligned, unevenly lit, blurred and noisy, with clutter in place of hair and background."""
    turn = np.exp(complex(*rng.normal(0, 0.04, 2)))
    matrix, middle = np.array([[turn.real, -turn.imag], [turn.imag, turn.real]]), (48, 46)
    offset = middle - matrix @ middle + rng.normal(0, 1.2, 2)
    face = ndimage.affine_transform(pixels * 1.0, matrix, offset, order=1, mode="nearest")
    face *= np.exp(6 * _smooth_noise(rng, 8))
    outside = np.hypot(_ACROSS / rng.uniform(34, 44), (_Y - 66) / rng.uniform(38, 56)) > 1
    scene = np.where(outside, 100 + 400 * _smooth_noise(rng, 3), face)
    scene = ndimage.gaussian_filter(scene, rng.uniform(0, 1.4))
    return _bytes(scene + rng.normal(0, rng.uniform(0, 4), pixels.shape))


def _head():
    """Heights in pixels: an ellipsoid with a nose, eye sockets, lips and a chin."""
    height = 38 * np.sqrt(np.maximum(1 - (_ACROSS / 44) ** 2 - ((_Y - 58) / 75) ** 2, 0.01))
    for rise, x, y, wide, tall in (
        (11, 0, 66, 4.5, 6), (5, 0, 54, 3.5, 8), (-5, 17, 48, 8, 5), (-5, -17, 48, 8, 5),
        (2, 0, 84, 10, 4), (2, 0, 100, 9, 5),
    ):  # fmt: skip
        height += rise * np.exp(-(((_ACROSS - x) / wide) ** 2 + ((_Y - y) / tall) ** 2) / 2)
    return height


def _smooth_noise(rng, deviation):
    return ndimage.gaussian_filter(rng.standard_normal(_X.shape), deviation)


def _bytes(values):
    return values.clip(0, 255).round().astype(np.uint8)
