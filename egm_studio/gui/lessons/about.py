"""Help > About."""

from importlib.metadata import version

from PySide6.QtWidgets import QMessageBox, QWidget

from egm_studio.gui.widgets.plain_text import message_box

_TEXT = """\
A workbench for looking inside elastic graph matching. It is a tool for study, and not for access \
control or any other decision about a person.

The method, and the numbers of the equations, are those of "Learning Discriminant Person-Specific \
Facial Models using Expandable Graphs" by Stefanos Zafeiriou, Anastasios Tefas and Ioannis Pitas. \
The mdla presets follow a second paper, which combines the morphological dynamic link architecture \
(MDLA) with linear projections.

The sample is the ORL Database of Faces, by the Olivetti Research Laboratory (AT&T Laboratories \
Cambridge): F. Samaria and A. Harter, "Parameterisation of a stochastic model for human face \
identification", 1994."""


def show_about(window: QWidget) -> None:
    box = message_box(window, f"EGM Studio {version('egm-studio')}", icon=QMessageBox.Icon.NoIcon)
    box.setIconPixmap(window.windowIcon().pixmap(64))
    box.setInformativeText(_TEXT)
    box.open()
