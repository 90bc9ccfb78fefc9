"""Identification as CSV."""

from collections.abc import Iterable, Sequence
from math import isfinite

from egm_studio.datasets.tables import csv_text
from egm_studio.evaluation.identification import Identification

_RANK_1 = "method", "set", "rank_1", "low", "high", "correct", "probes", "clients", "warnings"


def rank_1_csv(identifications: Iterable[Identification], flags: Sequence[str]) -> str:
    def row(found: Identification) -> list[str | float | None]:
        rate, warnings = found.rank_1, ", ".join(flags)
        ends = rate.per_cent_ends or (None, None)
        counts = found.correct, found.probes, len(found.cmc)
        return [found.name, found.role, 100 * rate.estimate, *ends, *counts, warnings]

    return csv_text(_RANK_1, map(row, identifications))


def ranks_csv(identifications: Iterable[Identification]) -> str:
    """A probe with no score has no rank."""
    rows = (
        (found.name, one.probe, one.person, one.named, one.rank if isfinite(one.rank) else None)
        for found in identifications
        for one in found.attempts
    )
    return csv_text(("method", "probe", "person", "named", "rank"), rows)
