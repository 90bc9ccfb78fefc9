"""Score files, to exchange results with other systems. Ours are in the format of Idiap's Bob."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from egm_studio.datasets.naming import natural_key
from egm_studio.datasets.tables import CsvRow, original_text, read_table, spreadsheet_text
from egm_studio.errors import InputError
from egm_studio.evaluation.rates import NO_SCORE
from egm_studio.evaluation.scores import Scores

_CLIENT, _PERSON, _PROBE = "bio_ref_subject_id", "probe_subject_id", "probe_template_id"
HEADER = f"{_PROBE},{_PERSON},{_CLIENT},score"
_OTHER_NAMES = {
    _CLIENT: ("claimed_id", "claimed", "client_id", "client"),
    _PERSON: ("real_id", "real", "person"),
    _PROBE: ("probe_reference_id", "probe_key", "key", "probe_id", "test_label", "probe"),
    "label": ("labels", "genuine", "is_genuine", "same", "is_same", "match", "target", "y_true"),
    "score": ("scores", "y_score"),
    "similarity": ("similarities",),
    "distance": ("distances", "dist", "dissimilarity"),
}
_ALIASES = {alias: column for column, aliases in _OTHER_NAMES.items() for alias in aliases}
_MEASURES = ("score", "similarity", "distance")
_NUMBER = r"([-+]?[\d.][-+\deE.]*|[-+]?inf|nan)"
_HEADERLESS = {
    (_CLIENT, _PERSON, _PROBE, "score"): rf"[^\s,;]+([ \t]) *(\S+\1 *){{2}}{_NUMBER}",
    (_CLIENT, "model", _PERSON, _PROBE, "score"): rf"[^\s,;]+([ \t]) *(\S+\1 *){{3}}{_NUMBER}",
    ("label", "score"): rf"(?:[-+]?1|0)(?:\.0*)?([ \t,;]) *{_NUMBER}",
}
"""The columns of each form that has no header, and what a line of it looks like."""
_GENUINE = ("1", "true", "yes", "genuine", "target", "same", "match", "mated", "positive")
_IMPOSTOR = (
    *("0", "-1", "false", "no", "impostor", "imposter", "nontarget", "different"),
    *("nonmatch", "mismatch", "nonmated", "negative"),
)
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


class ScoreFile(NamedTuple):
    """Each fold's scores by the fold's name, higher for more similar, and what was assumed."""

    folds: dict[str, Scores]
    notes: tuple[str, ...]


def scores_csv(*folds: Scores) -> str:
    """Bob's CSV, with scores that read back exactly. Save it as UTF-8 with `newline=""`.

    Several folds get a last column `fold`, which Bob's tools pass over.
    """
    lines = [f"{HEADER},fold\n" if len(folds) > 1 else f"{HEADER}\n"]
    for number, scores in enumerate(folds, start=1):
        end = f",{number}\n" if len(folds) > 1 else "\n"
        clients = [_cell(client) for client in scores.clients]
        probes = [
            f"{_cell(probe)},{_cell(person)}"
            for probe, person in zip(scores.probes, scores.probe_people, strict=True)
        ]
        columns = scores.probe_index, scores.client_index, scores.values
        claims = zip(*(column.tolist() for column in columns), strict=True)
        lines.append("".join(f"{probes[p]},{clients[c]},{v!r}{end}" for p, c, v in claims))
    return "".join(lines)


def read_scores(path: Path) -> ScoreFile:
    """Any of the forms in docs/outside-systems.md."""
    measure, rows = _rows(path)
    fold_names: list[str] = []
    scores = Scores.from_claims(_claims(rows, measure, fold_names))
    if not len(scores):
        raise InputError(f"{path.name} has a header but no scores")
    notes = []
    scores, respelt = _with_one_spelling(scores)
    if respelt:
        notes.append(f"In {path.name}, {respelt[0]} and {respelt[1]} are read as one person.")
    _refuse_lost_zeros(path, scores)
    _require_both_kinds(path.name, scores)
    if measure == "distance" or (measure == "score" and _are_distances(path, scores)):
        values = np.where(scores.values > NO_SCORE, -scores.values, NO_SCORE)
        scores = replace(scores, values=values)
        notes.append(f"{path.name} is read as distances, which are negated to give scores.")
    if len(set(fold_names)) == 1:
        return ScoreFile({"": scores}, tuple(notes))
    members: dict[str, list[int]] = {}
    for index, name in enumerate(fold_names):
        members.setdefault(name, []).append(index)
    folds = {name: scores.only(members[name]) for name in sorted(members, key=natural_key)}
    for name, fold in folds.items():
        _require_both_kinds(f"Fold {name!r} of {path.name}", fold)
    return ScoreFile(folds, tuple(notes))


def _cell(name: str) -> str:
    # The csv module would not quote a semicolon, at which many spreadsheets start a new cell.
    text = spreadsheet_text(name)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _rows(path: Path) -> tuple[str, Iterator[CsvRow]]:
    """The name of the column that holds the scores, and the rows, by the first form that fits."""
    forms: list[tuple[Sequence[str], re.Pattern[str] | None]] = [
        ((*who, measure), None) for who in ((_CLIENT, _PERSON), ("label",)) for measure in _MEASURES
    ]
    for columns, line in _HEADERLESS.items():
        # In a CSV file, some words that end in a number are a title.
        if "label" in columns or path.suffix.lower() != ".csv":
            forms.append((columns, re.compile(line, re.IGNORECASE)))
    for required, headerless in forms:
        with suppress(InputError):
            return required[-1], read_table(path, required, _ALIASES, headerless)
    return "score", read_table(path, (_CLIENT, _PERSON, "score"), _ALIASES)  # Says what is wrong.


def _claims(
    rows: Iterable[CsvRow], measure: str, fold_names: list[str]
) -> Iterator[tuple[str, str, str, float]]:
    """Each claim, whose fold is added to `fold_names`."""
    name, is_genuine = cache(original_text), cache(_is_genuine)
    unscored = ("nan", "-inf") if measure == "similarity" else ("nan", "-inf", "inf", "+inf")
    for row in rows:
        if _CLIENT in row and _PERSON in row:
            client, person = name(row.text(_CLIENT)), name(row.text(_PERSON))
        elif (genuine := is_genuine(row.text("label"))) is None:
            raise row.error(f"the label {row['label'][:40]!r} is not 1 (genuine) or 0 (impostor)")
        else:
            client, person = "client", "client" if genuine else "impostor"
        if not (cell := row[measure]):
            raise row.error(
                f"the {measure} is empty; write nan for a claim that could not be scored"
            )
        score = math.nan if cell.lower() in unscored else row.number(measure)
        fold_names.append(name(row.text("fold")) if "fold" in row else "")
        yield client, name(row.get(_PROBE)), person, score


def _is_genuine(label: str) -> bool | None:
    word = re.sub(r"^\+|[.,]0*$|(?<=[a-z])[-_ ]", "", label.lower().replace("−", "-"))
    return word in _GENUINE if word in _GENUINE + _IMPOSTOR else None


def _with_one_spelling(scores: Scores) -> tuple[Scores, tuple[str, str] | None]:
    """Ids that differ only in letter case as one person, and an example if there were any."""
    spelling: dict[str, str] = {}
    names = (*scores.clients, *scores.probe_people)
    usual = {name: spelling.setdefault(name.casefold(), name) for name in names}
    example = next(((name, other) for name, other in usual.items() if name != other), None)
    if not example:
        return scores, None
    clients = tuple(usual[name] for name in scores.clients)
    people = tuple(usual[name] for name in scores.probe_people)
    return replace(scores, clients=clients, probe_people=people).only(slice(None)), example


def _refuse_lost_zeros(path: Path, scores: Scores) -> None:
    """A client who probes only as 1, but is claimed as 001, would be an impostor."""
    clients, people = set(scores.clients), set(scores.probe_people)
    never_probing = {client.lstrip("0"): client for client in sorted(clients - people)}
    for person in sorted(people - clients):
        if client := never_probing.get(person.lstrip("0")):
            raise InputError(
                f"{path.name} has the {_PERSON} {person!r} and the {_CLIENT} {client!r}: "
                "spell them alike if they are one person, or apart if they are two"
            )


def _require_both_kinds(source: str, scores: Scores) -> None:
    if not scores.is_genuine.any():
        raise InputError(f"{source} has no genuine claims: no probe shows the person it claims")
    if scores.is_genuine.all():
        raise InputError(f"{source} has no impostor claims: every probe shows the person it claims")


def _are_distances(path: Path, scores: Scores) -> bool:
    """Whether genuine claims lie clearly below impostor claims. Near chance, they are scores."""
    genuine, impostor = (kind[kind > NO_SCORE] for kind in (scores.genuine, scores.impostor))
    pairs = len(genuine) * len(impostor)
    if not pairs:
        return False
    beaten = sum(np.searchsorted(impostor, genuine, side).sum() for side in ("left", "right")) / 2
    shortfall = 0.5 - beaten / pairs
    chance = math.sqrt((len(genuine) + len(impostor) + 1) / (12 * pairs))  # Mann and Whitney's.
    if shortfall > 0.1 and shortfall > 2.5 * chance:
        return True
    if shortfall > 0.25 or shortfall > 4 * chance:
        raise InputError(
            f"{path.name} could hold distances, or the scores of a poor system: "
            "name that column distance or similarity"
        )
    return False
