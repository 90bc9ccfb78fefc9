"""The shortcut sheet, made from the menus so that it cannot fall behind them."""

from html import escape

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QWidget

from egm_studio.gui.shell.menus import Menus
from egm_studio.gui.widgets.layouts import vbox

_COLUMNS = 3


class ShortcutSheet(QDialog):
    def __init__(self, window: QWidget, menus: Menus) -> None:
        super().__init__(window)
        self.setWindowTitle("Keyboard shortcuts")
        self.page = QTextBrowser()
        self.page.document().setDocumentMargin(12)
        self.page.setHtml(_sheet(_rows_by_menu(menus)))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self.deleteLater)
        vbox(self.page, buttons, on=self)
        em = self.fontInfo().pixelSize()
        self.resize(min(80 * em, window.width()), min(48 * em, window.height()))


def _rows_by_menu(menus: Menus) -> dict[str, list[str]]:
    rows: dict[str, list[str]] = {}
    for menu, action in menus.actions():
        native = (
            one.toString(QKeySequence.SequenceFormat.NativeText) for one in action.shortcuts()
        )
        if keys := "<br>".join(map(escape, filter(None, native))):
            top, _, submenu = menu.partition("/")
            text = escape(f"{submenu}: {action.iconText()}" if submenu else action.iconText())
            rows.setdefault(top, []).append(f"<tr><td><b>{keys}</b>&nbsp;</td><td>{text}</td></tr>")
    return rows


def _sheet(rows: dict[str, list[str]]) -> str:
    """Each menu goes whole into the column that is shortest so far."""
    columns: list[list[str]] = [[] for _ in range(_COLUMNS)]
    for menu, own in rows.items():
        min(columns, key=len).extend([f"<h3>{menu}</h3><table cellpadding=1>", *own, "</table>"])
    cells = "".join(f"<td>{''.join(column)}</td>" for column in columns)
    return f"<table width='100%'><tr>{cells}</tr></table>"
