"""Person-specific thresholds, as one score scale on which a single threshold serves all clients."""

from dataclasses import dataclass

import numpy as np

_TINY = 1e-9
_ENOUGH_PEOPLE = 20  # To give a client a spread of their own.
_USUAL_SPREAD = 0.025  # As a share of the mean distance.


@dataclass(frozen=True, eq=False)
class ScoreScale:
    """Turns a client's distances into scores, higher being more similar.

    `impostors` is o(r) of section IV-B.3: the training impostors' distances in rising order. A
    distance of T_Q(r) scores −Q, counted from 0. Between them Q is interpolated; below the first
    it falls to −1, and above the last it goes on rising. With a `spread`, scores are
    z-scores instead.
    """

    impostors: np.ndarray
    spread: float | None = None

    @classmethod
    def fit(cls, distances: np.ndarray, people: np.ndarray, kind: str) -> "ScoreScale":
        """From the `distances` of training impostor images that show `people`."""
        order = np.argsort(distances, kind="stable")
        if kind == "order-by-person":  # MDLA's (18) counts each impostor person once.
            order = order[np.sort(np.unique(people[order], return_index=True)[1])]
        known = distances[order].astype(np.float64)
        return cls(known, _spread(known, len(set(people))) if kind == "z" else None)

    def scores(self, distances: np.ndarray) -> np.ndarray:
        known, distances = self.impostors, np.asarray(distances, np.float64)
        if self.spread:
            return (known.mean() - distances) / self.spread
        first, last = max(known[0], _TINY), max(known[-1], _TINY)
        rank = np.interp(distances, known, np.arange(len(known)))
        below, above = np.minimum(distances / first - 1, 0), np.maximum(distances / last - 1, 0)
        return 0.0 - (rank + below + above)


def _spread(distances: np.ndarray, people: int) -> float:
    """A few people's spread is mostly chance, and would put each client on a scale of their own."""
    trust = min((people - 1) / (_ENOUGH_PEOPLE - 1), 1)
    spread = trust * distances.std() + (1 - trust) * _USUAL_SPREAD * distances.mean()
    return float(spread or distances.mean() or 1)
