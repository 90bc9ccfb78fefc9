"""A node's discriminant power, from its genuine and impostor costs (6), (sites, claims) each."""

import numpy as np

from egm_studio.engine import plugins
from egm_studio.errors import InputError

MOST_POWER = 1000
"""Near-identical genuine patches would send a ratio to millions, so its denominator is floored."""


def p1(genuine: np.ndarray, impostor: np.ndarray) -> np.ndarray:
    """Fisher's ratio (7)."""
    gap = _mean(genuine) - _mean(impostor)
    return _ratio(gap**2, genuine.var(1, dtype=np.float64) + impostor.var(1, dtype=np.float64))


def p2(genuine: np.ndarray, impostor: np.ndarray) -> np.ndarray:
    """The mean impostor cost over the mean genuine cost (8)."""
    return _ratio(_mean(impostor), _mean(genuine))


def p3(genuine: np.ndarray, impostor: np.ndarray) -> np.ndarray:
    """The mean impostor cost (21), which needs no genuine claim."""
    return _mean(impostor)


def power_by(name: str, genuine: np.ndarray, impostor: np.ndarray) -> np.ndarray:
    """The power of each site by a built-in or registered measure."""
    measure = (plugins.measures | {"p1": p1, "p2": p2, "p3": p3}).get(name)
    if measure is None:
        raise InputError(f"The node measure {name!r} is not registered in this program")
    power = np.array(measure(genuine, impostor), np.float64)
    if power.shape != (len(impostor),) or not np.isfinite(power).all() or (power < 0).any():
        raise InputError(f"The measure {name!r} must give one finite number, 0 or more, per site")
    return power


def _mean(costs: np.ndarray) -> np.ndarray:
    return costs.mean(1, dtype=np.float64)


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return numerator / np.maximum(denominator, numerator / MOST_POWER + np.finfo(float).tiny)
