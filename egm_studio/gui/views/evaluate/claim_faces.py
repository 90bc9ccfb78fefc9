"""Claims as a grid of pairs of faces that keeps up with a dragged threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, QSize, Qt, QTimer, Signal

from egm_studio.evaluation.scores import Claim, Scores
from egm_studio.gui.widgets.thumbnails import ASPECT, FaceList, Thumbnail, face_em
from egm_studio.study.study import Study

MOST_FACES = 500  # Qt lays out every row of a list, even those out of sight.
_PAIR_EMS = 6.4  # The least width of a pair.
_GAP = 6
_REST_MS = 80


def pair(study: Study, probe: str, person: str, client: str | None) -> Thumbnail:
    """A photo of `person`, beside a training photo of the `client` that it was taken for."""
    own, beside = person == client, None
    if client and (photos := study.split.training(client) or study.people.get(client)):
        beside = replace(Thumbnail.of(study, photos[0].path), colour="genuine")
    return replace(
        Thumbnail.of(study, probe),
        caption=f"{person} as {client}" if client and not own else person,
        colour="genuine" if own else "impostor",
        beside=beside,
    )


@dataclass(frozen=True, eq=False)
class _Probes(Sequence[Thumbnail]):
    """Claims as the probe beside the client, each made only when it is looked at."""

    study: Study
    scores: Scores
    claims: np.ndarray

    def __len__(self) -> int:
        return len(self.claims)

    def __getitem__(self, row: Any) -> Any:
        claim = self.claim(row)
        return pair(self.study, claim.probe, claim.person, claim.client)

    def claim(self, row: int) -> Claim:
        return self.scores[self.claims[row]]

    def begins_like(self, other: object, rows: int | None) -> bool:
        return (
            isinstance(other, _Probes)
            and (self.study, self.scores) == (other.study, other.scores)
            and np.array_equal(self.claims[:rows], other.claims[:rows])
        )


class PairList(FaceList):
    """Pairs of faces, which grow to fill their rows."""

    def __init__(self) -> None:
        super().__init__(4.5, wrapping=True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def cell_size(self) -> QSize:
        room = max(self.viewport().width() - 4, 40)
        width = room // max(1, room // round(_PAIR_EMS * face_em(self)))
        face = round((width - _GAP) / 2 / ASPECT)
        return QSize(width, face + self.fontMetrics().height() + _GAP)

    def sizeHint(self) -> QSize:
        """The cells follow the list's size, so it must not follow theirs."""
        return super().cell_size()

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class ClaimFaces(PairList):
    """`picked` gives the `Claim` that was clicked or entered."""

    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._wanted: Sequence[Thumbnail] = ()
        self._later = QTimer(self, singleShot=True, interval=_REST_MS)
        self._later.timeout.connect(lambda: self.show_thumbnails(self._wanted))
        self.clicked.connect(self._pick)
        self.activated.connect(self._pick)

    def show_claims(self, study: Study, scores: Scores, claims: np.ndarray) -> None:
        """A change that is out of sight waits until the threshold rests."""
        self._wanted = wanted = _Probes(study, scores, claims)
        self._later.stop()
        if wanted.begins_like(self.thumbnails, None):
            return
        cell, room = self.cell_size(), self.viewport().size()
        lines = (self.verticalOffset() + room.height()) // cell.height() + 1
        if wanted.begins_like(self.thumbnails, lines * max(1, room.width() // cell.width())):
            self._later.start()
        else:
            self.show_thumbnails(wanted)

    def _pick(self, index: QModelIndex) -> None:
        assert isinstance(self.thumbnails, _Probes)
        self.picked.emit(self.thumbnails.claim(index.row()))
