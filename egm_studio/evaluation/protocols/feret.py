"""FERET's protocols (section IV-C): one training image, and four halvings of the people."""

from collections.abc import Sequence
from datetime import date, datetime

from egm_studio.datasets.naming import natural_key
from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.people import Draw, People, column, split_with
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Photo, Role

HALVINGS = 4
DUP2_DAYS = 540
PARTITIONS = {"feret": "fb", "feret-dup1": "dup1", "feret-dup2": "dup2"}

Enrolled = dict[str, Photo]
Probes = dict[str, Sequence[Photo]]


def feret_splits(name: str, people: People, draw: Draw) -> list[Split]:
    """Half of the people train on their gallery image, and everyone's probes test."""
    partition = PARTITIONS[name]
    gallery, probes, needs = _gallery_and_probes(name, people)
    probes = {person: photos for person, photos in probes.items() if photos}
    able = [person for person in probes if person in gallery]
    # The paper halves the whole gallery for FB, but only the people with duplicates for Dup.
    population = len(gallery.keys() | probes.keys()) if partition == "fb" else len(probes)
    count = min(max(2, (population + 1) // 2), len(able), len(probes) - 1)
    if count < 2:
        raise InputError(
            f"The {name} protocol needs 2 people with {needs}, and a third as an impostor; "
            f"this set has {len(able)} such people of {len(people)}."
        )
    tested: dict[str, Role] = {photo.path: "test" for photos in probes.values() for photo in photos}
    splits = []
    for halving in range(1, HALVINGS + 1):
        clients = draw.people(people, able, halving)[:count]
        trained: dict[str, Role] = {gallery[person].path: "train" for person in clients}
        splits.append(
            split_with(f"{name}, seed {draw.seed}, halving {halving}", people, tested | trained)
        )
    return splits


def has_partitions(people: People) -> bool:
    """Whether the set comes with the published lists of gallery images and probes."""
    return any(_in_partition(photo, "fa") for photos in people.values() for photo in photos)


def _gallery_and_probes(name: str, people: People) -> tuple[Enrolled, Probes, str]:
    """Each person's one training image, their probes, and in words what a client must have."""
    partition = PARTITIONS[name]
    everything = [photo for photos in people.values() for photo in photos]
    if has_partitions(people):
        return *_by_partition(people, partition), f"a photo in fa and one in {partition}"
    if partition == "fb":
        gallery = {person: photos[0] for person, photos in people.items() if len(photos) > 1}
        # Someone with a single image cannot be a client, but can be an impostor.
        probes = {person: photos[1:] or photos for person, photos in people.items()}
        return gallery, probes, "2 or more photos"
    if any(column(photo, "date") for photo in everything):
        days = {p.path: _date(p).toordinal() for p in everything if column(p, "date")}
        if partition == "dup1":
            return *_by_time(people, days, 1), "photos from different dates"
        return *_by_time(people, days, DUP2_DAYS), f"photos {DUP2_DAYS} or more days apart"
    sessions = {column(photo, "session") for photo in everything} - {""}
    if not sessions:
        raise InputError(
            f"The {name} protocol tests on photos taken later, so it needs FERET's partition "
            "lists, or a list with a date or session column; this set has none of them."
        )
    order = {session: place for place, session in enumerate(sorted(sessions, key=natural_key))}
    places = {p.path: order[column(p, "session")] for p in everything if column(p, "session")}
    if partition == "dup1":
        return *_by_time(people, places, 1), "photos from different sessions"
    return *_by_time(people, places, 2), "photos 2 or more sessions apart"


def _in_partition(photo: Photo, partition: str) -> bool:
    return partition in column(photo, "partition").split()


def _by_partition(people: People, partition: str) -> tuple[Enrolled, Probes]:
    gallery: Enrolled = {}
    probes: Probes = {}
    for person, photos in people.items():
        if first := next((photo for photo in photos if _in_partition(photo, "fa")), None):
            gallery[person] = first
        probes[person] = [p for p in photos if p is not first and _in_partition(p, partition)]
    return gallery, probes


def _by_time(people: People, times: dict[str, int], gap: int) -> tuple[Enrolled, Probes]:
    """The earliest image trains, and those at least `gap` later probe."""
    gallery: Enrolled = {}
    probes: Probes = {}
    for person, photos in people.items():
        if timed := [photo for photo in photos if photo.path in times]:
            gallery[person] = first = min(timed, key=lambda photo: times[photo.path])
            probes[person] = [p for p in timed if times[p.path] - times[first.path] >= gap]
    return gallery, probes


def _date(photo: Photo) -> date:
    text = photo.columns["date"].strip()
    try:
        if len(text) == 6:  # As in FERET's file names.
            return datetime.strptime(text, "%y%m%d").date()
        return datetime.fromisoformat(text).date()
    except ValueError:
        raise InputError(
            f"The date of {photo.path} is {text!r}: write it as year-month-day, as in 1993-08-31."
        ) from None
