"""Where a Color FERET tree keeps its images, ground truth and partition lists."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from egm_studio.datasets.naming import FERET_NAME
from egm_studio.datasets.tables import read_text
from egm_studio.faces.image_formats import without_image_suffix
from egm_studio.faces.records import Skipped

_PARTITIONS = ("fa", "fb", "dup1", "dup2")
_IMAGE = re.compile(r"(?P<disc>(.*/)?)data/images/(?P<person>\d{5})/(?P<stem>\d{5}_\w+)\.[^/]+")
_COPIES = re.compile(r"(.*?/)??(data/(smaller|thumbnails)|gray_feret_cd\d)(?=/)")


def without_copies(paths: Sequence[str]) -> tuple[list[str], list[Skipped]]:
    """Leave out the discs' reduced and grey copies, which would be matched with their originals."""
    if not any(_IMAGE.fullmatch(path) for path in paths):
        return list(paths), []
    copies = {path: match[0] for path in paths if (match := _COPIES.match(path))}
    reason = "FERET's reduced or grey copies of the photos"
    return (
        [path for path in paths if path not in copies],
        [Skipped(folder, reason) for folder in set(copies.values())],
    )


def ground_truth(root: Path, path: str) -> str | None:
    """The `name_value` file of an image, relative to `root`, which may be inside the disc."""
    if not FERET_NAME.search(path) or not (match := _IMAGE.fullmatch((root / path).as_posix())):
        return None
    file = Path(match["disc"], "data/ground_truths/name_value", match["person"], match["stem"])
    file = file.with_suffix(".txt")
    return Path(os.path.relpath(file, root)).as_posix() if file.is_file() else None


def partitions(root: Path, paths: Sequence[str]) -> dict[str, str]:
    """The lists that each path is on, such as "dup1 dup2". The first disc holds them for both."""
    stems = {path: without_image_suffix(path.rpartition("/")[2]) for path in paths}
    images = (
        _IMAGE.fullmatch((root / path).as_posix())
        for path, stem in stems.items()
        if FERET_NAME.fullmatch(stem)
    )
    discs = {Path(disc) for disc in {image["disc"] for image in images if image}}
    folders = {root} | discs | {disc.parent / "dvd1" for disc in discs}
    listed = defaultdict(list)
    for partition in _PARTITIONS:
        files = [folder / "doc" / "partitions" / f"{partition}.txt" for folder in folders]
        words = {word for file in files if os.path.isfile(file) for word in read_text(file).split()}  # noqa: PTH113
        for stem in {without_image_suffix(word) for word in words}:
            listed[stem].append(partition)
    return {path: " ".join(listed[stem]) for path, stem in stems.items() if stem in listed}
