"""The decision on a claim, in words."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from egm_studio.analysis.explanation import Explanation, Judgement
from egm_studio.figures.claim import cautions, headline, reasons
from egm_studio.gui.widgets.icons import icon
from egm_studio.gui.widgets.plain_text import Notes, plain_label
from egm_studio.gui.widgets.readout import Readout


class VerdictBar(QWidget):
    """Its height does not depend on the reasons, so the faces hold still when those arrive."""

    def __init__(self) -> None:
        super().__init__()
        self._mark = QLabel()
        self._icon = icon("help-circle-outline", "muted")
        self.headline = plain_label(role="title")
        self.reasons = Readout(lines=2)
        self._why = self._narration = ""
        self.cautions = Notes()
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 4, 10, 0)
        grid.setVerticalSpacing(0)
        grid.addWidget(self._mark, 0, 0, 2, 1)
        grid.setColumnStretch(1, 1)
        self.headline.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for row, label in enumerate((self.headline, self.reasons, self.cautions)):
            grid.addWidget(label, row, 1)
        self.clear()

    def show_claim(self, claim: Explanation, verdict: Judgement | None, ringed: bool) -> None:
        """`ringed` tells whether the nodes that weigh most are drawn."""
        self._icon = icon("help-circle-outline", "muted")
        if verdict and verdict.decision.supported and not claim.is_reference:
            if claim.is_genuine is None:
                name = "account-check" if verdict.decision.accepted else "account-off"
                self._icon = icon(name, "text")
            elif claim.is_genuine == verdict.decision.accepted:
                self._icon = icon("check-circle", "right")
            else:
                self._icon = icon("close-circle", "wrong")
        why = reasons(claim, verdict, ringed)
        self._say(headline(claim, verdict), why, cautions(claim, verdict))

    def fail(self, message: str) -> None:
        self._why = f"There is no threshold: {message}"
        self.narrate(self._narration)

    def narrate(self, words: str) -> None:
        """What the player shows, in place of the reasons unless it is ""."""
        self._narration = words
        self.reasons.setText(words or self._why)

    def clear(self) -> None:
        self._narration = ""
        self._say("", "", [])

    def changeEvent(self, event: QEvent) -> None:
        self._restyle()

    def _say(self, title: str, why: str, notes: list[str]) -> None:
        self.headline.setText(title)
        self._why = why
        self.narrate(self._narration)
        self.cautions.show_notes(notes)
        self._mark.setVisible(bool(title))
        self.setEnabled(True)
        self._restyle()

    def _restyle(self) -> None:
        lines = 2 * self.fontMetrics().lineSpacing()
        self._mark.setPixmap(self._icon.pixmap(lines))
