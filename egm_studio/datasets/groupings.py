"""The few ways in which a set's paths could name its people. Nothing here touches the disk."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from egm_studio.datasets.name_patterns import NamePattern
from egm_studio.datasets.naming import caseless, folder_of, name_fields, read_names, stem_of
from egm_studio.errors import InputError
from egm_studio.jobs import checkpoint

UPPER_FOLDER = "{person}/*/*"

_MOST_GROUPINGS = 16
_MOST_LEVELS = 5
_MOST_FIELDS = 8
_EXAMPLES = 500
_LEAST_NAMED = 0.9
_FIELDS = re.compile(r"([-_. ()+,]+)")
_RUNS = re.compile(r"\d+|[^\W\d_]+|[\W_]+")
_DATE = re.compile(r"(19|20)\d\d-?[01]\d-?[0-3]\d")

# Faces are judged group against group, so words must settle a lone folder with no groups in it.
_CAMERA_NAME = re.compile(
    r"_?(img|image|dsc[nf]?|pxl|pic|picture|photo|face|frame|screenshot|whatsapp image|win)"
    rf"([-_ (]*\d.*)?|p\d{{7}}|{_DATE.pattern}([-_ ]\d.*)?|\d+",
    re.IGNORECASE,
)
_COLLECTION = re.compile(
    r".*(images?|imgs?|photos|pictures|faces|people|data|set|train|test|gallery)", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Grouping:
    """The people under a naming `rule`: `groups` has each path's place in `names`, or -1."""

    rule: str
    names: tuple[str, ...]
    groups: NDArray[np.intp]

    @classmethod
    def by(cls, rule: str, paths: Sequence[str]) -> "Grouping":
        checkpoint()
        people: Sequence[str | None]
        if rule in ("folder", "name"):
            people = read_names(paths, rule, "one").people
        else:
            pattern = NamePattern(rule)
            people = [caseless(pattern.fields(path).get("person", "")) for path in paths]
        places: dict[str, int] = {}
        groups = [places.setdefault(who, len(places)) if who else -1 for who in people]
        return cls(rule, tuple(places), np.array(groups, np.intp))

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.groups[self.groups >= 0])

    @property
    def can_be_judged(self) -> bool:
        """Whether it has both photos of one person and photos of two."""
        return len(self.names) > 1 and self.sizes.max() > 1

    @property
    def is_a_count(self) -> bool:
        """Whether its names differ only in a number or are single letters, as those of shots do."""
        return len({re.sub(r"\d+|^.$", "", name) for name in self.names}) == 1

    def ends(self, paths: Sequence[str]) -> bool:
        """Whether the file names end in its names."""
        named = zip(paths, self.groups.tolist(), strict=True)
        return all(caseless(stem_of(path)).endswith(self.names[n]) for path, n in named if n >= 0)


