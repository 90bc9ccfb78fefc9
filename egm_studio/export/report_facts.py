"""The rows of the report's plain tables: the split, settings, edits, unused files and versions."""

import platform
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from egm_studio.engine.settings import Settings, about
from egm_studio.evaluation.split import SET_NAMES
from egm_studio.study.face_set import face_shape
from egm_studio.study.plan import AUTOMATIC_AT_0, assignments
from egm_studio.study.shapes import Shape
from egm_studio.study.study import Study

Row = Sequence[str]

_LIBRARIES = ("numpy", "scipy", "scikit-image", "numba", "pillow", "matplotlib")
_FOLDERS = re.compile(r"(?<![^\s'\"(])(?:[A-Za-z]:)?[/\\](?:[^:\n]*[/\\])")


def without_folders(text: str) -> str:
    """`text` with only the last part of any absolute path in it."""
    return _FOLDERS.sub("…/", text)


def split_rows(study: Study) -> Iterator[Row]:
    """For each set of the first split: its clients, impostors, images and claims."""
    split = study.split
    for role, name in SET_NAMES.items():
        photos = split.probes(role)
        is_client = Counter(bool(split.training(one)) for one in {p.person for p in photos})
        counts = [is_client[True], is_client[False], len(photos)]
        claims = ["", ""] if role == "train" else [f"{n:,}" for n in split.claim_counts(role)]
        yield [name.capitalize(), *(f"{count:,}" for count in counts), *claims]


def role_rows(study: Study) -> Iterator[Row]:
    """Each person's images in each set of the first split."""
    paths: dict[str, dict[str | None, list[str]]] = {}
    for photo in study.split.photos:
        mark = " (synthetic)" * bool(study.edits.occluders_on(photo.path))
        paths.setdefault(photo.person, {}).setdefault(photo.role, []).append(photo.path + mark)
    for person, own in paths.items():
        yield [person, *(", ".join(own.get(role, ())) for role in SET_NAMES)]


def setting_rows(settings: Settings) -> Iterator[Row]:
    """The label, name and value of each setting that has an effect."""
    for name, value in settings:
        if settings.applies(name):
            (typed,) = assignments({name: value})
            is_automatic = name in AUTOMATIC_AT_0 and not value
            yield [about(name).label, name, "auto (0)" if is_automatic else typed.partition("=")[2]]


def edit_rows(study: Study) -> Iterator[Row]:
    """What was done, and to what."""
    edits = study.edits
    for occluder in edits.occluders:
        yield [f"Synthetic: {_shape(occluder.shape)} drawn", ", ".join(occluder.paths)]
    masks = Counter((_shape(m.shape), m.erases, m.person) for m in edits.masks)
    for (shape, erases, person), count in masks.items():
        times = f" ({count} times)" if count > 1 else ""
        yield [
            f"{'Allowed again' if erases else 'Forbidden'}: {shape}{times}",
            person or "Everyone",
        ]
    for node in edits.nodes:
        place = f"({node.place[0]:.4g}, {node.place[1]:.4g})"
        yield [f"Node {'pinned' if node.pinned else 'deleted'} at {place}", node.person]
    for path, eyes in edits.eyes.items():
        yield ["Eyes set to " + " and ".join(f"({x:.1f}, {y:.1f})" for x, y in eyes), path]
    for path, role in edits.roles.items():
        yield [f"Moved to the {SET_NAMES[role]} set", path]
    if edits.excluded:
        yield ["Excluded", ", ".join(edits.excluded)]


def unused_rows(study: Study) -> Iterator[Row]:
    """Each file that is skipped or shows no face, and why."""
    for skipped in study.data.skipped(*face_shape(study.settings)):
        yield [without_folders(skipped.path), f"Skipped: {without_folders(skipped.reason)}"]
    for path in study.without_face:
        yield [path, "No face was found: it does not train, and its claims count as rejected"]


def versions() -> str:
    programs = [f"EGM Studio {version('egm-studio')}", f"Python {platform.python_version()}"]
    programs += [f"{name} {version(name)}" for name in _LIBRARIES]
    return f"{', '.join(programs)}, on {platform.system()} {platform.machine()}."


def _shape(shape: Shape) -> str:
    return shape if isinstance(shape, str) else "a brush stroke"
