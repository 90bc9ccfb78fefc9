"""Read people from file paths. Nothing here touches the disk."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from egm_studio.datasets.name_patterns import NamePattern
from egm_studio.errors import InputError
from egm_studio.faces.image_formats import without_image_suffix

FERET_NAME = re.compile(r"(?P<person>\d{5})_(?P<date>\d{6})_(?P<pose>[a-z]{2})(_(?P<flag>[a-z]))?")
_XM2VTS_NAME = re.compile(r"\d{3}_[1-4]_[12]")
_SESSION_AND_SHOT = re.compile(r"(?P<person>\d+)_(?P<session>\d\d?)_(?P<shot>\d\d?)")
_SHOT = re.compile(r"(?P<person>.*?[^-_ ])(?:[-_ ]+\(?|\()(?P<shot>\d+[A-Za-z]?)\)?")

# Words that settle what the counts alone leave open.
_CAMERA_NAME = re.compile(
    r"_?(img|image|dsc[nf]?|pxl|pic|picture|photo|face|frame|screenshot|whatsapp image|win)"
    r"([-_ (]*\d.*)?|p\d{7}|(19|20)\d\d-?\d\d-?\d\d([-_ ]\d.*)?",
    re.IGNORECASE,
)
_PERSON_LABEL = re.compile(r"(s|p|id|subj|subject|person|client|user)[-_ ]?\d+", re.IGNORECASE)
_SUBJECT_OR_SESSION = re.compile(r"s[-_ ]?\d", re.IGNORECASE)
_CONDITION = re.compile(
    r"(.*[-_ ])?(session|shot|take|day|cam|camera|pose|light|neutral|normal|smile|smiling|happy|sad"
    r"|front|frontal|profile|left|right|glasses|train|training|eval|dev|val|test|gallery|probe)s?"
    r"([-_ \d].*)?",
    re.IGNORECASE,
)
_CONTAINER = re.compile(r".*(images?|imgs?|photos|pictures|faces|people|data|set)", re.IGNORECASE)
_SEX = re.compile(r"(fe)?males?|(wo)?m[ae]n|[mf]", re.IGNORECASE)

_FEW = 15
_FAR_MORE = 5
_UPPER_FOLDER = "{person}/*/*"


class AmbiguousNaming(InputError):
    """The paths can be read into people in two ways; `choices` are the rules that give them."""

    def __init__(self, doubt: str, choices: tuple[str, str] = ("folder", "name")) -> None:
        super().__init__(f"{doubt}; choose with --people-from folder|name|PATTERN")
        self.doubt = doubt
        self.choices = choices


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


def fold(text: str) -> str:
    """The same for texts that differ only in letter case or in how accents are composed."""
    return unicodedata.normalize("NFC", text).casefold()


def unify_spellings(people: Iterable[str]) -> dict[str, str]:
    """Map each name to the commonest of its spellings, so that `ann` and `Ann` are one person."""
    commonest: dict[str, str] = {}
    spelling = {}
    for person, _ in Counter(people).most_common():
        plain = " ".join(person.split())
        spelling[person] = commonest.setdefault(fold(unicodedata.normalize("NFKC", plain)), plain)
    return spelling


def name_fields(path: str) -> dict[str, str]:
    """The file name's leading part as `person`, with any `session`, `shot`, `date` and `pose`."""
    stem = _stem(path).partition(".")[0]
    for form in (FERET_NAME, _SESSION_AND_SHOT, _SHOT):
        if match := form.fullmatch(stem):
            return {key: value for key, value in match.groupdict().items() if value}
    return {"person": stem}


def read_names(paths: Sequence[str], naming: str = "auto", root_name: str = "") -> Names:
    """Read relative `paths` by "auto", "folder", "name" or a pattern such as `{person}_*`.

    `root_name` is the data folder's own name: the person, if it has no other folders.
    """
    fields = [name_fields(path) for path in paths]
    leading = [found.pop("person") for found in fields]
    if naming.strip().lower() in ("auto", "folder", "name"):
        naming = naming.strip().lower()
    if naming == "auto":
        naming = _choose(paths, [fold(part) for part in leading])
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


def _stem(path: str) -> str:
    return without_image_suffix(path.rpartition("/")[2])


