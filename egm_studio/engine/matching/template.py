"""A client's reference graphs, ready to be matched."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from egm_studio.engine.cache import key_of
from egm_studio.engine.graphs import edges_of

UNIT_FLOOR = 1e-12


@dataclass(frozen=True, eq=False)
class Metric:
    """A map of each node's jets that acts inside the matching cost.

    It subtracts `centre` (L, M), applies `matrix` (L, D, M) and, if `unit`, scales to length 1.
    All nodes may instead share one lower triangular `matrix` (M, M), which is far quicker.
    """

    centre: np.ndarray
    matrix: np.ndarray
    unit: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "matrix", np.ascontiguousarray(self.matrix, np.float32))

    @property
    def is_shared(self) -> bool:
        return self.matrix.ndim == 2

    @cached_property
    def mapped_centre(self) -> np.ndarray:
        return self._times(self.centre)

    def __getitem__(self, nodes: np.ndarray | slice) -> "Metric":
        matrix = self.matrix if self.is_shared else self.matrix[nodes]
        return Metric(self.centre[nodes], matrix, self.unit)

    def _times(self, jets: np.ndarray) -> np.ndarray:
        if self.is_shared:
            return (jets.reshape(-1, jets.shape[-1]) @ self.matrix.T).reshape(jets.shape)
        columns = np.moveaxis(jets.reshape(-1, *self.centre.shape), 0, -1)
        mapped = np.moveaxis(self.matrix @ columns, -1, 0)
        return mapped.reshape(*jets.shape[:-1], self.matrix.shape[1])

    def __call__(self, jets: np.ndarray) -> np.ndarray:
        """(..., L, M) to (..., L, D)."""
        mapped = self._times(jets - self.centre)
        if self.unit:
            mapped /= np.sqrt(np.vecdot(mapped, mapped)[..., None] + UNIT_FLOOR)
        return np.ascontiguousarray(mapped, np.float32)


@dataclass(frozen=True, eq=False)
class Template:
    """`nodes` (L, 2) and their `jets` (R, L, D) in each of R references, after any `metric`."""

    nodes: np.ndarray
    jets: np.ndarray
    metric: Metric | None = None

    @classmethod
    def of(cls, nodes: np.ndarray, jets: np.ndarray, metric: Metric | None = None) -> "Template":
        """From plain jets (R, L, M) of any float type."""
        jets = metric(jets) if metric else np.ascontiguousarray(jets, np.float32)
        return cls(np.ascontiguousarray(nodes, np.int64), jets, metric)

    def __getitem__(self, nodes: np.ndarray | slice) -> "Template":
        jets = np.ascontiguousarray(self.jets[:, nodes])
        return Template(self.nodes[nodes], jets, self.metric[nodes] if self.metric else None)

    def mapped(self, jets: np.ndarray) -> np.ndarray:
        """Plain jets (..., L, M) as this template's costs see them."""
        return self.metric(jets) if self.metric else jets

    @cached_property
    def key(self) -> str:
        return key_of(self.nodes, self.jets, self.metric)

    @cached_property
    def edges(self) -> np.ndarray:
        return edges_of(self.nodes)
