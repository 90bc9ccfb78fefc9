"""Closed-set identification: where the right client ranks when a probe is tried against all."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from egm_studio.errors import InputError
from egm_studio.evaluation.rates import NO_SCORE
from egm_studio.evaluation.scores import Scores, numbered
from egm_studio.evaluation.split import SET_NAMES, Split
from egm_studio.evaluation.uncertainty import FEWEST_CLIENTS, Interval, wilson
from egm_studio.faces.records import Role
from egm_studio.notebook import Cells, Tabled

NO_FACE = "(no face)"
_LEAST_CLUSTERING = 0.1
"""The correlation between one person's outcomes that is assumed, as a few errors cannot show it."""


@dataclass(frozen=True, repr=False)
class Attempt:
    """The image `probe`, which shows `person`, is `named` as the client who scores highest.

    `rank` counts the clients who score at least as much as the person, so a tie goes against them.
    With no score, `named` is None and the rank is infinite.
    """

    probe: str
    person: str
    named: str | None
    rank: float

    def __repr__(self) -> str:
        return f"<{self.probe} of {self.person}: named {self.named}, rank {self.rank:g}>"


@dataclass(frozen=True, eq=False, repr=False)
class Identification(Tabled):
    """How often a method names the right client. `Study.identification` makes one.

    Attributes
    ----------
    name : str
        The run's label.
    role : {"eval", "test"}
        The set whose photos of clients are the probes.
    folds : tuple of Scores
        For each split, every such probe's score against every client.
    rank_1 : Interval
        The share of probes that rank the right client first, alone.
    cmc : (clients,) array
        The share within rank 1, 2 and so on.
    confusion : (clients, clients + 1) array
        Counts by who is shown and who is named. The last column is for probes with no score.
    attempts : tuple
        Each `probe`, with its `person`, whom it is `named` and its `rank`.

    Examples
    --------
    >>> (found,) = egm.open_study().identification("eigenfaces")
    >>> found.probes, len(found.clients), found.cmc.shape
    (150, 30, (30,))
    >>> found.rank_1.estimate == found.correct / found.probes == found.cmc[0]
    np.True_
    """

    name: str
    role: Role
    folds: tuple[Scores, ...]

    @classmethod
    def of_claims(cls, name: str, role: Role, folds: tuple[Scores, ...]) -> Self:
        """From another system's scores, if they try every client's probe against every client."""
        for scores in folds:
            tried = np.bincount(scores.probe_index)[scores.probe_index[scores.is_genuine]]
            if len(scores.clients) < 2 or (tried != len(scores.clients)).any():
                raise InputError(f"{name} has not scored every probe against every client.")
        return cls(name, role, folds)

    @cached_property
    def attempts(self) -> tuple[Attempt, ...]:
        """One for each probe of each split, with its `person`, whom it is `named` and `rank`."""
        return tuple(attempt for scores in self.folds for attempt in _attempts(scores))

    @cached_property
    def clients(self) -> tuple[str, ...]:
        """Those of any split."""
        return tuple(dict.fromkeys(client for scores in self.folds for client in scores.clients))

    @property
    def probes(self) -> int:
        """How many attempts there are, in all splits together."""
        return len(self.attempts)

    @property
    def correct(self) -> int:
        """How many of them rank the right person first, alone."""
        return int(np.count_nonzero(self._ranks == 1))

    @cached_property
    def rank_1(self) -> Interval:
        """The share that is `correct`, and its range for other people among as many clients."""
        people = numbered((attempt.person for attempt in self.attempts), {})
        images = len({attempt.probe for attempt in self.attempts})
        return _clustered_interval(self._ranks == 1, people, images)

    @cached_property
    def cmc(self) -> NDArray[np.float64]:
        """The cumulative match characteristic: the share of probes within rank 1, 2 and so on."""
        ranks = np.arange(1, 1 + max(len(scores.clients) for scores in self.folds))
        return np.searchsorted(np.sort(self._ranks), ranks, "right") / self.probes

    @cached_property
    def confusion(self) -> NDArray[np.int64]:
        """Counts, by who is shown (rows) and who is named (columns), both in `clients`' order.

        One more column counts the probes that have no score.
        """
        place: dict[str | None, int] = {name: n for n, name in enumerate((*self.clients, None))}
        counts = np.zeros((len(self.clients), len(place)), np.int64)
        for attempt in self.attempts:
            counts[place[attempt.person], place[attempt.named]] += 1
        return counts

    @property
    def summary(self) -> str:
        """Rank 1 with its counts and interval, in words."""
        return f"rank 1 for {self.correct:,} of {self.probes:,} probes, {self.rank_1}"

    def to_json(self) -> dict[str, Any]:
        """The figures in per cent, unrounded."""
        return {
            "rank_1": 100 * self.rank_1.estimate,
            "rank_1_interval": self.rank_1.per_cent_ends,
            "rank_1_correct": self.correct,
            "rank_1_probes": self.probes,
            "cmc": (100 * self.cmc).tolist(),
        }

    def __repr__(self) -> str:
        return f"<{self.name}, {SET_NAMES[self.role]} set: {self.summary}>"

    @cached_property
    def _ranks(self) -> NDArray[np.float64]:
        return np.array([attempt.rank for attempt in self.attempts])

    def _cells(self) -> Cells:
        return {
            "Method": self.name,
            "Set": SET_NAMES[self.role],
            "Clients": len(self.clients),
            "Named rightly": f"{self.correct:,} of {self.probes:,}",
            "Rank 1": self.rank_1,
        }


def missing_for_identification(split: Split, role: Role) -> str | None:
    """One sentence on why a set gives no ranks, or None if it does. It needs no impostors."""
    if len(split.clients) < 2:
        return "Identification needs two people with training photos."
    if not split.claim_counts(role)[0]:
        return f"The {SET_NAMES[role]} set has no photo of someone who trains, to be identified."
    return None


def _attempts(scores: Scores) -> list[Attempt]:
    matrix = np.full((len(scores.probes), len(scores.clients)), NO_SCORE)
    matrix[scores.probe_index, scores.client_index] = scores.values
    columns = {client: column for column, client in enumerate(scores.clients)}
    attempts = []
    for probe, person, row in zip(scores.probes, scores.probe_people, matrix, strict=True):
        if (own := columns.get(person)) is None:
            continue
        rank = int(np.count_nonzero(row >= row[own])) if row[own] > NO_SCORE else math.inf
        best = np.flatnonzero(row == row.max())
        named = scores.clients[best[-1] if best[0] == own else best[0]]
        attempts.append(Attempt(probe, person, named if row.max() > NO_SCORE else None, rank))
    return attempts


def _clustered_interval(hits: NDArray[np.bool_], people: NDArray, images: int) -> Interval:
    """Wilson's interval, for as many independent probes as would vary equally between people."""

    rate, sizes = float(hits.mean()), np.bincount(people)
    if (heads := len(sizes)) < FEWEST_CLIENTS:
        return Interval(rate)
    worth = images / (1 + (images / heads - 1) * _LEAST_CLUSTERING)
    deviations = (np.bincount(people, hits) - rate * sizes) / len(hits)
    if variance := heads / (heads - 1) * float(deviations @ deviations):
        worth = min(worth, rate * (1 - rate) / variance)
    low, high = wilson(rate, worth, heads).tolist()
    return Interval(rate, min(low, rate), max(high, rate))
