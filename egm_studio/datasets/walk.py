"""Find the image files under some folders, without the pictures that were exported there."""

import os
import re
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from egm_studio.bundled import EXPORT_MARK
from egm_studio.errors import InputError
from egm_studio.faces.image_formats import SIGNATURE_BYTES, format_of, has_image_suffix
from egm_studio.faces.records import Skipped
from egm_studio.jobs import checkpoint, report

# The figures of release 0.1.0 say only that Matplotlib drew them, at 300 dots an inch.
_MARK = re.compile(
    EXPORT_MARK.encode() + rb"|Software\0Matplotlib.{0,200}pHYs\0\0\x2e\x23", re.DOTALL
)
_HEADER_BYTES = 4096
_SUFFIXES = (".png", ".gif", ".jpg", ".jpeg")

MAX_IMAGES = 100_000
MAX_ENTRIES = 1_000_000
_SYSTEM_CLUTTER = re.compile(
    r"\..*|__MACOSX|@eaDir|\$RECYCLE\.BIN|System Volume Information|Thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(
    r"(README|LICEN[CS]E|COPYING)(\..*)?|.*\.(csv|tsv|txt|md|xml|json|html?|log|info"
    r"|pos|eye|pts|asf|tem|gnd|pdf|svg|tex|egm)",
    re.IGNORECASE,
)


def is_image(path: Path) -> bool:
    """By its suffix or, failing that, its first bytes. Raises OSError."""
    if has_image_suffix(path.name):
        return True
    with path.open("rb") as file:
        return format_of(file.read(SIGNATURE_BYTES)) is not None


def refuse_too_many(images: int, where: str) -> None:
    if images > MAX_IMAGES:
        raise InputError(f"{where} holds more than {MAX_IMAGES:,} photos, the limit; open a part")


def find_images(root: Path, sources: Sequence[Path]) -> tuple[list[str], list[Skipped]]:
    """The images among and under `sources`, relative to `root`, and what was passed over.

    Hidden files, documents and annotation files are passed over in silence.
    """
    walk = _Walk(root)
    for source in sources:
        relative = source.relative_to(root).as_posix()
        if source.is_dir():
            walk.folders.append(relative)
        elif source.suffix.lower() == ".csv" and source.name.lower() != "eyes.csv":
            walk.skipped.append(Skipped(relative, "a list is used only if opened on its own"))
        elif not _SYSTEM_CLUTTER.fullmatch(source.name):
            walk.add(source, relative)
    while walk.folders or walk.links:
        # Links wait, so that a folder that is also linked to goes by its own name.
        walk.enter((walk.folders or walk.links).popleft())
    photos, exports = without_exports(root, list(walk.images))
    return photos, walk.skipped + exports


class _Walk:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.folders: deque[str] = deque()
        self.links: deque[str] = deque()
        self.images: dict[str, None] = {}
        self.skipped: list[Skipped] = []
        self._entered = {str(folder) for folder in root.resolve().parents}
        self._entries = 0

    def enter(self, folder: str) -> None:
        report("Looking for photos", len(self.images))
        real = os.path.realpath(self.root / folder)
        if real in self._entered:
            self.skipped.append(Skipped(folder, "leads back to a folder that is already read"))
            return
        self._entered.add(real)
        entries = []
        try:
            with os.scandir(real) as listing:
                for entry in listing:
                    self._count_entry()
                    entries.append(entry)
        except OSError as error:
            self.skipped.append(Skipped(folder, f"the folder cannot be read: {error.strerror}"))
        for entry in sorted(entries, key=lambda entry: entry.name):
            if not _SYSTEM_CLUTTER.fullmatch(entry.name):
                self.add(entry, entry.name if folder == "." else f"{folder}/{entry.name}")

    def _count_entry(self) -> None:
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            raise InputError(
                f"{self.root} holds more than {MAX_ENTRIES:,} files, the limit; open a part"
            )

    def add(self, entry: os.DirEntry[str] | Path, path: str) -> None:
        try:
            if entry.is_dir():
                (self.links if entry.is_symlink() else self.folders).append(path)
            else:
                self._add_file(path, entry.is_file())
        except OSError as error:
            self.skipped.append(Skipped(path, f"cannot be read: {error.strerror}"))

    def _add_file(self, path: str, is_regular: bool) -> None:
        if not is_regular:
            self.skipped.append(Skipped(path, "a broken link, or not an ordinary file"))
        elif not has_image_suffix(path) and _DOCUMENT.fullmatch(path.rpartition("/")[2]):
            return
        elif path.lower().endswith(".bad"):
            self.skipped.append(Skipped(path, "marked as bad by its name"))
        elif not (has_image_suffix(path) or is_image(self.root / path)):
            self.skipped.append(Skipped(path, "not an image in a known format"))
        else:
            self.images[path] = None
            refuse_too_many(len(self.images), str(self.root))


def without_exports(root: Path, paths: Sequence[str]) -> tuple[list[str], list[Skipped]]:
    """Exports are kept only where there is nothing else, as in a folder of aligned faces."""
    exports = {path for path in paths if path.lower().endswith(_SUFFIXES) and _marked(root / path)}
    if len(exports) == len(paths):
        return list(paths), []
    return (
        [path for path in paths if path not in exports],
        [Skipped(path, "an exported picture, not a photo") for path in exports],
    )


def _marked(file: Path) -> bool:
    checkpoint()
    try:
        with file.open("rb") as opened:
            header = opened.read(_HEADER_BYTES)
    except OSError:  # Loading it will say why.
        return False
    # The animation of release 0.1.0 is known only by its name, and by the block that loops it.
    is_old_animation = file.name.endswith("timeline.gif") and b"NETSCAPE2.0" in header
    return is_old_animation or bool(_MARK.search(header))
