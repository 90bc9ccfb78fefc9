"""The decision on a claim, in words."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from egm_studio.analysis.explanation import Explanation, Verdict
from egm_studio.figures.claim import cautions, headline, reasons
from egm_studio.gui.widgets.icons import icon
from egm_studio.gui.widgets.plain_text import plain_label


class VerdictBar(QWidget):
    """Its height does not depend on the reasons, so the faces hold still when those arrive."""

    def __init__(self) -> None:
        super().__init__()
        self._mark = QLabel()
        self._icon = icon("help-circle-outline", "muted")
        self.headline = plain_label(role="title")
        self.reasons = plain_label(role="muted", wrap=True)
        self.reasons.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.cautions = plain_label(role="warning", wrap=True)
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 4, 10, 0)
        grid.setVerticalSpacing(0)
        grid.addWidget(self._mark, 0, 0, 2, 1)
        grid.setColumnStretch(1, 1)
        self.headline.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for row, label in enumerate((self.headline, self.reasons, self.cautions)):
            grid.addWidget(label, row, 1)
        self.clear()

    def show_claim(self, claim: Explanation, verdict: Verdict | None, ringed: bool) -> None:
        """`ringed` tells whether the nodes that weigh most are drawn."""
        self._icon = icon("help-circle-outline", "muted")
        if verdict and verdict.decision.supported and not claim.is_reference:
            accepted = verdict.decision.accepted
            if claim.is_genuine not in (None, accepted):
                self._icon = icon("alert", "warning")
            elif accepted:
                self._icon = icon("check-circle", "accepted")
            else:
                self._icon = icon("close-circle", "rejected")
        why = reasons(claim, verdict, ringed)
        self._say(headline(claim, verdict), why, cautions(claim, verdict))

    def fail(self, message: str) -> None:
        self.reasons.setText(f"There is no threshold: {message}")

    def clear(self) -> None:
        self._say("", "", [])

    def changeEvent(self, event: QEvent) -> None:
        self._restyle()

    def _say(self, title: str, why: str, notes: list[str]) -> None:
        self.headline.setText(title)
        self.reasons.setText(why)
        self.cautions.setText(" ".join(notes))
        self.cautions.setVisible(bool(notes))
        self._mark.setVisible(bool(title))
        self.setEnabled(True)
        self._restyle()

    def _restyle(self) -> None:
        lines = 2 * self.fontMetrics().lineSpacing()
        self.reasons.setMinimumHeight(lines)
        self._mark.setPixmap(self._icon.pixmap(lines))