def _folder(path: str, levels_up: int = 1) -> str:
    parts = path.split("/")
    return parts[-1 - levels_up] if len(parts) > levels_up else ""


def _folder_people(paths: Sequence[str], root_name: str) -> list[str]:
    folders = [_folder(path) for path in paths]
    if not any(folders):
        return [root_name] * len(paths)
    # train/01 and test/01 are one person, but male/01 and female/01 are two.
    groups = [_folder(path, 2) for path in paths]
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


def _most(form: re.Pattern[str], names: Collection[str]) -> bool:
    return 2 * sum(bool(form.fullmatch(name)) for name in names) > len(names)


def _choose(paths: Sequence[str], leading: Sequence[str]) -> str:
    stems = [_stem(path) for path in paths]
    if _most(_XM2VTS_NAME, stems) or _most(FERET_NAME, stems):
        return "name"
    folders = [_folder(path) for path in paths]
    numbered = _most(re.compile(r"\d+"), stems)
    nameless = _most(_CAMERA_NAME, stems)
    if len(set(folders)) <= 1:
        return "folder" if numbered or nameless or _is_album(folders, stems, leading) else "name"
    if 2 * folders.count("") > len(paths) and not (numbered or nameless):
        return "name"
    if not nameless and _names_beat_folders(leading, folders, numbered):
        return "name"
    return _choose_level(folders, [_folder(path, 2) for path in paths])


def _is_album(folders: Sequence[str], stems: Sequence[str], leading: Sequence[str]) -> bool:
    """Whether the only subfolder is one person's: its files' names would each be someone else."""
    named = any(folders) and not (_most(_CONDITION, folders) or _most(_CONTAINER, folders))
    return named and 4 * len(set(leading)) > 3 * len(leading) and not _most(_SHOT, stems)


def _names_beat_folders(leading: Sequence[str], folders: Sequence[str], numbered: bool) -> bool:
    """Whether the folders are conditions, and the leading parts people."""
    places, parts = set(folders), Counter(leading)
    repeated = _repeated(leading, folders)
    ratio = len(parts) / len(places)
    conditions = _most(_CONDITION, places)
    if ratio <= 0.5 or _most(_CONDITION, parts):
        return False
    perhaps_sessions = _most(_SUBJECT_OR_SESSION, places) and ratio >= _FAR_MORE and not numbered
    if _most(_PERSON_LABEL, places) and not perhaps_sessions:
        return False
    if 2 * sum(parts[part] for part in repeated) < len(leading):
        # Folders that share no names are people, unless they look like groups of people.
        with_shots = 2 * sum(count > 1 for count in parts.values()) > len(parts)
        groups = conditions or _most(_SEX, places)
        if not (with_shots and ratio > 1 and (groups or ratio >= _FAR_MORE)):
            return False
    elif (conditions and ratio > 1) or (
        ratio >= _FAR_MORE and len(places) <= _FEW and not numbered
    ):
        return True
    elif numbered and not conditions and ratio <= _FAR_MORE:
        return False
    raise AmbiguousNaming(
        f"The people could be the {len(places)} folders (such as {max(places)}) "
        f"or the {len(parts)} leading parts of the file names (such as {leading[0]})"
    )


def _choose_level(folders: Sequence[str], parents: Sequence[str]) -> str:
    """Tell `session1/ann/1.jpg` from `ann/session1/1.jpg`."""
    inner, outer = set(folders), set(parents)
    repeated = _repeated(folders, parents)
    if 2 * len(repeated) <= len(inner) or _most(_CONDITION, outer) or _most(_SEX, outer):
        return "folder"
    if _most(_CONDITION, inner) or len(outer) >= _FAR_MORE * len(inner):
        return _UPPER_FOLDER
    if _most(_PERSON_LABEL, inner) or len(inner) >= _FAR_MORE * len(outer):
        return "folder"
    raise AmbiguousNaming(
        f"The people could be the {len(inner)} inner folders (such as {max(inner)}) or, with the "
        f"pattern {_UPPER_FOLDER}, the {len(outer)} folders above them (such as {max(outer)})",
        ("folder", _UPPER_FOLDER),
    )
