"""The files that a command is to write."""

import os
from collections.abc import Callable
from pathlib import Path

from egm_studio.errors import InputError
from egm_studio.study.exports.files import check_writable, write_atomically
from egm_studio.study.file.saved import SavedStudy
from egm_studio.study.file.writing import save_study

Content = Callable[[], str | bytes | None]


class Outputs:
    """Each file is added, and so checked, before the work starts, and written after it."""

    def __init__(self, force: bool, study_file: Path | None) -> None:
        self._force, self._study_file = force, study_file
        self._contents: dict[Path, Content] = {}
        if study_file:
            check_writable(study_file, force)

    def add(self, path: Path, content: Content) -> None:
        """`content` gives None if this run has no such file; an earlier run's is then removed."""
        check_writable(path, self._force)
        if self._study_file and self._study_file.absolute() in path.absolute().parents:
            raise InputError(f"{self._study_file} cannot be both the study file and a folder")
        self._contents[path] = content

    def write(self, saved: SavedStudy) -> list[str]:
        """Returns the paths written."""
        written = []
        if self._study_file:
            save_study(saved.study, self._study_file, saved.view)
            written.append(self._study_file)
        for path, content in self._contents.items():
            if (made := content()) is not None:
                write_atomically(path, made)
                written.append(path)
            elif self._force:
                path.unlink(missing_ok=True)
        return [os.fspath(path) for path in written]
