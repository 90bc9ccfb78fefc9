"""Elastic graph matching on plain arrays: compute jets, match a graph, learn one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from egm_studio.engine._blocks.lanes import LANES
from egm_studio.engine.gallery import Gallery
from egm_studio.engine.jets.compute import jet_block, jet_length_of, jets_at, pack
from egm_studio.engine.learning.client_graph import final_graphs
from egm_studio.engine.learning.energy import Constraints
from egm_studio.engine.matching.matcher import Matcher
from egm_studio.engine.matching.places import jets_found
from egm_studio.engine.matching.template import Template
from egm_studio.engine.samples import FACE_HEIGHT, FACE_WIDTH, Sample, digest
from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError

_E_NMEGM = Settings()


@dataclass(frozen=True, eq=False)
class Match:
    """Where a graph of L nodes lands in a probe. For N probes, each array has N rows of this.

    Attributes
    ----------
    shift : (2,) array
        The translation s of the whole graph, as (x, y).
    nodes : (L, 2) array
        Where each node went, as (x, y).
    jets : (L, M) array
        The probe's jets there.
    costs : (L,) array
        Each node's cost (2), and its share of (3) under the elastic matcher.

    Examples
    --------
    >>> jets = egm.compute_jets(np.eye(30) * 255)
    >>> egm.match_graph(jets, [(10, 10), (15, 20)], jets)
    <Match of 2 nodes: distance 0>
    """

    shift: np.ndarray
    nodes: np.ndarray
    jets: np.ndarray
    costs: np.ndarray

    @property
    def distance(self) -> np.ndarray:
        """D_t(r) of (5): the sum of the costs."""
        return self.costs.sum(-1)

    def __repr__(self) -> str:
        *probes, nodes = self.costs.shape
        where = f" in {probes[0]} probes: mean" if probes else ":"
        return f"<Match of {nodes} nodes{where} distance {self.distance.mean():.3g}>"


def compute_jets(images: ArrayLike, settings: Settings = _E_NMEGM) -> np.ndarray:
    """The jet (1) at every pixel of a grey image, or of several.

    Parameters
    ----------
    images : (H, W) or (N, H, W) array
        Grey levels from 0 to 255.
    settings : Settings, optional
        Which jets, and how they are normalised. By default, those of E-NMEGM.

    Returns
    -------
    (H, W, M) or (N, H, W, M) float32 array

    Examples
    --------
    >>> face = egm.open_study().faces["s1/1.pgm"].pixels
    >>> egm.compute_jets(face).shape
    (112, 92, 19)
    """
    given = _numbers(images, "images", "(H, W) or (N, H, W)", 2, 3)
    stack = given.reshape(-1, *given.shape[-2:])
    jets, everywhere = np.empty(0), np.indices(stack.shape[1:])[::-1].reshape(2, -1).T
    for first in range(0, len(stack), LANES):
        part = stack[first : first + LANES]
        block = jet_block(list(part), settings)
        if not first:
            jets = np.empty((*stack.shape, jet_length_of(block)), np.float32)
        found = np.moveaxis(jets_at(everywhere, block)[..., : len(part)], -1, 0)
        jets[first : first + LANES] = found.reshape(*part.shape, -1)
    return jets.reshape(*given.shape, -1)


def match_graph(
    reference: ArrayLike,
    nodes: ArrayLike,
    probes: ArrayLike,
    settings: Settings = _E_NMEGM,
    *,
    shift: ArrayLike | None = None,
    seed: int = 0,
) -> Match:
    """Move a graph onto a probe at the least cost (5).

    Parameters
    ----------
    reference : (H, W, M) array
        The jets of the image that the graph lies on.
    nodes : (L, 2) array
        The graph, as whole pixels (x, y).
    probes : (H, W, M) or (N, H, W, M) array
        The jets of the image to match it into, or of several, which is much faster for each.
    settings : Settings, optional
        The matcher and its ranges. Node transforms need training, and are not applied.
    shift : (2,) or (N, 2) array, optional
        A known translation. Each node then searches around it on its own, as in (11).
    seed : int, optional
        For the annealing matcher.

    Returns
    -------
    Match

    Examples
    --------
    >>> jets = egm.compute_jets(egm.open_study().faces["s1/1.pgm"].pixels)
    >>> moved = np.roll(jets, 2, axis=1)
    >>> egm.match_graph(jets, [(29, 48), (63, 48)], moved).nodes.tolist()
    [[31, 48], [65, 48]]
    """
    own = _numbers(reference, "reference", "(H, W, M)", 3)
    given = _numbers(probes, "probes", "(H, W, M) or (N, H, W, M)", 3, 4)
    stack, points = given.reshape(-1, *given.shape[-3:]), _pixels(nodes, "nodes", "(L, 2)", 2)
    if own.shape[2] != stack.shape[3]:
        raise InputError(f"reference has jets of {own.shape[2]}, and probes of {stack.shape[3]}")
    if (points < 0).any() or (points >= own.shape[1::-1]).any():
        raise InputError("nodes must lie in the reference, as (x, y)")
    known = _pixels((0, 0) if shift is None else shift, "shift", "(2,) or (N, 2)", 1, 2)
    if known.ndim == 2 and len(known) != len(stack):
        raise InputError(f"shift has {len(known)} rows for {len(stack)} probes")
    known = np.broadcast_to(known, (len(stack), 2))
    matcher = Matcher(settings if shift is None else settings.changed(max_shift=0), seed)
    template = Template.of(points, own[None, points[:, 1], points[:, 0]])
    rows = []
    for first in range(0, len(stack), LANES):
        block, found = pack(list(stack[first : first + LANES])), {}
        for lane, (x, y) in enumerate(known[first : first + LANES]):
            if (x, y) not in found:
                moved = replace(template, nodes=points + np.array([x, y]))
                matches = matcher.match(moved, block)
                found[x, y] = moved.nodes, matches, jets_found(block, moved.nodes, matches.offsets)
            origin, matches, jets = found[x, y]
            rows.append((
                matcher.search.shifts[matches.shifts[0, lane]] + (x, y),
                origin + matches.offsets[0, :, lane],
                jets[0, ..., lane].copy(),
                matches.costs[0, :, lane],
            ))  # fmt: skip
    return Match(*(rows[0] if given.ndim == 3 else map(np.array, zip(*rows, strict=True))))


def learn_graph(
    faces: ArrayLike,
    people: Sequence[object],
    person: object,
    settings: Settings = _E_NMEGM,
    *,
    seed: int = 0,
) -> np.ndarray:
    """The graph that tells one person from the others, by steps 1 to 8 of section III-B.

    Parameters
    ----------
    faces : (N, 112, 92) array
        Everyone's aligned training images, as grey levels from 0 to 255.
    people : sequence of length N
        Who is in each.
    person
        The client. All other people are impostors.
    settings : Settings, optional
        By default E-NMEGM. With ``geometry="paper"`` the faces are three times as large.
    seed : int, optional
        For any random expansions, annealing or noise.

    Returns
    -------
    (L, 2) array
        The nodes, as (x, y).

    Examples
    --------
    >>> paths = ["s1/1.pgm", "s1/2.pgm", "s2/1.pgm", "s3/1.pgm"]
    >>> faces = [egm.open_study().faces[path].pixels for path in paths]
    >>> egm.learn_graph(faces, ["ann", "ann", "bo", "cy"], "ann").shape
    (64, 2)
    """
    names = [str(name) for name in people]
    if len(samples := samples_of(faces, settings)) != len(names):
        raise InputError(f"people has {len(names)} names for {len(samples)} faces")
    if str(person) not in names:
        raise InputError(f"person is {person!r}, who is not among the people")
    if settings.model != "graph":
        raise InputError(f"The model {settings.model} compares whole faces and has no graph")
    named = [replace(sample, person=name) for sample, name in zip(samples, names, strict=True)]
    gallery = Gallery(named, settings, seed)
    sites = gallery.lattice.sites
    (graph,) = final_graphs(gallery, [gallery.clients[str(person)]], [Constraints.none(len(sites))])
    return sites[graph]


def samples_of(faces: ArrayLike, settings: Settings) -> list[Sample]:
    """Aligned faces (N, H, W) of nobody in particular, with no padding."""
    size = FACE_HEIGHT * settings.face_scale, FACE_WIDTH * settings.face_scale
    stack = _numbers(faces, "faces", f"(N, {size[0]}, {size[1]})", 3)
    if stack.shape[1:] != size:
        raise InputError(f"faces must be aligned, and {size} each, not {stack.shape[1:]}")
    inside = np.ones(size, bool)
    return [
        Sample(digest([stack.dtype], face.tobytes()), "", f"face {number}", face, inside)
        for number, face in enumerate(stack)
    ]


def _numbers(value: ArrayLike, name: str, shape: str, *dimensions: int) -> np.ndarray:
    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError(f"{name} must be one array {shape}, but its parts differ") from None
    if array.ndim not in dimensions or not array.size:
        raise InputError(f"{name} must be an array {shape}, not {array.shape}")
    if array.dtype.kind not in "biuf" or not np.isfinite([array.min(), array.max()]).all():
        raise InputError(f"{name} must hold finite numbers")
    return array


def _pixels(value: ArrayLike, name: str, shape: str, *dimensions: int) -> np.ndarray:
    array = _numbers(value, name, shape, *dimensions)
    if array.shape[-1] != 2 or (array != array.round()).any():
        raise InputError(f"{name} must be an array {shape} of whole pixels (x, y)")
    return array.astype(np.int64)