def propose(paths: Sequence[str]) -> list[Grouping]:
    """The customary grouping, and then each other one that faces could judge, plainest first."""
    found = [Grouping.by(_customary_rule(paths), paths)]
    examples = paths[:: max(1, len(paths) // _EXAMPLES)]
    for rule in dict.fromkeys(_rules(examples)):
        try:
            if rule == found[0].rule or not _names_most(Grouping.by(rule, examples)):
                continue
        except InputError:  # It has too many wildcards, or the names hold a pattern's own signs.
            continue
        grouping = Grouping.by(rule, paths)
        is_new = not any(np.array_equal(grouping.groups, one.groups) for one in found)
        if is_new and grouping.can_be_judged and _is_worth_a_look(grouping):
            found.append(grouping)
            if len(found) == _MOST_GROUPINGS:
                break
    return found


def has_camera_names(paths: Sequence[str]) -> bool:
    return 2 * sum(bool(_CAMERA_NAME.fullmatch(stem_of(path))) for path in paths) > len(paths)


def _customary_rule(paths: Sequence[str]) -> str:
    """Folders are people, and without them the leading parts of the file names are."""
    folders = Counter(map(folder_of, paths))
    if (len(folders) > 1 and 2 * folders[""] <= len(paths)) or has_camera_names(paths):
        return "folder"
    if "" in folders or _COLLECTION.fullmatch(next(iter(folders))):
        return "name"
    fields = [name_fields(path) for path in paths]
    unrelated = 4 * len({caseless(one["person"]) for one in fields}) > 3 * len(paths)
    return (
        "folder" if unrelated and 2 * sum("shot" in one for one in fields) <= len(paths) else "name"
    )


def _names_most(grouping: Grouping) -> bool:
    share = 0.5 if grouping.rule in ("folder", "name") else _LEAST_NAMED
    return bool(grouping.sizes.sum() >= share * len(grouping.groups))


def _is_worth_a_look(grouping: Grouping) -> bool:
    """Not if it names days, or if a pattern only joins a few files or only sets a few apart."""
    if all(_DATE.search(name) for name in grouping.names):
        return False
    shares = grouping.sizes / len(grouping.groups)
    in_company = shares[grouping.sizes > 1].sum()
    if grouping.rule in ("folder", "name"):
        return bool(in_company >= 0.1)
    return bool(in_company >= 0.4 and shares.max() <= 0.85)


def _rules(paths: Sequence[str]) -> Iterator[str]:
    yield from ("folder", "name")
    depths = {path.count("/") for path in paths}
    if len(depths - {0}) > 1:
        yield from ("{person}/**", "*/{person}/**")
    for level in range(2, min(max(depths), _MOST_LEVELS) + 1):
        yield "{person}" + "/*" * level
    stems = [stem_of(path) for path in paths]
    yield from _by_fields(stems)
    yield from _by_runs(stems)
    if max(depths):
        folders = [folder_of(path) for path in paths]
        yield from (f"{rule}/*" for rule in (*_by_fields(folders), *_by_runs(folders, cut=False)))
    if max(depths) > 1 and all(re.search(r"\d", folder_of(path)) for path in paths):
        # People may be numbered afresh in each folder above them.
        yield "{person}/{person}/*"


def _by_fields(names: Sequence[str]) -> Iterator[str]:
    """Each field between separators, from either end, and the stretches that start early."""
    yield "{person}"
    split = [_FIELDS.split(name) for name in names]
    gaps = Counter(tuple(parts[1::2]) for parts in split).most_common(1)[0][0]
    if not gaps or len(gaps) > 2 * _MOST_FIELDS:
        return
    before = [""]
    for place, gap in enumerate(gaps):
        texts = {parts[2 * place] for parts in split if len(parts) > 2 * place}
        before.append(before[-1] + _skipping(texts, place) + gap)
    for start, gap in zip(before, (*gaps, ""), strict=True):
        yield f"{start}{{person}}{gap[0]}*" if gap else f"{start}{{person}}"
    yield f"*{gaps[-1]}{{person}}"
    for first, start in enumerate(before[:3]):
        for last in range(first, len(gaps)):
            yield f"{start}{{person:*}}" + "".join(f"{gap}*" for gap in gaps[last:])
        yield f"{start}{{person}}"


def _by_runs(names: Sequence[str], cut: bool = True) -> Iterator[str]:
    """Each run of digits or letters and, with `cut`, its parts at fixed places."""
    yield from ("{person}#", "{person}#*", "{person:d}*")
    split = [_RUNS.findall(name) for name in names]
    count = Counter(map(len, split)).most_common(1)[0][0]
    runs = list(zip(*(parts for parts in split if len(parts) == count), strict=True))
    start = ""
    for place, texts in enumerate(runs[: 2 * _MOST_FIELDS]):
        following = runs[place + 1][0] if place + 1 < count else ""
        if len(set(texts)) > 1 and texts[0].isalnum():
            if texts[0].isdigit():
                yield f"{start}{{person:d}}*"
            elif following:
                yield f"{start}{{person}}{'#' if following.isdigit() else following[0]}*"
            else:
                yield f"{start}{{person}}"
            if cut:
                yield from (start + rule for rule in _by_widths(texts, is_last=not following))
        pair = {tuple(map(len, both)) for both in zip(*runs[place : place + 2], strict=True)}
        if len(pair) == 1 and texts[0].isalpha() and following.isdigit():
            # A letter and a number, as in AF01, make one name.
            yield f"{start}{'?' * (len(texts[0]) - 1)}{{person:{1 + len(following)}}}*"
        start += _skipping(set(texts), place)


def _by_widths(texts: Sequence[str], is_last: bool) -> Iterator[str]:
    """Cuts in a run that holds two fields, as 00103 holds person 001 and shot 03."""
    widths, different = set(map(len, texts)), set(texts)
    for tail in range(1, min(*widths, 5)):
        heads, tails = {text[:-tail] for text in texts}, {text[-tail:] for text in texts}
        # The end of a running number takes every value in turn, and its start is nobody.
        if len(tails) >= 10**tail or 1.5 * max(len(heads), len(tails)) > len(different):
            continue
        if len(widths) == 1:
            head = len(texts[0]) - tail
            yield from (f"{{person:{head}}}*", f"{'?' * head}{{person:{tail}}}*")
        elif is_last:
            yield from (f"{{person}}{'?' * tail}", f"*{{person:{tail}}}")


def _skipping(texts: set[str], place: int) -> str:
    """The part of a pattern that passes over any of `texts`."""
    if len(texts) == 1:
        return next(iter(texts))
    if all(text.isdigit() for text in texts):
        return "#"
    return "?" if all(len(text) == 1 for text in texts) else f"{{part{place + 1}}}"
