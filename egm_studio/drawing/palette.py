"""The one place for colours, dashes and shapes. Colours have a meaning, in both schemes.

No run's colour is that of a set, a kind of claim or a verdict. Where two colours must be told
apart, a dash, a shape or a word differs too. Viridis is van der Walt and Smith's (CC0).
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from egm_studio.drawing.scene import ColourScale, Dash, Markers, Shape

Rgba = tuple[int, int, int, int]

_INK = ("#14181f", "#ffffff")
_SERIES = (
    ("#00969e", "#2fe0d8"),
    ("#d6359f", "#ff8fd8"),
    ("#7d5226", "#c9a27e"),
    ("#848f00", "#c6dc4a"),
    ("#1b2a80", "#5f7dff"),
    ("#14181f", "#f4f4ec"),
)

# Name: (light, dark). Marks on a face always take the brighter, dark-scheme colour.
COLOURS = {
    # Whose photo it is.
    "genuine": ("#0072b2", "#56b4e9"),
    "impostor": ("#e06a00", "#ff9040"),
    # The three sets.
    "training": ("#414b5c", "#a9b4c4"),
    "evaluation": ("#8a4fe0", "#bb8cff"),
    "test": ("#5c1a5e", "#ecd2f5"),
    # Whether a decision was right, or a change helped: never whether a claim was accepted.
    "right": ("#13893c", "#45d67a"),
    "wrong": ("#cf1b3b", "#ff5a70"),
    "warning": ("#946c00", "#f7cd3c"),
    # What you chose or drew, and what happens to a node, are told by shape.
    "selected": _INK,
    "added": _INK,
    "expanded": _INK,
    "erased": ("#7b8494", "#9aa3b2"),
    "edge": ("#7b8494", "#e8edf5"),
    "accent": ("#0b6bcb", "#5aaefa"),
    "text": ("#1c222b", "#e6e9ef"),
    "muted": ("#5f6978", "#9aa3b2"),
    "disabled": ("#a3aab5", "#626a77"),
    "outline": ("#10131a", "#10131a"),
    "background": ("#ffffff", "#191c22"),
    "window": ("#f2f4f7", "#22262e"),
    "button": ("#ffffff", "#2f343f"),
    "hover": ("#e4e9f0", "#3a414e"),
    "highlight": ("#d5e7fa", "#27496d"),
    "tint": ("#0b6bcb", "#2f83d6"),
    "border": ("#ccd2db", "#414855"),
    "grid": ("#e9ecf1", "#2a2f38"),
    **{f"series-{index}": pair for index, pair in enumerate(_SERIES)},
}

# Viridis is power, so yellow is always good. Red is always bad. The others are neither.
_MAPS = {
    "cost": "fffaf5 fdd5c8 fa9c8c ef5a5a cf1b3b 8f0a2a",
    "amount": "0b1d3a 14508c 1f8fc4 6fd0e8 eafcff",
    "difference": "4a3012 96703c dcc7a1 f4f2ee 9ed3e8 1f8fc4 14508c",
    "viridis": "440154 482475 414487 355f8d 2a788e 21918c 22a884 44bf70 7ad151 bddf26 fde725",
    "diverging": "8f0a2a cf1b3b f5a3a3 f4f2ee 9ad6b8 1c9462 07523a",
}

# Lengths on and off, in line widths. Curves take them in this order.
DASHES: dict[Dash, tuple[float, ...]] = {
    "solid": (),
    "dashed": (3.5, 1.8),
    "dash-dot": (5, 1.5, 1, 1.5),
    "dotted": (1, 1.4),
    "long-dash": (8, 2),
    "dash-dot-dot": (4, 1.3, 1, 1.3, 1, 1.3),
}
KIND_DASHES: dict[str, Dash] = {"genuine": "solid", "impostor": "dash-dot"}

_CIRCLE = np.exp(2j * np.pi * np.arange(40) / 40)
_PLUS = np.outer(1j ** np.arange(4), [0.19 - 0.19j, 0.62 - 0.19j, 0.62 + 0.19j]).ravel()

# The outlines of each shape at size 1, as x + iy with y up. A ring fits around a circle.
OUTLINES: dict[Shape, list[NDArray]] = {
    "circle": [0.5 * _CIRCLE],
    "ring": [_CIRCLE, 0.68 * _CIRCLE[::-1]],
    "plus": [_PLUS],
    "cross": [_PLUS * _CIRCLE[5]],
    "square": [0.64 * _CIRCLE[5::10]],
    "diamond": [0.64 * _CIRCLE[::10]],
    "triangle": [np.array([0.66j, 0.6 - 0.42j, -0.6 - 0.42j])],
}


def node_size(face: float, em: float) -> float:
    """Nodes grow with the face, so that a graph keeps its look from a thumbnail to a projector."""
    return min(max(0.034 * face, 0.42 * em), 2 * em)


def series(index: int) -> str:
    """The colour of the `index`th curve. With `series_dash`, 36 curves all differ."""
    return f"series-{index % len(_SERIES)}"


def series_dash(index: int) -> Dash:
    """Curves differ in dash as well as in colour, so that they can be told apart in grey."""
    return list(DASHES)[(index + index // len(_SERIES)) % len(DASHES)]


def colour(name: str, dark: bool) -> str:
    """The named colour as "#rrggbb"."""
    return COLOURS[name][dark]


def rgba(name: str, dark: bool, opacity: float = 1.0) -> Rgba:
    red, green, blue = bytes.fromhex(colour(name, dark)[1:])
    return red, green, blue, round(255 * opacity)


@cache
def _table(name: str) -> NDArray[np.uint8]:
    stops = np.array([list(bytes.fromhex(stop + "ff")) for stop in _MAPS[name].split()])
    at = np.linspace(0, 255, len(stops))
    return np.rint([np.interp(range(256), at, channel) for channel in stops.T]).T.astype(np.uint8)


def colours_of(values: ArrayLike, scale: ColourScale) -> NDArray[np.uint8]:
    """RGBA (..., 4) for `values`: the end colours beyond the limits, and clear for NaN."""
    numbers, limits = np.asarray(values, float), np.asarray(scale.limits, float)
    known, colours = ~np.isnan(numbers), np.zeros((*numbers.shape, 4), np.uint8)
    numbers = numbers[known]
    with np.errstate(all="ignore"):
        if scale.log:
            numbers, limits = np.log(np.maximum(numbers, 0)), np.log(limits)
        share = (numbers - limits[0]) / (limits[1] - limits[0])
    places = np.where(np.isnan(share), 128, np.rint(255 * share.clip(0, 1))).astype(int)
    colours[known] = _table(scale.name).take(places, axis=0)
    return colours


def marker_colours(markers: Markers, dark: bool) -> NDArray[np.uint8]:
    """RGBA (n, 4), before the markers' opacity."""
    if markers.values is not None:
        return colours_of(markers.values, markers.scale).reshape(-1, 4)
    colours = np.array([rgba(name, dark) for name in np.ravel(markers.colour)], np.uint8)
    return np.broadcast_to(colours.reshape(-1, 4), (np.size(markers.points) // 2, 4))


def key_colour(markers: Markers) -> str:
    """What stands for markers in a legend: grey, if they have many colours."""
    return markers.colour if isinstance(markers.colour, str) and markers.values is None else "muted"


def is_dark(colours: ArrayLike) -> NDArray[np.bool_]:
    """Whether light text reads better than dark on RGB or RGBA `colours` (..., 3 or 4)."""
    return np.asarray(colours)[..., :3] @ (0.3, 0.59, 0.11) < 135
