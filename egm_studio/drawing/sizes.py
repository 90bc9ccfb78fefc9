"""The sizes at which figures are saved, each with type to match."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Size:
    """In inches, with type in `points`. A side of None takes what the panels need."""

    width: float | None = None
    height: float | None = None
    points: float = 9
    dpi: float = 300


# A journal's page is about 7.2 inches wide, and each of its two columns 3.5.
SIZES = {
    "column": Size(3.5, points=8),
    "page": Size(7.2, points=8),
    "slide": Size(40 / 3, 7.5, points=18, dpi=144),
}

# Animations, in pixels: 1280x720, 1920x1080 and 1024x768.
SLIDES = {
    "720p": Size(40 / 3, 7.5, points=15, dpi=96),
    "1080p": Size(40 / 3, 7.5, points=15, dpi=144),
    "4:3": Size(32 / 3, 8, points=12, dpi=96),
}
PACES = (0.25, 0.5, 1.0, 2.0, 4.0)


def size_for(name: str, panels: int) -> Size:
    """A slide cannot grow taller, so many panels on it get smaller type."""
    size = SIZES[name]
    return replace(size, points=13) if size.height and panels > 3 else size
