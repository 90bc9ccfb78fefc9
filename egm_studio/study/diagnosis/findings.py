"""What a diagnosis finds of one person, as values that say it in words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from egm_studio.faces.face import Face
from egm_studio.markup import tag
from egm_studio.notebook import Cells, Tabled, picture, table_html
from egm_studio.study.diagnosis.stresses import UNALTERED, Stress
from egm_studio.study.diagnosis.swaps import SWAPPED


class Tally(NamedTuple):
    """So many photos were `accepted`, `of` so many."""

    accepted: int
    of: int

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        return cls(*map(sum, zip(*tallies, strict=True)))

    @property
    def share(self) -> float:
        return self.accepted / self.of

    @property
    def fails(self) -> bool:
        """Whether most are rejected."""
        return self.share < 0.5

    def __repr__(self) -> str:
        return f"{self.accepted} of {self.of}"


@dataclass(frozen=True, repr=False)
class Cell:
    """A person's photos under one stress: how many the run accepts, and how many its `rectangle`.

    `reliance`, from 0 to 1, is the share of the person's margin over the impostors that is lost.
    `rectangle` is None where the run has no other graph than that, or none at all.
    """

    person: str
    stress: Stress
    accepted: Tally
    reliance: float
    rectangle: Tally | None

    @property
    def sentence(self) -> str:
        verb = "is" if 1 in self.accepted else "are"
        photos = "photo" if self.accepted.of == 1 else "photos"
        still = "" if self.stress is UNALTERED else "still "
        count = f"{self.accepted} {photos} of {self.person}"
        return f"{self.stress.condition}, {count} {verb} {still}accepted."

    def __repr__(self) -> str:
        return self.sentence


@dataclass(frozen=True, repr=False)
class Row(Tabled):
    """One person's row of the matrix: a cell for their `unaltered` photos, and for each stress."""

    person: str
    unaltered: Cell
    cells: Mapping[str, Cell]
    notes: tuple[str, ...] = ()

    @property
    def regions(self) -> dict[str, Cell]:
        return {name: self.cells[name] for name in SWAPPED}

    @property
    def fragility(self) -> float:
        """From 0 to 1: mostly the weakest region's share of rejected photos and its reliance.

        The other stresses count for a tenth, as a graph that rests on a disguise withstands them.
        """
        worst = min(self.regions.values(), key=_weakness)
        others = fmean(c.accepted.share for c in self.cells.values() if not c.stress.region)
        return fmean([1 - worst.accepted.share, worst.reliance, 1 - others], weights=[4.5, 4.5, 1])

    @property
    def weakest(self) -> Cell | None:
        """What rejects most of the person's photos, if anything does.

        A region comes before the other stresses, as it tells of this graph and not of the method.
        """
        if self.unaltered.accepted.fails:
            return self.unaltered
        failing = [cell for cell in self.cells.values() if cell.accepted.fails]
        return min(failing, key=lambda c: (not c.stress.region, _weakness(c)), default=None)

    @property
    def cause(self) -> str:
        """`weakest` in a few words, or "" if there is none."""
        if (cell := self.weakest) is None:
            return ""
        if cell is self.unaltered:
            return "rejected unaltered"
        if cell.stress.region:
            return f"rests on {cell.stress.called}"
        name = cell.stress.name
        return f"fails in {name}" if "light" in name else f"fails with {cell.stress.title}"

    def __repr__(self) -> str:
        cell = self.weakest
        return cell.sentence if cell else f"No stress rejects most photos of {self.person}."

    def _cells(self) -> Cells:
        cells = self.unaltered, *self.cells.values()
        found = {"Person": self.person, "Fragility": f"{self.fragility:.2f}", "Cause": self.cause}
        return found | {cell.stress.called.capitalize(): cell.accepted for cell in cells}

    def _repr_html_(self) -> str:
        rows = (
            {"Stress": cell.stress.called, "Accepted": cell.accepted, "Rectangle": cell.rectangle}
            | {"Reliance": f"{cell.reliance:.2f}"}
            for cell in (self.unaltered, *self.cells.values())
        )
        return table_html(rows, repr(self), *self.notes)


def _weakness(cell: Cell) -> tuple[float, float]:
    return cell.accepted.share, -cell.reliance


@dataclass(frozen=True, eq=False, repr=False)
class Altered:
    """A photo's `face` with altered pixels, which `Study.verify` takes as it takes any other."""

    face: Face
    score: float
    accepted: bool

    def __repr__(self) -> str:
        return f"<Altered {self.face.photo.path}: {'accepted' if self.accepted else 'rejected'}>"


@dataclass(frozen=True, eq=False, repr=False)
class Trial:
    """The photos behind a `cell`: the person's `own` and, for a region, `strangers` given theirs.

    `strangers_before` counts the same strangers as they are.
    """

    cell: Cell
    threshold: float
    own: tuple[Altered, ...]
    strangers: tuple[Altered, ...] = ()
    strangers_before: Tally | None = None

    @property
    def strangers_accepted(self) -> Tally | None:
        accepted = sum(one.accepted for one in self.strangers)
        return Tally(accepted, len(self.strangers)) if self.strangers else None

    @property
    def sentence(self) -> str:
        if (after := self.strangers_accepted) is None:
            return self.cell.sentence
        strangers = "stranger" if after.of == 1 else "strangers"
        verb = "is" if 1 in after else "are"
        before = self.strangers_before
        anyway = f" ({before.accepted} without)" if before and before.accepted else ""
        given = f"With {self.cell.person}'s {self.cell.stress.called}"
        return f"{self.cell.sentence} {given}, {after} {strangers} {verb}{anyway}."

    def __repr__(self) -> str:
        return self.sentence

    def _repr_html_(self) -> str:
        def faces(photos: Iterable[Altered], accepted: bool) -> object:
            pictures = [picture(one.face.pixels, 84) for one in photos if one.accepted == accepted]
            return tag("span", *pictures) if pictures else None

        rows = (
            {"Photos of": who, "Accepted": faces(photos, True), "Rejected": faces(photos, False)}
            for who, photos in ((self.cell.person, self.own), ("strangers", self.strangers))
            if photos
        )
        return table_html(rows, self.sentence)
