"""Rebuild the eye finder's model from the sample: `python -m tools.eye_model.train`."""

import csv
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

from egm_studio.bundled import SAMPLE
from egm_studio.faces.eyes import model as eye_model
from egm_studio.faces.eyes.cache import MODEL_FILE
from egm_studio.faces.eyes.cascade import propose
from egm_studio.faces.eyes.model import COARSE, EYE, FACE, JUDGE, Model, Network
from egm_studio.faces.eyes.patches import Points, Sums, summed_area
from egm_studio.faces.eyes.perceptron import Layers, predict
from egm_studio.jobs import serial_blas
from tools.eye_model import fitting
from tools.eye_model.scenes import Labelled, faceless, portrait

Features = NDArray[np.float16]  # Half precision halves the memory that training needs.

_HIDDEN = (96, 48)
_EPOCHS = 10
_POSES_A_SCENE = 6


def sample_faces() -> dict[str, Labelled]:
    """The sample's labelled faces by path."""
    with (SAMPLE / "eyes.csv").open(newline="") as file:
        _, *rows = csv.reader(file)
    return {
        path: Labelled(np.array(Image.open(SAMPLE / path)), np.array(eyes, float).view(complex))
        for path, *eyes in rows
    }


def train(faces: Sequence[Labelled], scenes: int, seed: int = 0) -> Model:
    """Fit all four networks to `scenes` portraits made from `faces`."""
    rng = np.random.default_rng(seed)
    portraits = [portrait(faces, rng) for _ in range(scenes)]
    with serial_blas:
        model = {
            network.name: _fit_mover(network, portraits, rng) for network in (COARSE, FACE, EYE)
        }
        model[JUDGE.name] = _fit_judge(model, faces, portraits, rng)
    return model


def save(model: Model, file: Path) -> None:
    arrays = {
        f"{name}_{depth}": layer.astype(np.float16)
        for name, layers in model.items()
        for depth, layer in enumerate(layers)
    }
    np.savez_compressed(file, **arrays)  # type: ignore[arg-type]


def _face_units(points: Points, poses: Points) -> Points:
    """Express (n, k) points in the frames of (n, 2) poses."""
    return (points - poses.mean(axis=1, keepdims=True)) / np.diff(poses)


def _jittered(eyes: Points, spread: float, count: int, rng: Generator) -> Points:
    """Poses about `eyes`, some much closer than `spread` face units and some much further."""
    size = spread * rng.uniform(0.2, 1.5, (count, 1))
    shift, twist = size * rng.standard_normal((2, count, 2)).view(complex)
    return eyes.mean() + (eyes[1] - eyes[0]) * (shift + np.exp(1.1 * twist) * [-0.5, 0.5])


def _fit_mover(network: Network, portraits: list[Labelled], rng: Generator) -> Layers:
    features, moves = [], []
    for grey, eyes in portraits:
        poses = _jittered(eyes, 1.2 * network.unit, _POSES_A_SCENE, rng)
        features.append(_features(network, summed_area(grey), poses))
        moves.append(
            (_face_units(eyes[None], poses) - [-0.5, 0.5])[:, : 1 if network is EYE else 2]
        )
    targets = (np.concatenate(moves) / network.unit).astype(np.complex64).view(np.float32)
    return fitting.fit(
        np.concatenate(features), targets, _HIDDEN, fitting.robust_slope, _EPOCHS, rng
    )


def _fit_judge(
    model: Model, faces: Sequence[Labelled], portraits: list[Labelled], rng: Generator
) -> Layers:
    """The wrong examples are those that the finder itself would come up with."""
    right, wrong = [], []
    for grey, eyes in portraits:
        sums = summed_area(grey)
        strays = eye_model.settled(model, sums, _jittered(eyes, 0.6, 4, rng))
        strays = np.concatenate([strays, _jittered(eyes, 0.25, 1, rng)])
        strays = strays[np.abs(strays - eyes).max(axis=1) > 0.3 * abs(eyes[1] - eyes[0])]
        right.append(_features(JUDGE, sums, _jittered(eyes, 0.035, 3, rng)))
        wrong.append(_features(JUDGE, sums, strays))
    wrong += [_false_faces(model, faces, rng) for _ in range(len(portraits) // 4)]
    first = _fit_classes(right, wrong, rng)
    # Most clutter is easy to refuse. A second fit dwells on what nearly fools the first.
    for _ in range(len(portraits)):
        features = _false_faces(model, faces, rng)
        wrong += [features[predict(first, features)[:, 0] > -4]] * 3
    return _fit_classes(right, wrong, rng)


def _false_faces(model: Model, faces: Sequence[Labelled], rng: Generator) -> Features:
    grey = faceless(faces, rng)
    sums = summed_area(grey)
    proposed = propose(sums, (rng.uniform(15, 24) * 1.6 ** np.arange(3)).tolist(), 7)
    guessed = _jittered(len(grey) * np.array([0.3 + 0.4j, 0.7 + 0.4j]), 0.2, 3, rng)
    poses = eye_model.settled(model, sums, np.vstack([proposed, guessed]))
    return _features(JUDGE, sums, poses)


def _fit_classes(right: list[Features], wrong: list[Features], rng: Generator) -> Layers:
    features = np.concatenate(right + wrong)
    targets = (np.arange(len(features)) < sum(map(len, right))).astype(np.float32)[:, None]
    return fitting.fit(features, targets, _HIDDEN, fitting.logistic_slope, _EPOCHS // 2, rng)


def _features(network: Network, sums: Sums, poses: Points) -> Features:
    return network.view.describe(sums, poses).astype(np.float16)


@click.command()
@click.option("--output", type=Path, default=MODEL_FILE, help="Where to write the model.")
@click.option("--scenes", type=click.IntRange(100), default=30_000, help="Portraits to make.")
@click.option("--leave-out", multiple=True, help="A person not to train on, such as s31.")
def main(output: Path, scenes: int, leave_out: tuple[str, ...]) -> None:
    """Rebuild the eye finder's model from the sample. Takes some minutes."""
    faces = [face for path, face in sample_faces().items() if path.split("/")[0] not in leave_out]
    save(train(faces, scenes), output)


if __name__ == "__main__":
    main()
