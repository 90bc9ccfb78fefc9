"""A small multilayer perceptron."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from egm_studio.compiled import kernel
from egm_studio.faces.eyes.patches import Floats

Layers = list[Floats]
"""Each layer's (inputs + 1, outputs) weights, the biases in the last row."""


def predict(layers: Layers, inputs: NDArray[np.floating]) -> Floats:
    return activations(layers, inputs.astype(layers[0].dtype, copy=False), _row_products)[-1]


def probability(log_odds: Floats) -> Floats:
    return (1 + np.tanh(log_odds / 2)) / 2


@kernel
def _row_products(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix`, but with the same rounding however many rows or BLAS threads there are."""
    products = np.zeros((len(rows), matrix.shape[1]), matrix.dtype)
    for row in range(len(rows)):
        for inner in range(len(matrix)):
            value = rows[row, inner]
            for column in range(matrix.shape[1]):
                products[row, column] += value * matrix[inner, column]
    return products


def activations(
    layers: Layers, inputs: Floats, product: Callable[[Floats, Floats], Floats]
) -> list[Floats]:
    values = [inputs]
    for layer in layers:
        value = product(values[-1], layer[:-1]) + layer[-1]
        values.append(value if layer is layers[-1] else np.maximum(value, 0))
    return values
