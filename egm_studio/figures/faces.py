"""The layers that every figure of a face with a graph is made of."""

from collections.abc import Sequence

import numpy as np

from egm_studio.drawing.scene import Bitmap, ColourScale, Heatmap, Layer, Markers, Segments
from egm_studio.engine.graphs import edges_of
from egm_studio.faces.face import Face
from egm_studio.study.study import Study

_WELL_LIT = 50  # A median grey, of 255.


def picture(face: Face) -> Bitmap:
    """The aligned face, with its padding shown as such."""
    return Bitmap(face.pixels, None if face.inside.all() else ~face.inside)


def framing(inside: np.ndarray, points: np.ndarray) -> tuple[float, float, float, float]:
    """The window that leaves out a face's padding, but none of the `points` (n, 2)."""
    margin, ends = len(inside) / 40, []
    for axis, size in enumerate(inside.shape[::-1]):
        share = inside.mean(axis)
        first, last = np.flatnonzero(share >= share.max() / 2)[[0, -1]]
        low = (points[:, axis] - margin).min(initial=first - 0.5)
        high = (points[:, axis] + margin).max(initial=last + 0.5)
        ends.append((max(float(low), -0.5), min(float(high), size - 0.5)))
    (x0, x1), (y0, y1) = ends
    return x0, y0, x1, y1


def badge(study: Study, *paths: str) -> str:
    if any(study.edits.occluders_on(path) for path in paths):
        return "synthetic"
    if any(study.faces[path].candidates for path in paths):
        return "several faces"
    return "" if all(study.faces[path].eyes for path in paths) else "no face found"


def graph_layers(
    points: np.ndarray,
    values: np.ndarray | None = None,
    scale: ColourScale | None = None,
    edges: np.ndarray | None = None,
    size: float = 1.0,
) -> list[Layer]:
    """Edges and nodes at `points` (L, 2). Give the reference graph's `edges` for a deformed one."""
    edges = edges_of(points) if edges is None else edges
    nodes = Markers(points, values=values, scale=scale or ColourScale(), size=size)
    return [Segments(points[edges], width=size), nodes]


def power_scale(*powers: np.ndarray) -> ColourScale:
    """Colours that span each of `powers`: logarithmic, as a few sites tower over the rest."""
    spans = [np.percentile(power[power > 0], (2, 99)) for power in powers if (power > 0).any()]
    if not spans:
        return ColourScale()
    low, high = float(np.min(spans)), float(np.max(spans))
    return ColourScale("viridis", (low, max(high, 1.01 * low)), log=True)


def clearest(study: Study, paths: Sequence[str]) -> str:
    """The first of the well-lit photos with the least padding, which shows a graph best."""

    def clarity(path: str) -> tuple[bool, float, float]:
        face = study.faces[path]
        light = min(float(np.median(face.pixels)), _WELL_LIT)
        return bool(face.eyes), light, face.inside.mean().round(1)

    return max(paths, key=clarity)


def site_map(
    sites: np.ndarray, values: np.ndarray, scale: ColourScale, opacity: float = 0.75
) -> Heatmap:
    """A cell around each of the lattice's `sites` (S, 2), clear where its value is NaN."""
    xs, columns = np.unique(sites[:, 0], return_inverse=True)
    ys, rows = np.unique(sites[:, 1], return_inverse=True)
    cells = np.full((len(ys), len(xs)), np.nan)
    cells[rows, columns] = values
    if len(sites) < cells.size:  # A triangular lattice fills every other cell of each row.
        beside = np.minimum(columns + 1, len(xs) - 1)
        cells[rows, beside] = np.where(beside > columns, values, cells[rows, beside])
    half_x, half_y = (np.ptp(axis) / max(len(axis) - 1, 1) / 2 or 1 for axis in (xs, ys))
    extent = xs[0] - half_x, ys[0] - half_y, xs[-1] + half_x, ys[-1] + half_y
    return Heatmap(cells, scale, extent=extent, opacity=opacity)
