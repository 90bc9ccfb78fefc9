"""Single matches taken apart, as plain arrays, for whoever shows or explains them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from egm_studio.engine._blocks.passes import Task
from egm_studio.engine._blocks.store import block_of
from egm_studio.engine.gallery import Gallery
from egm_studio.engine.learning.costs import References, search_for
from egm_studio.engine.matching.annealing import anneal
from egm_studio.engine.matching.cost_maps import cost_maps
from egm_studio.engine.matching.places import jets_found
from egm_studio.engine.samples import Sample
from egm_studio.engine.scoring.graph_model import GraphModel


@dataclass(frozen=True, eq=False)
class Placings:
    """N placings of one graph: `shifts` (N, 2) are s, `offsets` (N, L, 2) s + δ, `costs` (N, L)."""

    shifts: np.ndarray
    offsets: np.ndarray
    costs: np.ndarray


def match_sample(gallery: Gallery, model: GraphModel, sample: Sample) -> Placings:
    """Where each reference's graph lands, with the costs that the model counts."""
    matches = model.match(_block(gallery, sample))
    shifts = model.matcher.search.shifts[matches.shifts[:, 0]]
    return Placings(shifts, matches.offsets[:, :, 0], matches.costs[..., 0])


def cost_surfaces(gallery: Gallery, model: GraphModel, sample: Sample) -> np.ndarray:
    """Each reference's least (5) for each translation of the search, (R, S)."""
    return model.matcher.surface(model.template, _block(gallery, sample))[..., 0]


def annealing_path(gallery: Gallery, model: GraphModel, sample: Sample, reference: int) -> Placings:
    """Where annealing has one reference's graph at the start and after each round."""
    matcher, search = model.matcher, model.matcher.search
    maps = cost_maps(model.template, _block(gallery, sample), search.window)
    maps = maps[reference : reference + 1, ..., :1]
    annealed = anneal(maps, search, matcher.settings.sweeps, matcher.seed)
    nodes = np.arange(len(model.template.nodes))
    places = np.vstack([np.full(len(nodes), search.reach[0, 0]), annealed.course_places])
    shifts = search.shifts[np.append(0, annealed.course_shifts)]
    return Placings(shifts, search.window[places], np.sqrt(maps[0, nodes, places, 0]))


def node_costs(
    gallery: Gallery, model: GraphModel, samples: Sequence[Sample], columns: np.ndarray
) -> np.ndarray:
    """The model's costs (R, L, columns) in the `samples` at `columns`."""
    task = Task(lambda block: model.match(block).costs, columns)
    return gallery.run(samples, [task], "Finding the usual node costs")[0]


def local_matches(
    gallery: Gallery, references: References, samples: Sequence[Sample], columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Step 5 at one point: the costs (6) (N,), places (N, 2) and plain jets (N, M).

    The N claims are those of each reference in turn, in the `samples` at `columns`.
    """
    template, search = references.template, search_for(gallery, references)

    def work(block: np.ndarray) -> np.ndarray:
        offsets = search.offsets(block)
        jets = jets_found(block, template.nodes, offsets)[:, 0]
        return np.concatenate([search.costs(block), offsets[:, 0].swapaxes(1, 2), jets], 1)

    length = template.metric.centre.shape[1] if template.metric else template.jets.shape[2]
    rows = np.empty((0, 3 + length))
    if len(columns):
        (found,) = gallery.run(samples, [Task(work, columns)], "Inspecting the node")
        rows = found.swapaxes(1, 2).reshape(-1, 3 + length)
    return rows[:, 0], template.nodes[0] + rows[:, 1:3].astype(int), rows[:, 3:]


def _block(gallery: Gallery, sample: Sample) -> np.ndarray:
    return block_of([sample], gallery.settings, gallery.caches)
