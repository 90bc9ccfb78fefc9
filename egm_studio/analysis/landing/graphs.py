"""The graphs of a run over all its splits, and the places and regions that they cover."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from egm_studio.analysis.landing.statistics import ByPerson, mean_intervals, mean_of, share_bounds
from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.people import column
from egm_studio.evaluation.uncertainty import Interval
from egm_studio.faces.face import Face
from egm_studio.jobs import report
from egm_studio.study.learned import Learned
from egm_studio.study.regions import REGIONS, region_shares
from egm_studio.study.study import Study
from egm_studio.wording import counted

MIXED = "(mixed)"
_PEOPLE_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class Graph:
    """A client's graph in the `split` of this number, from 1, and the `faces` that trained it."""

    learned: Learned
    split: int
    faces: tuple[Face, ...]
    scale: int

    @property
    def person(self) -> str:
        return self.learned.person

    @cached_property
    def nodes(self) -> NDArray:
        """(L,), indices into `sites`."""
        return self.learned.graphs[-1]

    @property
    def sites(self) -> NDArray:
        """The lattice (S, 2) on the 92x112 face."""
        return self.learned.sites / self.scale

    def occupied(self) -> NDArray:
        """(S,): 1 where there is a node."""
        return np.bincount(self.nodes, minlength=len(self.learned.sites)).astype(float)

    def shares(self) -> NDArray:
        """The share of the nodes in each of `REGIONS`."""
        return region_shares(self.sites[self.nodes])

    def values(self, key: str) -> set[str]:
        """Those of a column among the training photos, with "" for a photo that has none."""
        return {column(face.photo, key) for face in self.faces}

    def value(self, key: str) -> str:
        first, *others = self.values(key)
        return MIXED if others else first


@dataclass(frozen=True, eq=False)
class Graphs:
    """Some graphs of the `run` with this number. Every mean is over people, who count equally."""

    label: str
    run: int
    graphs: tuple[Graph, ...]

    @cached_property
    def people(self) -> dict[str, list[Graph]]:
        people = defaultdict(list)
        for graph in self.graphs:
            people[graph.person].append(graph)
        return dict(people)

    @property
    def count(self) -> str:
        """The people and the graphs, in words."""
        return f"{counted(len(self.people), 'person')}, {counted(len(self.graphs), 'graph')}"

    @property
    def sites(self) -> NDArray:
        return self.graphs[0].sites

    @cached_property
    def density(self) -> NDArray:
        return mean_of(self.by_person(Graph.occupied))

    @property
    def density_bounds(self) -> NDArray:
        return share_bounds(self.density, len(self.people))

    @cached_property
    def shares(self) -> dict[str, Interval]:
        return dict(zip(REGIONS, mean_intervals(self.by_person(Graph.shares)), strict=True))

    @cached_property
    def even_shares(self) -> dict[str, float]:
        def open_sites(graph: Graph) -> NDArray:
            return region_shares(graph.sites[graph.learned.allowed | graph.learned.pinned])

        return dict(zip(REGIONS, mean_of(self.by_person(open_sites)).tolist(), strict=True))

    @cached_property
    def mean_face(self) -> NDArray:
        """Of the training photos, at the run's own size."""
        faces = (own[0].faces for own in self.people.values())
        total = sum(np.mean([face.pixels for face in own], axis=0) for own in faces)
        return np.asarray(total) / len(self.people)

    def by_person(self, measure: Callable[[Graph], NDArray]) -> ByPerson:
        """The mean of each person's graphs."""
        people = self.people.items()
        return {person: np.mean(list(map(measure, own)), axis=0) for person, own in people}

    def __repr__(self) -> str:
        return f"<Graphs of {self.label}: {self.count}>"


def graphs_of(study: Study) -> Iterator[Graph]:
    """Those of the current run, for every client of every split."""
    splits, scale = study.splitting.splits, study.settings.face_scale
    if missing := study.missing_for_graphs:
        raise InputError(missing)
    done, total = 0, sum(len(split.clients) for split in splits)
    for number, split in enumerate(splits, 1):
        fold = study.fold(split=split)
        for place, person in enumerate(fold.people):
            report("Learning everyone's graphs", done := done + 1, total)
            if not place % _PEOPLE_AT_ONCE:
                fold.prepare(fold.people[place : place + _PEOPLE_AT_ONCE])
            *_, learned = fold.learning(person)
            faces = tuple(fold.face_set.faces[path] for path in learned.training)
            yield Graph(learned, number, faces, scale)


def columns_of(graphs: Iterable[Graph]) -> list[str]:
    return sorted({key for graph in graphs for face in graph.faces for key in face.photo.columns})
