"""The eye finder's learned part: three networks that move a pose, and one that judges it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from egm_studio.faces.eyes.patches import Floats, Points, Sums, View
from egm_studio.faces.eyes.perceptron import Layers, predict


@dataclass(frozen=True)
class Network:
    """What a network sees, and for one that moves eyes, the face units in one unit of output."""

    name: str
    view: View
    unit: float = 0.0


COARSE = Network("coarse", View(0.35j, 2.7, 8), 0.2)
FACE = Network("face", View(0.25j, 2.0, 11), 0.08)
EYE = Network("eye", View(-0.5 - 0.05j, 1.0, 8), 0.04)
JUDGE = Network("judge", View(0.4j, 2.2, 9))

Model = dict[str, Layers]


def moved(
    model: Model, network: Network, sums: Sums, poses: Points, mirrored: bool = False
) -> Points:
    """The (n, 2) poses after one step of `network`. EYE moves only the eye that it looks at."""
    outputs = predict(model[network.name], network.view.describe(sums, poses, mirrored))
    moves = np.zeros_like(poses)
    moves[:, : outputs.shape[1] // 2] = network.unit * outputs.view(np.complex64)
    return poses + np.diff(poses) * (-moves[:, ::-1].conj() if mirrored else moves)


def settled(model: Model, sums: Sums, poses: Points) -> Points:
    """Where rough poses come to rest: on the eyes, if a face is near."""
    poses = moved(model, COARSE, sums, poses)
    poses = moved(model, COARSE, sums, poses, mirrored=True)
    return moved(model, FACE, sums, poses)


def judged(model: Model, sums: Sums, poses: Points, mirrored: bool = False) -> Floats:
    """The log odds that each pose is on a face's eyes."""
    return predict(model[JUDGE.name], JUDGE.view.describe(sums, poses, mirrored))[:, 0]


def load(file: Path) -> Model:
    model: Model = {}
    with np.load(file) as arrays:
        for key in sorted(arrays):
            model.setdefault(key.partition("_")[0], []).append(arrays[key].astype(np.float32))
    return model
