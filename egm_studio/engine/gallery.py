"""The training images, and each client's references among them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from egm_studio.engine._blocks.passes import Pass, Task
from egm_studio.engine.cache import Caches, key_of
from egm_studio.engine.graphs import start_grid
from egm_studio.engine.jets.compute import jets_at
from egm_studio.engine.lattice import Lattice, lattice_of
from egm_studio.engine.matching.matcher import Matcher
from egm_studio.engine.matching.template import Metric, Template
from egm_studio.engine.plugins import TRANSFORMS
from egm_studio.engine.samples import Sample, spread_sample
from egm_studio.engine.scoring.thresholds import ScoreScale
from egm_studio.engine.settings import Settings
from egm_studio.engine.virtual import virtual_samples
from egm_studio.errors import InputError

MOST_POOLED_CLIENTS = 64
"""What holds for everyone is measured on the first so many clients. More would add little."""


@dataclass(frozen=True, eq=False)
class Client:
    """A person whose references are the samples at `columns` of `pool`, real ones first.

    Clients that are worked on together share one pool, and so its blocks of jets.
    """

    name: str
    pool: Sequence[Sample]
    columns: np.ndarray

    @cached_property
    def references(self) -> list[Sample]:
        return [self.pool[column] for column in self.columns]

    @cached_property
    def key(self) -> str:
        return key_of(self.name, self.references)

    @cached_property
    def genuine_pairs(self) -> np.ndarray:
        """(R, R), true where matching one reference into the other is a genuine claim.

        An image is never matched into itself or a copy of itself.
        """
        origins = np.array([sample.origin for sample in self.references])
        return origins[:, None] != origins

    def inside(self, points: np.ndarray) -> np.ndarray:
        """Which of `points` (P, 2) lie on no reference's padding."""
        return np.all([sample.inside[points[:, 1], points[:, 0]] for sample in self.references], 0)


@dataclass(frozen=True, eq=False)
class Gallery:
    """Everyone's `training` images. Each person's impostors are all the others.

    Galleries that are given the same `caches` share whatever they have in common.
    """

    training: Sequence[Sample]
    settings: Settings
    seed: int = 0
    caches: Caches = field(default_factory=Caches)

    @cached_property
    def key(self) -> str:
        return key_of(self.seed, self.training)

    @cached_property
    def clients(self) -> dict[str, Client]:
        pool, columns = self._pool, defaultdict(list)
        for column, sample in enumerate(pool):
            columns[sample.person].append(column)
        return {name: Client(name, pool, np.array(own)) for name, own in columns.items()}

    @cached_property
    def _pool(self) -> list[Sample]:
        return self.with_virtual(self.training)

    @cached_property
    def panel(self) -> Sequence[Sample]:
        """The training images against which sites are rated."""
        return spread_sample(self.training, self.settings.most_impostors)

    @cached_property
    def people(self) -> np.ndarray:
        """Who is in each training image."""
        return np.array([sample.person for sample in self.training])

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.settings, self.seed)

    @property
    def lattice(self) -> Lattice:
        return lattice_of(self.settings)

    @cached_property
    def start(self) -> np.ndarray:
        """The sites of the rectangular graph."""
        settings = self.settings
        return start_grid(self.lattice, settings.nodes, settings.grid_columns, settings.grid_rows)

    @property
    def site_metric(self) -> Metric | None:
        """The node transform's metric at every lattice site, if it acts before learning."""
        fit = TRANSFORMS[self.settings.transform].before_learning
        return fit(self) if fit else None

    def pass_over(self, samples: Sequence[Sample], label: str) -> Pass:
        is_training = any(samples is own for own in (self.training, self._pool, self.panel))
        return Pass(samples, self.settings, label, self.caches, is_training)

    def run(self, samples: Sequence[Sample], tasks: Sequence[Task], label: str) -> list[np.ndarray]:
        """Each task's results on the jets of `samples`."""
        return self.pass_over(samples, label).collect(
            lambda block, wants: (tasks[want.number].on(block, want.lanes) for want in wants),
            [task.columns for task in tasks],
        )

    def with_virtual(self, samples: Sequence[Sample]) -> list[Sample]:
        return [*samples, *virtual_samples(samples, self.settings, self.seed)]

    def impostors(self, client: Client) -> np.ndarray:
        """The columns of `training` that show other people."""
        columns = np.flatnonzero(self.people != client.name)
        if not len(columns):
            raise InputError(f"Learning {client.name} needs photos of a second person as impostors")
        return columns

    def score_scale(self, client: Client, impostor_distances: np.ndarray) -> ScoreScale:
        """The client's thresholds, from its distances to its `impostors`."""
        people = self.people[self.impostors(client)]
        return ScoreScale.fit(impostor_distances, people, self.settings.thresholds)

    def templates(
        self, clients: Sequence[Client], nodes: Sequence[np.ndarray], metric: Metric | None = None
    ) -> list[Template]:
        """Each client's references at its `nodes` (L, 2). `metric` is one for the whole lattice."""
        tasks = [
            Task(partial(jets_at, points), client.columns)
            for client, points in zip(clients, nodes, strict=True)
        ]
        found = self.run(clients[0].pool, tasks, "Computing jets")
        return [
            Template.of(points, jets.transpose(2, 0, 1), metric and metric[self.sites_at(points)])
            for points, jets in zip(nodes, found, strict=True)
        ]

    def sites_at(self, points: np.ndarray) -> np.ndarray | slice:
        """An index of the lattice sites nearest to `points`."""
        return slice(None) if points is self.lattice.sites else self.lattice.nearest(points)


def genuine_only(client: Client, matched: np.ndarray) -> np.ndarray:
    """From (R, ..., R), each reference matched into each, to (genuine pairs, ...)."""
    return np.moveaxis(matched, -1, 1)[client.genuine_pairs]
