"""The protocols by name, and the choice of one that fits a set."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from egm_studio.errors import InputError
from egm_studio.evaluation.protocols import xm2vts
from egm_studio.evaluation.protocols.feret import PARTITIONS, feret_splits, has_partitions
from egm_studio.evaluation.protocols.lausanne import STYLES, lausanne_splits, session_splits
from egm_studio.evaluation.protocols.m2vts import m2vts_splits
from egm_studio.evaluation.protocols.people import Draw, People, by_person, census, split_with
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Photo, Role


@dataclass(frozen=True)
class Protocol:
    """A way to split a set. `make(name, people, draw)` gives its folds."""

    title: str
    description: str
    make: Callable[[str, People, Draw], list[Split]]


DEFAULT_PROTOCOL = "lausanne"
PROTOCOLS = {
    "lausanne": Protocol(
        "Lausanne style",
        "Clients train on three photos; separate impostors set the threshold and test it.",
        lausanne_splits,
    ),
    "xm2vts-1": Protocol(
        "XM2VTS Configuration I",
        "Of every eight photos of a client, three train, three evaluate and two test.",
        lausanne_splits,
    ),
    "xm2vts-2": Protocol(
        "XM2VTS Configuration II",
        "Of every eight photos of a client, four train, two evaluate and two test.",
        lausanne_splits,
    ),
    "feret": Protocol(
        "FERET FB (one photo)",
        "The first photo trains and the others test, over four halvings of the people.",
        feret_splits,
    ),
    "feret-dup1": Protocol(
        "FERET Dup1 (later photos)",
        "One photo trains, and those from a later date or session test.",
        feret_splits,
    ),
    "feret-dup2": Protocol(
        "FERET Dup2 (much later photos)",
        "One photo trains, and those at least 540 days or two sessions later test.",
        feret_splits,
    ),
    "m2vts": Protocol(
        "Leave-one-out, M2VTS style",
        "Each of four shots and each of up to 50 people is left out in turn: many folds, so slow.",
        m2vts_splits,
    ),
    "sessions": Protocol(
        "By session",
        "Training, evaluation and test photos come from different values of a session column.",
        session_splits,
    ),
}


def make_splits(
    photos: Iterable[Photo], protocol: str = DEFAULT_PROTOCOL, seed: int = 0, balance: str = ""
) -> list[Split]:
    """A protocol's folds. The photos' order and any roles that they have make no difference."""
    if protocol not in PROTOCOLS:
        raise InputError(f"There is no protocol {protocol!r}: choose from {', '.join(PROTOCOLS)}.")
    return PROTOCOLS[protocol].make(protocol, by_person(photos), Draw(seed, balance))


def heading(photos: Iterable[Photo], protocol: str) -> str:
    """What to call a set's split: by a published protocol's name only if it is that protocol."""
    people, title = by_person(photos), PROTOCOLS[protocol].title
    if protocol in STYLES:
        if split := xm2vts.published_split(protocol, people, STYLES[protocol].configuration):
            title = PROTOCOLS["xm2vts-1"].title if protocol == DEFAULT_PROTOCOL else title
            count = len({photo.person for photo in split.photos})
            part = f"Roles of {title}, for {count} of its {xm2vts.PEOPLE} people"
            return title if count == xm2vts.PEOPLE else part
        is_drawn = protocol != DEFAULT_PROTOCOL
    else:
        is_drawn = protocol in PARTITIONS and not has_partitions(people)
    return f"In the style of {title}" if is_drawn else title


def is_published(photos: Iterable[Photo], protocol: str) -> bool:
    """Whether the protocol fixes this set's roles, so that nothing is drawn."""
    style = STYLES.get(protocol)
    return bool(style and xm2vts.published_split(protocol, by_person(photos), style.configuration))


def fitting_protocol(photos: Iterable[Photo]) -> tuple[str | None, str | None]:
    """The protocol that suits a set, and a sentence on why if it is not the default.

    The name is None where no error rate can be had: use `training_only_split` then.
    """
    people = by_person(photos)
    if _fits(DEFAULT_PROTOCOL, people):
        return DEFAULT_PROTOCOL, None
    if len(people) >= 4 and _fits("feret", people):
        return "feret", (
            "Too few people have three photos for the default protocol, so each client trains "
            "on one photo and is tested on the others, as in FERET."
        )
    return None, (
        f"Error rates need 4 people, 2 of them with 2 or more photos; {census(people, 2)}."
    )


def training_only_split(photos: Iterable[Photo]) -> Split:
    """Make everyone a client, for a set that can teach a graph but give no error rate.

    Each person's first three images train. Any others are held out with the role "eval".
    """
    people = by_person(photos)
    roles: dict[str, Role] = {
        photo.path: "train" if place < 3 else "eval"
        for own in people.values()
        for place, photo in enumerate(own)
    }
    return split_with("training only", people, roles)


def _fits(protocol: str, people: People) -> bool:
    try:
        PROTOCOLS[protocol].make(protocol, people, Draw(0))
    except InputError:
        return False
    return True
