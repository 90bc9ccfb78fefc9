"""The selection, as the `view` of a study file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from egm_studio.gui.shell.state import Selection


def to_record(selection: Selection) -> dict[str, Any]:
    """A photo from outside the set is kept apart, as `probe`, with no word of the home folder."""
    record = {key: value for key, value in vars(selection).items() if key != "altered"}
    if isinstance(probe := selection.image, Path):
        if probe.is_relative_to(Path.home()):
            probe = "~" / probe.relative_to(Path.home())
        return record | {"image": None, "probe": probe.as_posix()}
    return record


def from_record(record: Mapping[str, Any], sites: int) -> Selection:
    """The file may come from anywhere, so a wrong value, or a node past `sites`, is dropped."""

    def text(key: str) -> str | None:
        return value if isinstance(value := record.get(key), str) else None

    def index(key: str) -> int | None:
        return value if type(value := record.get(key)) is int and value >= 0 else None

    probe = text("probe")
    image = Path.home() / probe.removeprefix("~/") if probe else text("image")
    view = text("view") or Selection().view
    node = index("node")
    node = node if node is not None and node < sites else None
    return Selection(view, text("person"), image, index("step"), node)
