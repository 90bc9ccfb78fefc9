"""Reading a study's photos in another way."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from egm_studio.analysis.review import counted
from egm_studio.datasets.catalogue import Listing
from egm_studio.datasets.naming import natural_key, read_names
from egm_studio.study.data_set import DataSet

_FILES_NAMED = 6


def listed_again(data: DataSet, **changes: Any) -> DataSet:
    """The set with other fields of its `Source`, listed afresh so that any choice can be reversed.

    Eyes that came from a study file are kept, unless the change is about where eyes come from.
    """
    source = replace(data.source, **changes)
    same_eyes = source.ignore_annotations == data.source.ignore_annotations
    keep = same_eyes and source.split == data.source.split
    return replace(DataSet.open(source), readings=data.readings if keep else {})


@dataclass(frozen=True)
class NamingPreview:
    """`rows` are (person, number of photos, some of their paths), after any left without one."""

    summary: str
    rows: list[tuple[str, str, str]]
    people: int


def preview_naming(listing: Listing, naming: str) -> NamingPreview:
    """Who is who under a rule. Raises `InputError` if it is not a valid pattern."""
    names = read_names(listing.paths, naming, listing.root.name or "person")
    files = defaultdict(list)
    for path, person in zip(listing.paths, names.people, strict=True):
        files[person or ""].append(path)
    unnamed = files.pop("", [])
    groups = [("(skipped)", unnamed)] if unnamed else []
    groups += [(person, files[person]) for person in sorted(files, key=natural_key)]
    rows = [(who, f"{len(own):,}", ",  ".join(own[:_FILES_NAMED])) for who, own in groups]
    if not files:
        return NamingPreview("No file fits this rule.", rows, 0)
    fewest, most = min(map(len, files.values())), max(map(len, files.values()))
    photos = ("" if fewest == most else f"{fewest:,} to ") + counted(most, "photo")
    each = " each" if len(files) > 1 else ""
    summary = f"{counted(len(files), 'person', 'people')}, with {photos}{each}."
    if unnamed:
        summary += f" {counted(len(unnamed), 'file gives', 'files give')} no person."
    return NamingPreview(summary, rows, len(files))
