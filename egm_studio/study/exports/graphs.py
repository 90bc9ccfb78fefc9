"""Learned graphs as CSV."""

from collections.abc import Iterator
from itertools import chain

from egm_studio.study.exports.csv_text import csv_text
from egm_studio.study.learned import Learned

_NODE_COLUMNS = (
    "person", "image", "node", "x", "y", "face_x", "face_y", "power", "held_out_power", "pinned",
)  # fmt: skip
_ITERATION_COLUMNS = (
    "person", "iteration", "nodes", "expanded", "added", "erased", "energy", "held_out_energy",
    "optimum_energy",
)  # fmt: skip


def nodes_csv(*graphs: Learned) -> str:
    """A row a node, at (`x`, `y`) in `image` and at (`face_x`, `face_y`) on the aligned face."""
    return csv_text(_NODE_COLUMNS, chain.from_iterable(map(_node_rows, graphs)))


def iterations_csv(*graphs: Learned) -> str:
    """A row an iteration, the rectangle's first: how many nodes it changed, and E_g after it."""
    return csv_text(_ITERATION_COLUMNS, chain.from_iterable(map(_iteration_rows, graphs)))


def _node_rows(learned: Learned) -> Iterator[list]:
    held_out = learned.held_out_power
    places = zip(learned.graphs[-1], learned.nodes_in_photo.tolist(), strict=True)
    for number, (site, in_photo) in enumerate(places, 1):
        yield [
            learned.person, learned.image, number, *in_photo, *learned.sites[site].tolist(),
            float(learned.power[site]), None if held_out is None else float(held_out[site]),
            int(learned.pinned[site]),
        ]  # fmt: skip


def _iteration_rows(learned: Learned) -> Iterator[list]:
    held_out = iter(learned.held_out_energy)
    expanded = added = 0
    for step in learned.steps:
        expanded, added = expanded + len(step.expanded), added + len(step.added)
        if step.kind != "expand":
            yield [
                learned.person, step.iteration, len(step.nodes), expanded, added, len(step.erased),
                step.energy, next(held_out, None), learned.optimum_energy,
            ]  # fmt: skip
            expanded = added = 0
