"""Photos that look like someone else, and people who seem to have two names."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from egm_studio.analysis.review import is_doubtful
from egm_studio.datasets.textures import Floats, textures, unit_rows
from egm_studio.faces.face import Face
from egm_studio.jobs import checkpoint

MOST_PHOTOS = 10_000

# Likenesses count as shares of what is usual between two photos of one person in this set.
_ONE_PERSON = 0.5
_ONE_PERSON_ON_FEW_PHOTOS = 0.6
_FEW_PAIRS = 4
_MOST_DAMPED = 20


@dataclass(frozen=True, eq=False)
class NameDoubt:
    """`rows` are the faces to compare, by caption. `face` is the one to go to."""

    subject: str
    remark: str
    face: Face
    rows: dict[str, list[Face]]


@dataclass(frozen=True)
class NameCheck:
    """`summary` says what was compared, or why nothing was."""

    summary: str
    doubts: tuple[NameDoubt, ...] = ()


def check_names(all_faces: Iterable[Face]) -> NameCheck:
    """Compare each photo with each person. Those with doubtful eyes resemble nobody, and wait."""
    faces = [face for face in all_faces if not is_doubtful(face)]
    if len(faces) > MOST_PHOTOS:
        return NameCheck(f"Names are checked in sets of up to {MOST_PHOTOS:,} photos.")
    people: dict[str, list[Face]] = defaultdict(list)
    for face in faces:
        people[face.photo.person].append(face)
    if len(people) < 3 or len(faces) == len(people):
        return NameCheck("Checking names needs three people, and some with two photos.")
    names, faces = list(people), [face for own in people.values() for face in own]
    counts = np.array([len(own) for own in people.values()])
    labels, starts = np.repeat(np.arange(len(names)), counts), np.cumsum(counts) - counts
    rows = _without_light_and_pose(textures(faces), len(names))

    # The mean likeness of each photo to each person's photos, itself left out.
    likeness = rows @ np.add.reduceat(rows, starts).T
    places = np.arange(len(faces)), labels
    own = (likeness[places] - 1) / np.maximum(counts[labels] - 1, 1)
    usual = float(np.median(own[counts[labels] > 1]))
    if usual <= 0:
        return NameCheck("No person's photos resemble each other: are the names read correctly?")
    likeness /= usual * counts
    likeness[places] = -np.inf
    between = np.add.reduceat(likeness, starts) / counts[:, None]
    needed = np.where(np.outer(counts, counts) < _FEW_PAIRS, _ONE_PERSON_ON_FEW_PHOTOS, _ONE_PERSON)
    is_one = between > needed

    nearest, best = likeness.argmax(axis=1), likeness.max(axis=1)
    strays = (best > _ONE_PERSON) & (best - own / usual > _ONE_PERSON) & (counts[labels] > 1)
    doubts = []
    for place in np.flatnonzero(strays & ~is_one[labels, nearest]):
        face, other = faces[place], names[nearest[place]]
        person = face.photo.person
        others = [one for one in people[person] if one is not face]
        remark = f"looks like {other}, not {person}"
        compared = {"This photo": [face], person: others, other: people[other]}
        doubts.append(NameDoubt(face.photo.path, remark, face, compared))
    closest = between == between.max(axis=1)[:, None]
    for first, second in np.argwhere(np.triu(is_one & (closest | closest.T))):
        pair = {names[one]: people[names[one]] for one in (first, second)}
        face = people[names[second]][0]
        doubts.append(NameDoubt(" and ".join(pair), "seem to be one person", face, pair))
    compared_with = f"{len(faces):,} photos were compared with {len(names):,} people."
    found = "Nothing is relabelled for you." if doubts else "None looks like someone else."
    return NameCheck(f"{compared_with} {found}", tuple(doubts))


def _without_light_and_pose(rows: Floats, people: int) -> Floats:
    """Damp the few directions in which the whole set varies most. No label is used."""
    checkpoint()
    few = len(rows) < rows.shape[1]
    variances, vectors = np.linalg.eigh(rows @ rows.T if few else rows.T @ rows)
    variances = variances.clip(0)
    components = vectors * np.sqrt(variances) if few else rows @ vectors
    floor = variances[-min(_MOST_DAMPED, people // 2)]
    return unit_rows(components / np.sqrt(variances + floor + 1e-9))
