"""Lausanne-style protocols: clients, evaluation impostors and test impostors are kept apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from egm_studio.datasets.naming import natural_key
from egm_studio.errors import InputError
from egm_studio.evaluation.protocols import xm2vts
from egm_studio.evaluation.protocols.people import (
    Draw,
    People,
    census,
    column,
    split_with,
)
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Role


@dataclass(frozen=True)
class Style:
    """The share of people who are clients, the share of impostors who evaluate, and `portions`:
    how many of a client's n >= 3 images train and how many evaluate. The rest test.
    """

    clients: Fraction
    evaluation_impostors: Fraction
    portions: Callable[[int], tuple[int, int]]
    configuration: xm2vts.Configuration


def _eighths(train: int, evaluate: int) -> Callable[[int], tuple[int, int]]:
    return lambda n: (min((n * train + 4) // 8, n - 2), max(1, n * evaluate // 8))


STYLES = {
    "lausanne": Style(
        Fraction(3, 4),
        Fraction(3, 10),
        lambda n: (min(3, n - 2), 2 if n >= 7 else 1),
        xm2vts.CONFIGURATION_1,
    ),
    "xm2vts-1": Style(Fraction(200, 295), Fraction(25, 95), _eighths(3, 3), xm2vts.CONFIGURATION_1),
    "xm2vts-2": Style(Fraction(200, 295), Fraction(25, 95), _eighths(4, 2), xm2vts.CONFIGURATION_2),
}


def lausanne_splits(name: str, people: People, draw: Draw) -> list[Split]:
    """The published split of XM2VTS itself, or a seeded one in the same style of any other set."""
    style = STYLES[name]
    if published := xm2vts.published_split(name, people, style.configuration):
        return [published]
    able = draw.people(people, (person for person in people if len(people[person]) >= 3))
    if len(able) < 2 or len(people) < 4:
        raise InputError(
            f"The {name} protocol needs 4 people, 2 of them with 3 or more photos; "
            f"{census(people, 3)}."
        )
    # Five images give the three training images that the method was designed for.
    able.sort(key=lambda person: -min(len(people[person]), 5))
    clients, impostors = _cast(people, able, style, ("eval", "test"), draw)
    roles = {photo.path: role for person, role in impostors.items() for photo in people[person]}
    for person in clients:
        train, evaluate = style.portions(len(people[person]))
        for place, photo in enumerate(draw.photos(people[person])):
            roles[photo.path] = (
                "train" if place < train else "eval" if place < train + evaluate else "test"
            )
    return [split_with(f"{name}, seed {draw.seed}", people, roles)]


def session_splits(name: str, people: People, draw: Draw) -> list[Split]:
    """Early sessions train, later ones evaluate and the last test. Two give no evaluation set."""
    sessions = {column(photo, "session") for photos in people.values() for photo in photos} - {""}
    if len(sessions) < 2:
        raise InputError(
            f"The {name} protocol needs a list with a session column that names 2 or more "
            f"sessions; this set names {len(sessions)}."
        )
    probe_roles: tuple[Role, ...] = ("eval", "test") if len(sessions) > 2 else ("test",)
    later = [role for role in probe_roles for _ in range(max(1, len(sessions) // 4))]
    earlier: list[Role] = ["train"] * (len(sessions) - len(later))
    role_of = dict(zip(sorted(sessions, key=natural_key), earlier + later, strict=True))
    roles = {
        photo.path: role_of[session]
        for photos in people.values()
        for photo in photos
        if (session := column(photo, "session"))
    }
    seen_in = {
        person: found
        for person, photos in people.items()
        if (found := {roles[photo.path] for photo in photos if photo.path in roles})
    }
    probing = {person: people[person] for person, found in seen_in.items() if found != {"train"}}
    able = draw.people(people, (p for p in probing if len(seen_in[p]) > len(probe_roles)))
    if len(able) >= 2 and len(probing) >= 2 + len(probe_roles):
        clients, impostors = _cast(probing, able, STYLES["lausanne"], probe_roles, draw)
        for person, role in impostors.items():
            if role not in seen_in[person]:
                impostors[person] = next(r for r in probe_roles if r in seen_in[person])
        used = {
            photo.path: roles[photo.path]
            for person in probing
            for photo in people[person]
            if photo.path in roles and (person in clients or roles[photo.path] == impostors[person])
        }
        split = split_with(f"{name}, seed {draw.seed}", people, used)
        if all(all(split.claim_counts(role)) for role in probe_roles):
            return [split]
    raise InputError(
        f"The {name} protocol needs 2 people seen in the early and in the late sessions, and "
        f"an impostor for each later set; this set has {len(able)} such people of {len(people)}."
    )


def _cast(
    everyone: People,
    able: Sequence[str],
    style: Style,
    sets: tuple[Role, ...],
    draw: Draw,
) -> tuple[set[str], dict[str, Role]]:
    """The clients, taken from the front of `able`, and the set in which each impostor claims."""
    count = min(max(2, int(len(everyone) * style.clients)), len(everyone) - len(sets))
    clients = set(able[:count])
    others = draw.people(everyone, everyone.keys() - clients)
    evaluating = max(1, int(len(others) * style.evaluation_impostors)) if "eval" in sets else 0
    return clients, {
        person: "eval" if place < evaluating else "test" for place, person in enumerate(others)
    }
