"""Read people from file paths by a given rule. Nothing here touches the disk."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from egm_studio.datasets.name_patterns import NamePattern
from egm_studio.faces.image_formats import without_image_suffix

FERET_NAME = re.compile(r"(?P<person>\d{5})_(?P<date>\d{6})_(?P<pose>[a-z]{2})(_(?P<flag>[a-z]))?")
_GREY_FERET_NAME = re.compile(
    r"(?P<person>\d{5})(?P<pose>[a-z]{2})(?P<flag>\d{3}[a-z]*)_(?P<date>\d{6})", re.IGNORECASE
)
_XM2VTS_NAME = re.compile(r"\d{3}_[1-4]_[12]")
_DARKENED_NAME = re.compile(r"(?P<person>\d{3})(_(?P<session>\d))?_(?P<shot>[lr]\d)")
_PUBLISHED_NAMES = (FERET_NAME, _GREY_FERET_NAME, _XM2VTS_NAME, _DARKENED_NAME)
_SESSION_AND_SHOT = re.compile(r"(?P<person>\d+)_(?P<session>\d\d?)_(?P<shot>\d\d?)")
_SHOT = re.compile(r"(?P<person>.*?[^-_ ])(?:[-_ ]+\(?|\()(?P<shot>\d+[A-Za-z]?)\)?")
_SEX = re.compile(r"(fe)?males?|(wo)?m[ae]n|[mf]", re.IGNORECASE)


@dataclass(frozen=True)
class Names:
    """For each path its person, or None where the rule gives none, and what else it says."""

    naming: str
    description: str
    people: tuple[str | None, ...]
    columns: tuple[dict[str, str], ...]


def natural_key(text: str) -> tuple[list[str | int], str]:
    """Sorts `s2` before `s10`, whatever the letter case."""
    parts = re.split(r"([0-9]{1,100})", text.casefold().replace("/", "\0"))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], text


def caseless(text: str) -> str:
    """The same for texts that differ only in letter case or in how accents are composed."""
    return unicodedata.normalize("NFC", text).casefold()


def unify_spellings(people: Iterable[str]) -> dict[str, str]:
    """Map each name to the commonest of its spellings, so that `ann` and `Ann` are one person."""
    commonest: dict[str, str] = {}
    spelling = {}
    for person, _ in Counter(people).most_common():
        plain = " ".join(person.split())
        key = caseless(unicodedata.normalize("NFKC", plain))
        spelling[person] = commonest.setdefault(key, plain)
    return spelling


def name_fields(path: str) -> dict[str, str]:
    """The file name's leading part as `person`, with any `session`, `shot`, `date` and `pose`."""
    stem = stem_of(path).partition(".")[0]
    for form in (FERET_NAME, _GREY_FERET_NAME, _DARKENED_NAME, _SESSION_AND_SHOT, _SHOT):
        if match := form.fullmatch(stem):
            return {key: value for key, value in match.groupdict().items() if value}
    return {"person": stem}


def has_published_name(path: str) -> bool:
    """Whether the file is named as those of XM2VTS or FERET are."""
    stem = stem_of(path)
    return any(form.fullmatch(stem) for form in _PUBLISHED_NAMES)


def read_names(paths: Sequence[str], naming: str, root_name: str = "") -> Names:
    """Read relative `paths` by "folder", "name" or a pattern such as `{person}_*`.

    `root_name` is the data folder's own name: the person, if it has no other folders.
    """
    fields = [name_fields(path) for path in paths]
    leading = [found.pop("person") for found in fields]
    if naming.strip().lower() in ("folder", "name"):
        naming = naming.strip().lower()
    if naming == "folder":
        people, rule = _folder_people(paths, root_name), "Each folder is a person"
    elif naming == "name":
        people, rule = leading, "The leading part of each file name is the person"
    else:
        pattern = NamePattern(naming)
        matches = [pattern.fields(path) for path in paths]
        people = [match.pop("person", "") for match in matches]
        fields = [found | match for found, match in zip(fields, matches, strict=True)]
        rule = f"The pattern {naming} gives the person"
    spelling = {name: name for name in people} if naming == "folder" else unify_spellings(people)
    named = tuple(spelling[person] or None for person in people)
    example = next(
        (f" ({path} is {who})" for path, who in zip(paths, named, strict=True) if who), ""
    )
    return Names(naming, f"{rule}{example}.", named, tuple(fields))


def stem_of(path: str) -> str:
    return without_image_suffix(path.rpartition("/")[2])


def folder_of(path: str, levels_up: int = 1) -> str:
    parts = path.split("/")
    return parts[-1 - levels_up] if len(parts) > levels_up else ""


def _folder_people(paths: Sequence[str], root_name: str) -> list[str]:
    folders = [folder_of(path) for path in paths]
    if not any(folders):
        return [root_name] * len(paths)
    # train/01 and test/01 are one person, but male/01 and female/01 are two.
    groups = [folder_of(path, 2) for path in paths]
    twice = _repeated(folders, groups)
    return [
        f"{group}/{folder}" if folder in twice and _SEX.fullmatch(group) else folder
        for group, folder in zip(groups, folders, strict=True)
    ]


def _repeated(names: Sequence[str], places: Sequence[str]) -> set[str]:
    """The names that occur in more than one place."""
    found = defaultdict(set)
    for name, place in zip(names, places, strict=True):
        found[name].add(place)
    return {name for name, where in found.items() if len(where) > 1}
