"""One person's graph and how it came about."""

from dataclasses import dataclass

import numpy as np

from egm_studio.engine.learning.expansion import Step
from egm_studio.engine.plugins import MEASURES
from egm_studio.notebook import Cells, Tabled, picture


@dataclass(frozen=True, eq=False)
class Learned(Tabled):
    """A person's graph, and the steps that led to it from the rectangle.

    Attributes
    ----------
    nodes, nodes_in_photo : (L, 2) arrays
        The final graph as (x, y): on the aligned face, and in the first training photo, `image`.
    energy, held_out_energy : list of float
        E_g after each iteration, the rectangle's first: on the training and the evaluation set.
    held_out_gain : float or None
        The last evaluation E_g over the first. `Study.diagnose` says whether errors fall too.
    person, training, measure
        Who was learned, from which paths, and by which node measure.
    sites : (S, 2) array
        The lattice, in pixels of the aligned face.
    steps : tuple
        The start, then each expansion and erasure. Their arrays index `sites`.
    power, held_out_power : (S,) array
        p on the training photos, and on the evaluation set if there is one.
    allowed, pinned : (S,) array
        Where a node may and must lie.
    optimum_energy : float
        The most E_g that a graph on the lattice has.
    to_photo : (2, 3) array
        The affine map into the first training photo.
    notes : tuple of str
        Sentences that the user should see.
    whole_graph_held_out : tuple of float
        `held_out_energy`, under a measure whose E_g is not a mean of p.
    edits : str
        The masks, node edits and occluders of its run, in words.
    face : (H, W) array or None
        The aligned face of the first training photo. An outdated graph has none.

    Examples
    --------
    >>> graph = egm.open_study().learn("s1")
    >>> graph.nodes.shape, graph.energy[-1] > graph.energy[0]
    ((64, 2), True)
    """

    person: str
    training: tuple[str, ...]
    measure: str
    sites: np.ndarray
    steps: tuple[Step, ...]
    power: np.ndarray
    held_out_power: np.ndarray | None
    allowed: np.ndarray
    pinned: np.ndarray
    optimum_energy: float
    to_photo: np.ndarray
    notes: tuple[str, ...] = ()
    whole_graph_held_out: tuple[float, ...] = ()
    edits: str = ""
    face: np.ndarray | None = None

    def __repr__(self) -> str:
        return (
            f"<Learned {self.person}: {len(self.nodes)} nodes after {self.steps[-1].iteration} "
            f"iterations, E_g by {self.measure} from {self.energy[0]:.3g} to {self.energy[-1]:.3g}>"
        )

    def _cells(self) -> Cells:
        def course(energy: list[float]) -> str:
            return f"{energy[0]:.3g} to {energy[-1]:.3g}" if energy else ""

        return {
            "Graph": None if self.face is None else picture(self.face, 224, self.nodes),
            "Person": self.person,
            "Nodes": len(self.nodes),
            "Iterations": self.steps[-1].iteration,
            "Training E_g": course(self.energy),
            "Evaluation E_g": course(self.held_out_energy),
            "Edits": self.edits,
            "Notes": " ".join(self.notes),
        }

    @property
    def rates_whole_graph(self) -> bool:
        """Whether the measure rates the graph as a whole, so that E_g is not a mean of p."""
        return self.measure in MEASURES.parts and MEASURES[self.measure].whole_graph

    @property
    def image(self) -> str:
        """The path of the first training image."""
        return self.training[0]

    @property
    def graphs(self) -> list[np.ndarray]:
        """The sites of the graph after each iteration, the rectangle's first."""
        return [step.nodes for step in self.steps if step.kind != "expand"]

    @property
    def nodes(self) -> np.ndarray:
        """The final graph (L, 2) as (x, y) on the aligned face."""
        return self.sites[self.graphs[-1]]

    @property
    def nodes_in_photo(self) -> np.ndarray:
        """The final graph (L, 2) as (x, y) in the original pixels of `image`."""
        return in_photo(self.nodes, self.to_photo)

    @property
    def energy(self) -> list[float]:
        """E_g (9) of each of `graphs`."""
        return [step.energy for step in self.steps if step.kind != "expand"]

    @property
    def usable_graphs(self) -> list[np.ndarray]:
        """`graphs` without their nodes on padding or under a mask, if that leaves them any."""
        usable = self.allowed | self.pinned
        return [nodes[usable[nodes]] if usable[nodes].any() else nodes for nodes in self.graphs]

    @property
    def held_out_energy(self) -> list[float]:
        """E_g of the `usable_graphs` on the evaluation set; empty without one."""
        if self.whole_graph_held_out:
            return list(self.whole_graph_held_out)
        power, graphs = self.held_out_power, self.usable_graphs
        return [] if power is None else [float(power[nodes].mean()) for nodes in graphs]

    @property
    def held_out_gain(self) -> float | None:
        """The final graph's evaluation E_g over that of a rectangle with its padding and masks."""
        energy = self.held_out_energy
        return energy[-1] / energy[0] if energy and energy[0] else None


def in_photo(points: np.ndarray, to_photo: np.ndarray) -> np.ndarray:
    """Points (..., 2) of an aligned face in its photo's pixels."""
    return points @ to_photo[:, :2].T + to_photo[:, 2]
