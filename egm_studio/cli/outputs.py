"""The files that a command is to write."""

import os
from collections.abc import Callable
from pathlib import Path

from egm_studio.errors import InputError
from egm_studio.study.exports.files import Content, check_writable, write_together
from egm_studio.study.file.saved import SavedStudy
from egm_studio.study.file.writing import save_study


class Outputs:
    """Each file is added, and so checked, before the work starts, and written after it."""

    def __init__(self, force: bool, study_file: Path | None) -> None:
        self._force, self._study_file = force, study_file
        self._contents: dict[Path, Callable[[], Content]] = {}
        if study_file:
            check_writable(study_file, force)

    def add(self, path: Path, content: Callable[[], Content]) -> None:
        """`content` gives None if this run has no such file; an earlier run's is then removed."""
        check_writable(path, self._force)
        if self._study_file and self._study_file.absolute() in path.absolute().parents:
            raise InputError(f"{self._study_file} cannot be both the study file and a folder")
        self._contents[path] = content

    def write(self, saved: SavedStudy) -> list[str]:
        """Write all of them or none, and return their paths."""
        made = {path: content() for path, content in self._contents.items()}
        written = [path for path, content in made.items() if content is not None]
        for path in made:  # It may have appeared during the work.
            check_writable(path, self._force)
        if file := self._study_file:
            write_together(made, then=lambda: save_study(saved.study, file, saved.view))
            written.insert(0, file)
        else:
            write_together(made)
        return [os.fspath(path) for path in written]
