"""Jet functions and node measures that researchers add from their own code."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

JetFunction = Callable[["np.ndarray"], "np.ndarray"]
Measure = Callable[["np.ndarray", "np.ndarray"], "np.ndarray"]

jet_functions: dict[str, JetFunction] = {}
measures: dict[str, Measure] = {}
_registrations: dict[str, int] = {}


def register_jets(name: str, function: JetFunction) -> None:
    """Offer `function` as the setting `jets=name`.

    It takes an aligned face, float32 (H, W) in 0 to 255, and returns its jets (H, W, M).
    It may be called from several threads at once.
    """
    jet_functions[name] = function
    _registrations[name] = revision(name) + 1


def register_measure(name: str, function: Measure) -> None:
    """Offer `function` as the setting `measure=name`.

    It takes the genuine and the impostor costs (6), (sites, claims) each, and returns each site's
    discriminant power: not negative, and higher is better.
    """
    measures[name] = function
    _registrations[name] = revision(name) + 1


def revision(name: str) -> int:
    """How often `name` was registered, so that cached results of an earlier function go unused."""
    return _registrations.get(name, 0)
