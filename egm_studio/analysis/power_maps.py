"""Maps over a person's face: discriminant power, and how stable the choice of nodes is."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from egm_studio.engine.gallery import Client
from egm_studio.engine.lattice import make_lattice
from egm_studio.engine.learning.client_graph import final_graphs, held_out_power, training_power
from egm_studio.engine.samples import seeded
from egm_studio.errors import InputError
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study

MapKind = Literal["training", "held-out", "ratio", "stability"]

_MOST_CHOICES = 12


@dataclass(frozen=True, eq=False)
class FaceMap:
    """`values` at `points` (P, 2), NaN on padding, and the same `at_sites` of the lattice."""

    kind: MapKind
    points: np.ndarray
    values: np.ndarray
    at_sites: np.ndarray


def face_map(study: Study, learned: Learned, kind: MapKind, per_pixel: bool = False) -> FaceMap:
    """p on the training images, p on the evaluation set, their ratio, or `stability`.

    Power can be had `per_pixel` of the 92x112 face as well as per lattice site.
    """
    if kind == "stability":
        share = stability(study, learned)
        return FaceMap(kind, learned.sites, np.where(share > 0, share, np.nan), share)
    at_sites = _quantity(kind, learned.person, learned.power, learned.held_out_power)
    points, power, values = learned.sites, learned.power, at_sites
    if per_pixel:
        fold = study.fold_of(learned.person)
        client, scale = fold.gallery.clients[learned.person], study.settings.face_scale
        points = make_lattice(scale, False, scale).sites
        (power,) = training_power(fold.gallery, [client], points)
        evaluation = [] if kind == "training" else fold.evaluation
        (held_out,) = held_out_power(fold.gallery, [client], evaluation, points)
        values = _quantity(kind, learned.person, power, held_out)
    return FaceMap(kind, points, np.where(power > 0, values, np.nan), at_sites)


def stability(study: Study, learned: Learned) -> np.ndarray:
    """For each site, the share of other choices of training images that put a node on it.

    The choices are among the person's training and evaluation images, never the test images.
    """
    fold, person = study.fold_of(learned.person), learned.person
    gallery = fold.gallery
    own = [sample for sample in (*gallery.training, *fold.evaluation) if sample.person == person]
    if len(own) < 2:
        raise InputError(f"A stability map needs a second photo of {person}, beside test photos")
    paths = [sample.origin for sample in own]
    size = min(len(learned.training), len(own) - 1)
    if math.comb(len(paths), size) <= _MOST_CHOICES + 1:
        choices = [set(choice) for choice in combinations(paths, size)]
    else:
        random = seeded(study.plan.seed, "stability", person)
        choices = [set(random.permutation(paths)[:size]) for _ in range(_MOST_CHOICES)]
    pool = gallery.with_virtual(own)
    clients = [
        Client(person, pool, np.flatnonzero([sample.origin in choice for sample in pool]))
        for choice in choices
        if choice != set(learned.training)
    ]
    graphs = final_graphs(gallery, clients, [fold.constraints(person)] * len(clients))
    return np.bincount(np.concatenate(graphs), minlength=len(learned.sites)) / len(graphs)


def _quantity(
    kind: MapKind, person: str, power: np.ndarray, held_out: np.ndarray | None
) -> np.ndarray:
    if kind == "training":
        return power
    if held_out is None:
        raise InputError(f"Evaluation power needs evaluation photos of {person} and of impostors")
    return held_out if kind == "held-out" else held_out / np.where(power > 0, power, 1)
