"""Reading a study's photos in another way."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from egm_studio.datasets.catalogue import Listing
from egm_studio.datasets.naming import Names, natural_key, read_names
from egm_studio.datasets.who_is_who import sample_faces
from egm_studio.evaluation.protocols.people import spread_over
from egm_studio.faces.face import Face
from egm_studio.study.data.data_set import DataSet
from egm_studio.wording import counted

_FILES_NAMED = 6
PEOPLE_SHOWN, FACES_SHOWN = 3, 4


def listed_again(data: DataSet, **changes: Any) -> DataSet:
    """The set with other fields of its `Source`, listed afresh so that any choice can be reversed.

    Eyes that came from a study file are kept, unless the change is about where eyes come from.
    """
    source = replace(data.source, **changes)
    same_eyes = source.ignore_annotations == data.source.ignore_annotations
    keep = same_eyes and source.split == data.source.split
    # Once the faces have chosen a rule it stays, though photos may have come or gone since.
    settled = source.naming == "auto" == data.source.naming and data.catalogue.naming != "list"
    listed = DataSet.open(replace(source, naming=data.catalogue.naming) if settled else source)
    return replace(listed, source=source, readings=data.readings if keep else {})


@dataclass(frozen=True)
class NamingPreview:
    """`rows` give each person's number of photos, their values of each of `columns` and some of
    their paths, after the files that are left without a person.
    """

    summary: str
    rows: list[tuple[str, ...]] = field(default_factory=list)
    people: int = 0
    columns: tuple[str, ...] = ()


def preview_faces(listing: Listing, naming: str) -> dict[str, list[Face]]:
    """A few faces each of a few of the people under a rule, drawn from all through the set."""
    files = _files_by_person(listing, read_names(listing.paths, naming, listing.name))
    files.pop("", None)
    in_company = [person for person, own in files.items() if len(own) > 1]
    people = spread_over(in_company or list(files), PEOPLE_SHOWN)
    shown = {person: spread_over(files[person], FACES_SHOWN) for person in people}
    faces = sample_faces(listing.root, [path for own in shown.values() for path in own])
    return {person: [faces[p] for p in own if p in faces] for person, own in shown.items()}


def preview_naming(listing: Listing, naming: str) -> NamingPreview:
    """Who is who under a rule. Raises `InputError` if it is not a valid pattern."""
    names = read_names(listing.paths, naming, listing.name)
    files = _files_by_person(listing, names)
    cells = dict(zip(listing.paths, names.columns, strict=True))
    columns = tuple(dict.fromkeys(column for own in names.columns for column in own))

    def row(person: str, paths: list[str]) -> tuple[str, ...]:
        listed = [_some({cells[path].get(column, "") for path in paths}) for column in columns]
        return person or "(skipped)", f"{len(paths):,}", *listed, ",  ".join(paths[:_FILES_NAMED])

    rows = [row(person, files[person]) for person in sorted(files, key=natural_key)]
    unnamed = files.pop("", [])
    if not files:
        return NamingPreview("No file fits this rule.", rows, 0, columns)
    fewest, most = min(map(len, files.values())), max(map(len, files.values()))
    photos = ("" if fewest == most else f"{fewest:,} to ") + counted(most, "photo")
    each = " each" if len(files) > 1 else ""
    summary = f"{counted(len(files), 'person')}, with {photos}{each}."
    if unnamed:
        summary += f" {counted(len(unnamed), 'file gives', 'files give')} no person."
    return NamingPreview(summary, rows, len(files), columns)


def _files_by_person(listing: Listing, names: Names) -> dict[str, list[str]]:
    files = defaultdict(list)
    for path, person in zip(listing.paths, names.people, strict=True):
        files[person or ""].append(path)
    return files


def _some(values: set[str]) -> str:
    ordered = sorted(values - {""}, key=natural_key)
    return ", ".join(ordered if len(ordered) <= 4 else [*ordered[:2], "…", ordered[-1]])
