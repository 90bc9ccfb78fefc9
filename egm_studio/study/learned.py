"""One person's graph and how it came about."""

from dataclasses import dataclass

import numpy as np

from egm_studio.engine.learning.expansion import Step


@dataclass(frozen=True, eq=False)
class Learned:
    """The `steps` from the rectangle to a person's graph.

    `sites` (S, 2) is the lattice, in pixels of the aligned face; steps index it. `power` (S,) is p
    on the `training` images by `measure`, and `held_out_power` is p on the evaluation set, if there
    is one. `allowed` and `pinned` (S,) say where a node may and must lie. `to_photo` (2, 3) leads
    into the first training photo. `notes` are sentences that the user should see.
    Under the `separation` measure, E_g is not a mean of p, and `held_out_separation` holds it.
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
    held_out_separation: tuple[float, ...] = ()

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
    def held_out_energy(self) -> list[float]:
        """E_g of the same graphs on the evaluation set; empty without one."""
        if self.held_out_separation:
            return list(self.held_out_separation)
        power = self.held_out_power
        return [] if power is None else [float(power[nodes].mean()) for nodes in self.graphs]

    @property
    def held_out_gain(self) -> float | None:
        """The final graph's held-out E_g over the rectangle's. Below 1, learning did harm."""
        energy = self.held_out_energy
        return energy[-1] / energy[0] if energy and energy[0] else None

    @property
    def held_out_bar(self) -> np.ndarray:
        """(S,): the held-out p that a node must reach to hold up, which is the rectangle's mean.

        `separation` keeps some nodes of low p on purpose, so there it is half the training p.
        """
        if self.measure == "separation" or self.held_out_power is None:
            return self.power / 2
        return np.full(len(self.sites), self.held_out_power[self.graphs[0]].mean())

    @property
    def weak(self) -> np.ndarray:
        """(S,), true where a node does not hold up on the evaluation set."""
        if self.held_out_power is None:
            return np.zeros(len(self.sites), bool)
        return self.held_out_power < self.held_out_bar


def in_photo(points: np.ndarray, to_photo: np.ndarray) -> np.ndarray:
    """Points (..., 2) of an aligned face in its photo's pixels."""
    return points @ to_photo[:, :2].T + to_photo[:, 2]
