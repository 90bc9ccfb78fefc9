"""Jet functions and node measures that researchers add from their own code."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from egm_studio.errors import InputError

if TYPE_CHECKING:
    import numpy as np

JetFunction = Callable[["np.ndarray"], "np.ndarray"]
Measure = Callable[["np.ndarray", "np.ndarray"], "np.ndarray"]

BUILT_IN_JETS = ("morphological", "gabor")
BUILT_IN_MEASURES = ("p1", "p2", "p3", "separation")

jet_functions: dict[str, JetFunction] = {}
measures: dict[str, Measure] = {}
_registrations: dict[str, int] = {}


def register_jets(name: str, function: JetFunction) -> None:
    """Offer `function` as the setting `jets=name`.

    It takes an aligned face, float32 (H, W) in 0 to 255, and returns its jets (H, W, M).
    It may be called from several threads at once. Masks take its reach from the setting `scales`.
    """
    _check(name, function, BUILT_IN_JETS, jet_functions)
    jet_functions[name] = function
    _registrations[name] = revision(name) + 1


def register_measure(name: str, function: Measure) -> None:
    """Offer `function` as the setting `measure=name`.

    It takes the genuine and the impostor costs (6), (sites, claims) each, and returns each site's
    discriminant power: not negative, and higher is better.
    """
    _check(name, function, BUILT_IN_MEASURES, measures)
    measures[name] = function
    _registrations[name] = revision(name) + 1


def revision(name: str) -> int:
    """How often `name` was registered, so that cached results of an earlier function go unused."""
    return _registrations.get(name, 0)


def _check(name: object, function: object, built_in: Iterable[str], added: Iterable[str]) -> None:
    """Settings are typed in any letter case, and listed as `name=value, name=value`."""
    if not isinstance(name, str) or not re.fullmatch(r"[^\s,=]+( [^\s,=]+)*", name):
        raise InputError(f"A plug-in cannot be called {name!r}: give it a name without , or =")
    for taken in (*built_in, *(other for other in added if other != name)):
        if taken.lower() == name.lower():
            raise InputError(f"A plug-in cannot be called {name!r}, as {taken!r} is taken")
    if not callable(function):
        raise InputError(f"The plug-in {name!r} must be a function, not {type(function).__name__}")
