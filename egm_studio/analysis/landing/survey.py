"""Where a run's nodes land over all its splits, and the questions that can be asked of that."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from egm_studio.analysis.landing.difference import LandingDifference
from egm_studio.analysis.landing.graphs import MIXED, Graph, Graphs, columns_of, graphs_of
from egm_studio.analysis.landing.recurrence import Recurrence
from egm_studio.datasets.naming import natural_key
from egm_studio.datasets.tables import csv_text
from egm_studio.errors import InputError, check_kind
from egm_studio.evaluation.protocols.people import column_named, column_values, value_named
from egm_studio.faces.records import Photo
from egm_studio.notebook import table_html
from egm_studio.study.choices.plan import Method
from egm_studio.study.choices.runs import Run
from egm_studio.study.exports.graphs import NODE_COLUMNS, node_rows
from egm_studio.study.regions import REGIONS, region_of
from egm_studio.study.study import Study
from egm_studio.wording import counted

_ABSENT = {"no", "n", "false", "0", "none", "off", "without"}


@dataclass(frozen=True, eq=False, repr=False)
class Landing(Graphs):
    """What `where_nodes_land` found. Means and their 95% intervals are over people.

    Attributes
    ----------
    sites : (S, 2) array
        The lattice, in pixels of the 92x112 face.
    density, density_bounds : (S,) and (2, S) arrays
        The chance that a person's graph has a node on each site, and its interval.
    shares : dict of str to Interval
        The share of nodes on the hair, forehead, eyes, nose, cheeks, mouth and background.
    even_shares : dict of str to float
        What those would be if nodes were spread evenly over the sites that they may take.
    recurrence
        How far a person's nodes recur across splits, with its `own`, `chance` and `excess`
        intervals. None unless there are several splits.

    Examples
    --------
    >>> landing = egm.where_nodes_land(egm.open_study())
    >>> round(sum(share.estimate for share in landing.shares.values()), 6)
    1.0
    >>> landing.to_csv().splitlines()[0].endswith("split,region,glasses")
    True
    """

    photos: tuple[Photo, ...]
    splits: int
    seed: int

    @cached_property
    def recurrence(self) -> Recurrence | None:
        """How far a person's nodes recur across splits, if there are several."""
        return Recurrence.of(self)

    def by(self, column: str) -> LandingDifference:
        """Compare the graphs that trained on one value of a column with those that did not.

        Parameters
        ----------
        column : str
            A name, or "name=value". The default value is the commonest or, of two, the one that
            says yes or sorts last.

        Returns
        -------
        LandingDifference
        """
        name, _, typed = str(column).partition("=")
        key = column_named(self.photos, name)
        if typed:
            value = value_named(column_values(self.photos, key), key, typed)
        else:
            value = next(iter(self.values_of(key)), "")
        first = tuple(graph for graph in self.graphs if graph.value(key) == value)
        second = tuple(graph for graph in self.graphs if not graph.values(key) & {value, ""})
        if not (value and first and second):
            found = Counter(graph.value(key) or "(none)" for graph in self.graphs)
            listed = ", ".join(f"{count} {value}" for value, count in found.most_common(5))
            raise InputError(
                f"Comparing by {key} needs graphs whose training photos all have one value, and "
                f"graphs without it. This split's graphs are {listed}."
            )
        rest = set().union(*(graph.values(key) for graph in second))
        other = f"{key} = {min(rest)}" if len(rest) == 1 else f"{key} ≠ {value}"
        left_out = len(self.graphs) - len(first) - len(second)
        sides = Graphs(f"{key} = {value}", self.run, first), Graphs(other, self.run, second)
        return LandingDifference(*sides, column=key, left_out=left_out, seed=self.seed)

    def against(self, other: "Landing") -> LandingDifference:
        """Compare with another run's nodes, person by person.

        Parameters
        ----------
        other : Landing

        Returns
        -------
        LandingDifference
        """
        if not isinstance(other, Landing):
            raise InputError("Compare with what where_nodes_land gives for another run")
        if other.label == self.label:
            other = replace(other, label=f"the other {other.label}")
        return LandingDifference(self, other, seed=self.seed)

    def values_of(self, key: str) -> list[str]:
        """The values of a column that whole graphs trained on, the default of `by` first."""
        counts = Counter(graph.value(key) for graph in self.graphs)
        values = sorted(counts.keys() - {"", MIXED}, key=natural_key)
        if len(values) == 2:
            return values if values[1] in _ABSENT else values[::-1]
        return sorted(values, key=lambda value: -counts[value])

    @property
    def sentence(self) -> str:
        """The region that draws the most nodes for its size, with the counts."""
        region = max(REGIONS, key=lambda name: self.shares[name].estimate - self.even_shares[name])
        share = self.shares[region]
        within = f" (95% interval {100 * share.low:.0f} to {100 * share.high:.0f})"
        return (
            f"{self.label}: {share.estimate:.0%}{within if share.is_known else ''} of the nodes "
            f"land on the {region}, where an even spread would put {self.even_shares[region]:.0%} "
            f"({self.count}, {counted(self.splits, 'split')})."
        )

    def to_csv(self) -> str:
        """The node table: that of `nodes_csv` with the split, the region and the photos' columns.

        A column reads "(mixed)" where a graph's training photos differ in it.

        Returns
        -------
        str
        """
        own, keys = (*NODE_COLUMNS, "split", "region"), columns_of(self.graphs)

        def rows(graph: Graph) -> list[list]:
            values = [graph.value(key) for key in keys]
            places = zip(node_rows(graph.learned), region_of(graph.sites[graph.nodes]), strict=True)
            return [[*row, graph.split, REGIONS[region], *values] for row, region in places]

        header = *own, *(f"photo_{key}" if key in own else key for key in keys)
        return csv_text(header, (row for graph in self.graphs for row in rows(graph)))

    def to_json(self) -> dict[str, Any]:
        """Plain values, with shares as fractions."""
        low, high = self.density_bounds.tolist()
        return {
            "method": self.label,
            "sentence": self.sentence,
            "people": len(self.people),
            "graphs": len(self.graphs),
            "splits": self.splits,
            "regions": {
                region: share._asdict() | {"even": self.even_shares[region]}
                for region, share in self.shares.items()
            },
            "density": {
                "sites": self.sites.tolist(),
                "estimate": self.density.tolist(),
                "low": low,
                "high": high,
            },
            "recurrence": self.recurrence and self.recurrence.to_json(),
        }

    def __repr__(self) -> str:
        return self.sentence

    def _repr_html_(self) -> str:
        rows = (
            {"Region": name, "Nodes": share, "If spread evenly": f"{self.even_shares[name]:.2%}"}
            for name, share in self.shares.items()
        )
        return table_html(rows, self.sentence)


