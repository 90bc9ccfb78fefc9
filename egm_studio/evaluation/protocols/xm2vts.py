"""The published Lausanne protocol of XM2VTS: who is an impostor, and what each shot is for."""

import re
from collections.abc import Mapping

from egm_studio.evaluation.protocols.people import People, column, split_with
from egm_studio.evaluation.split import Split, missing_for_rates
from egm_studio.faces.records import Role

Configuration = Mapping[str, Role]
"""The role of a client's image by its `session_shot`."""

# fmt: off
CONFIGURATION_1: Configuration = {
    "1_1": "train", "2_1": "train", "3_1": "train",
    "1_2": "eval", "2_2": "eval", "3_2": "eval",
    "4_1": "test", "4_2": "test",
}
CONFIGURATION_2: Configuration = {
    "1_1": "train", "1_2": "train", "2_1": "train", "2_2": "train",
    "3_1": "eval", "3_2": "eval",
    "4_1": "test", "4_2": "test",
}
EVALUATION_IMPOSTORS = frozenset({
    0, 2, 7, 46, 57, 62, 83, 93, 104, 120, 143, 157, 158, 177, 187, 189, 203, 212, 215, 242, 276,
    284, 301, 314, 331,
})
TEST_IMPOSTORS = frozenset({
    1, 8, 10, 11, 23, 28, 31, 39, 43, 44, 48, 59, 67, 70, 81, 86, 87, 88, 95, 96, 98, 107, 109,
    111, 114, 119, 127, 128, 130, 131, 134, 142, 147, 149, 153, 155, 160, 161, 170, 171, 172, 174,
    175, 176, 185, 190, 199, 200, 201, 202, 225, 226, 234, 241, 250, 263, 271, 272, 280, 283, 286,
    300, 313, 315, 317, 318, 323, 335, 341, 367,
})
# fmt: on
PEOPLE = 295
_DARKENED = re.compile(r"[lr]\d")  # The side-lit shots are no part of either configuration.
_IDS = {spelling: n for n in range(372) for spelling in (str(n), f"{n:03}")}


def published_split(name: str, people: People, configuration: Configuration) -> Split | None:
    """The published split, or None unless the set has XM2VTS's ids, sessions and shots."""
    roles: dict[str, Role] = {}
    for person, photos in people.items():
        for photo in photos:
            role = configuration.get(f"{column(photo, 'session')}_{column(photo, 'shot')}")
            if role is None or person not in _IDS:
                continue
            if _IDS[person] in EVALUATION_IMPOSTORS:
                role = "eval"
            elif _IDS[person] in TEST_IMPOSTORS:
                role = "test"
            roles[photo.path] = role
    # A few stray files must not turn the published protocol into a random one.
    shots = [column(photo, "shot") for photos in people.values() for photo in photos]
    if len(roles) < 0.95 * sum(not _DARKENED.fullmatch(shot) for shot in shots):
        return None
    split = split_with(f"{name}, as published", people, roles)
    if missing_for_rates(split, "eval") or missing_for_rates(split, "test"):
        return None
    return split
