"""Fit a small multilayer perceptron."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from egm_studio.faces.eyes.patches import Floats
from egm_studio.faces.eyes.perceptron import Layers, activations, probability

_BATCH = 256
_RATE = 2e-3
_DECAY = 0.1
_DROPOUT = 0.1


def gradients(layers: Layers, inputs: Floats, slope: Callable[[Floats], Floats]) -> Layers:
    """The mean loss's gradient by layer, where `slope(outputs)` is each row's by its outputs."""
    *values, outputs = activations(layers, inputs, np.matmul)
    error = slope(outputs) / len(inputs)
    result: Layers = []
    for layer, value in zip(layers[::-1], values[::-1], strict=True):
        result.insert(0, np.vstack([value.T @ error, error.sum(axis=0)]))
        if value is not inputs:
            error = (error @ layer[:-1].T) * (value > 0)
    return result


def robust_slope(outputs: Floats, targets: Floats) -> Floats:
    """Of Huber's loss, so that hopeless examples do not cost the others their precision."""
    return np.clip(outputs - targets, -0.3, 0.3)


def logistic_slope(outputs: Floats, targets: Floats) -> Floats:
    """Of the cross-entropy, the outputs being log odds."""
    return probability(outputs) - targets


def fit(
    inputs: NDArray[np.floating],
    targets: Floats,
    hidden: tuple[int, ...],
    slope: Callable[..., Floats],
    epochs: int,
    rng: Generator,
) -> Layers:
    """Minimise a loss by Adam with weight decay, input dropout and a falling rate."""
    layers = [
        rng.standard_normal((rows + 1, columns), np.float32) / rows**0.5
        for rows, columns in pairwise((inputs.shape[1], *hidden, targets.shape[1]))
    ]
    means = [np.zeros_like(layer) for layer in layers]
    squares = [np.zeros_like(layer) for layer in layers]
    # Random numbers cost more than the step itself, so masks are windows on one table.
    kept = (rng.random((16 * _BATCH, inputs.shape[1])) > _DROPOUT) / np.float32(1 - _DROPOUT)
    steps = epochs * len(inputs) // _BATCH
    for step in range(steps):
        rows, first = rng.integers(len(inputs), size=_BATCH), rng.integers(15 * _BATCH)
        batch: np.ndarray = inputs[rows].astype(np.float32) * kept[first : first + _BATCH]
        rate = _RATE * min((step + 1) / 200, 1 - step / steps)
        slopes = gradients(layers, batch, partial(slope, targets=targets[rows]))
        for layer, gradient, mean, square in zip(layers, slopes, means, squares, strict=True):
            gradient += 1e-12  # Keeps a dead unit's averages clear of slow denormal numbers.
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-7) + _DECAY * layer)
    return layers