def where_nodes_land(study: Study, run: str | Method | Run | None = None) -> Landing:
    """Learn every client's graph in every split, and see where on the face the nodes lie.

    Parameters
    ----------
    study : Study
        Give it `repeats` for more splits.
    run : str, Method or Run, optional
        A run, its label, a preset or a method. By default the current run.

    Returns
    -------
    Landing
        Its `by` compares the values of a column, and its `against` another run.

    Examples
    --------
    >>> study = egm.open_study()
    >>> learned = egm.where_nodes_land(study)
    >>> learned.against(egm.where_nodes_land(study, "nmegm")).p < 0.05
    True
    """
    check_kind("study", study, Study, "open_study")
    chosen = study.run_for(run)
    if chosen.method is None or chosen.method.settings.model != "graph":
        raise InputError(f"{chosen.label} has no graphs, so it has no nodes to count.")
    study = study.seen_by(chosen)
    if not (graphs := tuple(graphs_of(study))):
        raise InputError("No training photo shows a face, so there are no graphs.")
    splits, photos = len(study.splitting.splits), study.data.catalogue.photos
    return Landing(
        chosen.label, chosen.number, graphs, photos=photos, splits=splits, seed=study.plan.seed
    )


def difference_of(
    landing: Landing, by: str | None, against: Landing | None
) -> LandingDifference | None:
    """The comparison that a view, a command or an export asks for, if any."""
    if by and against:
        raise InputError("Nodes are compared by a column or with another run: choose one of them")
    if against:
        return landing.against(against)
    return landing.by(by) if by else None
