"""The M2VTS protocol (section 3 of the MDLA paper): leave out one shot and one person."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.people import Draw, People, census, column
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Photo

SHOTS = 4
MOST_PEOPLE = 50
"""Every fold trains every client afresh, so the work grows with the cube of this."""


def m2vts_splits(name: str, people: People, draw: Draw) -> list[Split]:
    """One fold for each shot and person: the others train on their other shots."""
    counts = sorted(map(len, people.values()), reverse=True)
    if len(counts) < 3 or counts[2] < 2:
        raise InputError(
            f"The {name} protocol needs 3 people with 2 or more photos; {census(people, 2)}."
        )
    count = min(SHOTS, counts[2])
    drawn = draw.people(people, (person for person in people if len(people[person]) >= count))
    chosen = set(drawn[:MOST_PEOPLE])
    shots = [_shots(photos, count, draw) for person, photos in people.items() if person in chosen]
    splits = []
    for left_out in range(count):
        photos = [
            replace(photo, role="test" if shot == left_out else "train")
            for own in shots
            for shot, photo in enumerate(own)
        ]
        for impostor in (own[0].person for own in shots):
            used = tuple(p for p in photos if p.person != impostor or p.role == "test")
            splits.append(Split(f"{name}, without shot {left_out + 1} and {impostor}", used))
    return splits


def _shots(photos: Sequence[Photo], count: int, draw: Draw) -> list[Photo]:
    """A seeded choice of a person's photos, from as many sessions as can be, in their own order."""
    taken: Counter[str] = Counter()
    turn = {}
    for photo in draw.photos(photos):
        turn[photo.path] = taken[column(photo, "session")]
        taken[column(photo, "session")] += 1
    chosen = sorted(turn, key=turn.__getitem__)[:count]
    return [photo for photo in photos if photo.path in chosen]
