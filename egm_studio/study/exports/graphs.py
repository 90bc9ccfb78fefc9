"""Learned graphs as CSV."""

from collections.abc import Callable, Iterator, Sequence

from egm_studio.datasets.tables import csv_text
from egm_studio.errors import check_kind
from egm_studio.study.learned import Learned

NODE_COLUMNS = (
    "person", "image", "node", "x", "y", "face_x", "face_y", "power", "held_out_power", "pinned",
)  # fmt: skip
_ITERATION_COLUMNS = (
    "person", "iteration", "nodes", "expanded", "added", "erased", "energy", "held_out_energy",
    "optimum_energy",
)  # fmt: skip


def nodes_csv(*graphs: Learned) -> str:
    """The nodes of some graphs as CSV, with a row for each.

    Parameters
    ----------
    *graphs : Learned
        As `Study.learn` gives them.

    Returns
    -------
    str
        A node is at (`x`, `y`) in `image`, and at (`face_x`, `face_y`) on the aligned face.

    Examples
    --------
    >>> graph = egm.open_study().learn("s1")
    >>> egm.nodes_csv(graph).splitlines()[0]
    'person,image,node,x,y,face_x,face_y,power,held_out_power,pinned'
    """
    return _csv(NODE_COLUMNS, node_rows, graphs)


def iterations_csv(*graphs: Learned) -> str:
    """How some graphs were learned, as CSV with a row for each iteration.

    Parameters
    ----------
    *graphs : Learned
        As `Study.learn` gives them.

    Returns
    -------
    str
        How many nodes each iteration changed, and E_g after it. The rectangle's row comes first.

    Examples
    --------
    >>> graph = egm.open_study().learn("s1")
    >>> egm.iterations_csv(graph).splitlines()[1].startswith('"s1",0,')
    True
    """
    return _csv(_ITERATION_COLUMNS, _iteration_rows, graphs)


def _csv(
    columns: Sequence[str], rows: Callable[[Learned], Iterator[list]], graphs: Sequence[Learned]
) -> str:
    """Graphs of an edited run say so in a last column."""
    for graph in graphs:
        check_kind("A graph", graph, Learned, "study.learn(person)")
    if not any(graph.edits for graph in graphs):
        return csv_text(columns, (row for graph in graphs for row in rows(graph)))
    return csv_text([*columns, "edits"], ([*row, one.edits] for one in graphs for row in rows(one)))


def node_rows(learned: Learned) -> Iterator[list]:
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
