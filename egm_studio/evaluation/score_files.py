"""Score files in the formats of Idiap's Bob, to exchange results with other systems."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from egm_studio.datasets.tables import Row, read_table
from egm_studio.errors import InputError
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.spreadsheet import original_text, spreadsheet_text

HEADER = "probe_template_id,probe_subject_id,bio_ref_subject_id,score"
_COLUMNS = ("bio_ref_subject_id", "probe_subject_id", "probe_template_id", "score")
"""In the order of Bob's four-column text files, which have no header."""
_ALIASES = {"probe_reference_id": "probe_template_id", "probe_key": "probe_template_id"}
_FOUR_COLUMNS = re.compile(r"[^\s,;]+([ \t]) *\S+\1 *\S+\1 *([-+]?[\d.][-+\deE.]*|-inf|nan)", re.I)
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def scores_csv(scores: Scores) -> str:
    """Bob's CSV, with scores that read back exactly. Save it as UTF-8 with `newline=""`."""
    clients = [_cell(client) for client in scores.clients]
    probes = [
        f"{_cell(probe)},{_cell(person)}"
        for probe, person in zip(scores.probes, scores.probe_people, strict=True)
    ]
    claims = zip(
        scores.probe_index.tolist(),
        scores.client_index.tolist(),
        scores.values.tolist(),
        strict=True,
    )
    return f"{HEADER}\n" + "".join(f"{probes[p]},{clients[c]},{v!r}\n" for p, c, v in claims)


def read_scores(path: Path) -> Scores:
    """Bob's CSV or four-column text, where nan or -inf marks a claim that has no score."""
    # In a CSV file, four words that end in a number are a title.
    headerless = None if path.suffix.lower() == ".csv" else _FOUR_COLUMNS
    scores = Scores.from_claims(_claims(read_table(path, _COLUMNS, _ALIASES, headerless)))
    if not len(scores):
        raise InputError(f"{path.name} has a header but no scores")
    _refuse_two_spellings(path, scores)
    if not scores.is_genuine.any():
        raise InputError(
            f"{path.name} has no genuine claims: probe_subject_id never equals bio_ref_subject_id"
        )
    if scores.is_genuine.all():
        raise InputError(
            f"{path.name} has no impostor claims: probe_subject_id always equals bio_ref_subject_id"
        )
    return scores


def _cell(name: str) -> str:
    # The csv module would not quote a semicolon, at which many spreadsheets start a new cell.
    text = spreadsheet_text(name)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _claims(rows: Iterable[Row]) -> Iterator[tuple[str, str, str, float]]:
    name = cache(original_text)
    for row in rows:
        client, person = row.text("bio_ref_subject_id"), row.text("probe_subject_id")
        if not (cell := row["score"]):
            raise row.error("the score is empty; write nan for a claim that could not be scored")
        score = math.nan if cell.lower() in ("nan", "-inf") else row.number("score")
        yield name(client), name(row["probe_template_id"]), name(person), score


def _refuse_two_spellings(path: Path, scores: Scores) -> None:
    """A client who probes only as S1 or 1, but is claimed as s1 or 001, would be an impostor."""

    def plain(subject: str) -> str:
        return subject.casefold().lstrip("0")

    clients, people = set(scores.clients), set(scores.probe_people)
    never_probing = {plain(client): client for client in sorted(clients - people)}
    for person in sorted(people - clients):
        if client := never_probing.get(plain(person)):
            raise InputError(
                f"{path.name} has the probe_subject_id {person!r} and the bio_ref_subject_id "
                f"{client!r}: spell them alike if they are one person, or apart if they are two"
            )
