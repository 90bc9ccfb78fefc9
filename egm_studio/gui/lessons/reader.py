"""The glossary and the manual, read inside the window."""

import re
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QShortcut,
    QTextBlock,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QListWidget, QTextBrowser, QWidget

from egm_studio.bundled import MANUAL
from egm_studio.drawing import palette
from egm_studio.gui.widgets import theme
from egm_studio.gui.widgets.glossary import GLOSSARY

_FIRST_PAGES = ("start", "window", "learn", "match", "evaluate", "diagnosis", "teaching", "photos")
_COLOURS = {
    "genuine": "Genuine claims",
    "impostor": "Impostors",
    "training": "The training set",
    "evaluation": "The evaluation set",
    "test": "The test set",
    "right": "A right decision, or a change for the better",
    "wrong": "An error, a high cost, or a change for the worse",
    "warning": "A caution",
}


class Reader(QDialog):
    """`contents` lists the glossary and then the manual's pages. `search` keeps those that hit."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Glossary and manual")
        self._files = sorted(MANUAL.glob("*.md"), key=_place)
        self._texts = [_glossary(), *(file.read_text(encoding="utf-8") for file in self._files)]
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.addItems(["Glossary", *map(_title, self._texts[1:])])
        self.page = _Page(openLinks=False)
        em = self.fontInfo().pixelSize()
        grid = QGridLayout(self)
        for row, widget in enumerate((self.search, self.contents)):
            widget.setFixedWidth(17 * em)
            grid.addWidget(widget, row, 0)
        grid.addWidget(self.page, 0, 1, 2, 1)
        self.resize(min(76 * em, window.width()), min(52 * em, window.height()))
        self.contents.currentRowChanged.connect(self._turn)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.page.anchorClicked.connect(self._follow)
        QShortcut("Ctrl+F", self, self.search.setFocus)
        self.finished.connect(self.deleteLater)

    def open_at(self, row: int) -> None:
        self.show()
        self.contents.setCurrentRow(row)

    def _turn(self, row: int) -> None:
        (self.page.setMarkdown if row else self.page.setHtml)(self._texts[row])
        self.page.space_out()
        self._find_next()

    def _filter(self, wanted: str) -> None:
        hits = [wanted.casefold() in text.casefold() for text in self._texts]
        for row, hit in enumerate(hits):
            self.contents.setRowHidden(row, not hit)
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        if any(hits) and not hits[self.contents.currentRow()]:
            self.contents.setCurrentRow(hits.index(True))
        else:
            self._find_next()

    def _find_next(self) -> None:
        if not self.page.find(self.search.text()):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(self.search.text())

    def _follow(self, link: QUrl) -> None:
        names = [file.name for file in self._files]
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        elif link.path() in names:
            self.contents.setCurrentRow(1 + names.index(link.path()))
        if link.isRelative() and link.fragment():
            self.page.go_to_heading(link.fragment())


class _Page(QTextBrowser):
    def space_out(self) -> None:
        """Qt sets Markdown's headings tight against what comes before."""
        self.document().setDocumentMargin(16)
        for heading in self._headings():
            style = heading.blockFormat()
            style.setTopMargin(1.4 * self.fontInfo().pixelSize())
            style.setBottomMargin(0.5 * self.fontInfo().pixelSize())
            QTextCursor(heading).setBlockFormat(style)

    def go_to_heading(self, anchor: str) -> None:
        for heading in self._headings():
            if re.sub(r"[^\w -]", "", heading.text().lower()).replace(" ", "-") == anchor:
                top = self.document().documentLayout().blockBoundingRect(heading).top()
                self.verticalScrollBar().setValue(round(top))
                return

    def _headings(self) -> Iterator[QTextBlock]:
        blocks = map(self.document().findBlockByNumber, range(self.document().blockCount()))
        return (block for block in blocks if block.blockFormat().headingLevel())

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Pictures are made to fit the page."""
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return None
        picture, room = QImage(str(MANUAL / QUrl(name).path())), self.viewport().width() - 56
        smooth = Qt.TransformationMode.SmoothTransformation
        return picture.scaledToWidth(room, smooth) if picture.width() > room else picture


def _place(file: Path) -> tuple[int, str]:
    return [*_FIRST_PAGES, file.stem].index(file.stem), file.stem


def _title(page: str) -> str:
    heading = re.search(r"^# (.*)", page, re.MULTILINE)
    return heading[1].replace("`", "") if heading else ""


def _glossary() -> str:
    parts = ["<h1>Glossary</h1><p>Rest the mouse on a term anywhere to see its meaning.</p>"]
    for topic, terms in GLOSSARY.items():
        parts += [f"<h2>{topic}</h2>", *(f"<p>{term.html}</p>" for term in terms)]
    parts.append("<h2>Colours</h2><p>Each run has a colour of its own, which is none of these.</p>")
    for name, meaning in _COLOURS.items():
        colour = palette.colour(name, theme.is_dark())
        parts.append(f"<p><span style='color: {colour}'>██</span> {meaning}</p>")
    parts.append("<p>Nodes run from purple to yellow as their power rises.</p>")
    return "".join(parts)
