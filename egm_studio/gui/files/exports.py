"""File > Export, and copying a figure or a command. matplotlib is imported on the worker only."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING

from PIL import Image
from PySide6.QtGui import QGuiApplication, QImage

from egm_studio.export.export_command import export_command, inspect_command
from egm_studio.export.subject import Subject
from egm_studio.gui.files.export_writer import ExportWriter
from egm_studio.gui.files.on_screen import Shot, learn_subject, shot_of, view_subject
from egm_studio.gui.views.view import View
from egm_studio.jobs import report
from egm_studio.study.command import Command
from egm_studio.study.exports.files import safe_file_name
from egm_studio.study.exports.graphs import iterations_csv, nodes_csv
from egm_studio.study.exports.tables import TABLE_FORMATS

if TYPE_CHECKING:
    from egm_studio.gui.shell.window import MainWindow

_FIGURES = "PNG image (*.png);;SVG drawing (*.svg);;PDF document (*.pdf)"
_CSV = "CSV table (*.csv)"
_TABLES = f"{_CSV};;Markdown (*.md);;LaTeX (*.tex)"
_UNTESTED = "There are no test results in it until you choose “Show test results” in Evaluate"


class Exports:
    """An export is of the study as it was when its menu entry was chosen."""

    def __init__(self, window: MainWindow) -> None:
        self._window, self._state = window, window.state
        self._writer = ExportWriter(window, window.state)
        menus = window.menus
        menu, add = menus["File/Export"], partial(menus.add, "File/Export")
        menu.setToolTipsVisible(True)
        tip = "As it looks on screen, on white: PNG, SVG or PDF"
        add("This view's figure…", lambda: self._figure(self._front), "Ctrl+E", "export", tip)
        add("The node panel's figure…", lambda: self._figure(self._node), tip=tip)
        entries: list[tuple[str, Callable[[Subject], None], str] | None] = [
            ("The paper's Figures 6, 8, 9 and 11…", self._paper, "Of your data, in each format"),
            ("The timeline as a GIF…", self._animation, "As the Learn view shows it, for slides"),
            None,
            ("This person's nodes…", self._nodes, "CSV, with a row for each node"),
            ("This person's iterations…", self._iterations, "CSV, with a row for each iteration"),
            ("Everyone's nodes and iterations…", self._everyone, "Two CSV files"),
            ("Table I…", self._table, "CSV, Markdown or LaTeX"),
            ("Scores…", self._scores, "Each method's claims, in Bob's format"),
            None,
            ("HTML report…", self._report, "Figures, tables, settings and versions in one file"),
        ]
        for entry in entries:
            if entry:
                add(entry[0], partial(self._with_subject, entry[1]), tip=entry[2])
            else:
                menu.addSeparator()
        menus["Edit"].addSeparator()
        copy = partial(menus.add, "Edit")
        copy(
            "Copy this view's figure",
            lambda: self._copy(self._front),
            "Ctrl+Shift+C",
            "content-copy",
        )
        copy("Copy the node panel's figure", lambda: self._copy(self._node))
        copy(
            "Copy the command for this view",
            partial(self._with_subject, self._command),
            "",
            "console",
        )

    @property
    def _front(self) -> View:
        return self._window.views[self._state.selection.view]

    @property
    def _node(self) -> View:
        view = self._window.parts["node"]
        assert isinstance(view, View)
        return view

    @property
    def _is_saved(self) -> bool:
        return self._window.documents.path is not None and self._state.history.isClean()

    def _obstacle(self) -> str:
        state = self._state
        if state.is_ready:
            return ""
        if state.problem or not state.runner.is_busy():
            return state.problem or "What is dimmed is outdated: Recompute (F5) first."
        return "The study is still being computed."

    def _with_subject(self, export: Callable[[Subject], None]) -> None:
        study, person = self._state.shown, self._state.selection.person
        if study and person and self._state.is_ready:
            export(Subject(study, person, saved_as=self._window.documents.path))
        else:
            self._state.notify(f"There is nothing to export. {self._obstacle()}", until="edit")

    def _shot(self, view: View) -> Shot | None:
        if self._state.is_ready and (shot := shot_of(view)):
            return shot
        if view is self._node and (self._state.selection.node is None or not view.isVisible()):
            why = "Click a node of a graph first, so that the Node panel shows it."
        elif view.is_busy:
            why = f"The {view.name} view is still computing."
        else:
            why = f"The {view.name} view shows no figure that is up to date."
        self._state.notify(f"There is nothing to export. {self._obstacle() or why}", until="edit")
        return None

    def _figure(self, view: View) -> None:
        if shot := self._shot(view):
            person = self._state.selection.person
            name = f"{person} {view.name}" if "person" in view.follows else view.name
            suggested = f"{safe_file_name(name.lower().replace(' ', '-'))}.png"
            title = f"Export the {view.name} figure"
            self._writer.to_file(title, _FIGURES, suggested, lambda end: shot.to_bytes(end[1:]))

    def _copy(self, view: View) -> None:
        def draw(shot: Shot) -> tuple[bytes, int, int]:
            report("Copying the figure")
            image = Image.open(BytesIO(shot.to_bytes("png"))).convert("RGBX")
            return image.tobytes(), *image.size

        def copy(pixels: tuple[bytes, int, int]) -> None:
            image = QImage(*pixels, QImage.Format.Format_RGBX8888)
            QGuiApplication.clipboard().setImage(image.copy())
            self._state.notify(f"Copied the {view.name} figure.")

        if shot := self._shot(view):
            self._writer.run(partial(draw, shot), copy)

    def _command(self, subject: Subject) -> None:
        subject, what = view_subject(self._window, subject)
        is_saved = self._is_saved

        def copy(command: Command) -> None:
            QGuiApplication.clipboard().setText(command.text)
            note = "" if command.needs_saving and is_saved else command.note
            self._state.notify(f"Copied: {command.text}\n{note}".strip())

        if what:
            self._writer.run(partial(export_command, subject, what), copy)
        else:
            self._writer.run(partial(inspect_command, subject), copy)

    def _paper(self, subject: Subject) -> None:
        title = "Export the paper's figures"
        self._writer.to_folder(title, _saying_if_untested(subject), "paper", "png", "svg", "pdf")

    def _animation(self, subject: Subject) -> None:
        shown = learn_subject(self._window, subject)

        def animate(_: str) -> bytes:
            from egm_studio.export.animation import timeline_gif

            return timeline_gif(shown.scenes)

        name = _file_name(subject.person, "timeline.gif")
        self._writer.to_file("Export the timeline", "Animated GIF (*.gif)", name, animate)

    def _nodes(self, subject: Subject) -> None:
        name = _file_name(subject.person, "nodes.csv")
        self._writer.to_file("Export the nodes", _CSV, name, lambda _: nodes_csv(subject.learned))

    def _iterations(self, subject: Subject) -> None:
        title, name = "Export the iterations", _file_name(subject.person, "iterations.csv")
        self._writer.to_file(title, _CSV, name, lambda _: iterations_csv(subject.learned))

    def _everyone(self, subject: Subject) -> None:
        self._writer.to_folder("Export everyone's graphs", subject, "all-graphs")

    def _table(self, subject: Subject) -> None:
        def write(suffix: str) -> str:
            return TABLE_FORMATS[suffix](subject.table())

        subject = _saying_if_untested(subject)
        self._writer.to_file("Export Table I", _TABLES, "table.csv", write, subject.left_out.copy)

    def _scores(self, subject: Subject) -> None:
        self._writer.to_folder("Export the scores", _saying_if_untested(subject), "scores")

    def _report(self, subject: Subject) -> None:
        notes, is_saved = list[str](), self._is_saved

        def write(_: str) -> str:
            from egm_studio.export.report import report_html

            if export_command(subject, "report").needs_saving and not is_saved:
                notes.append("Save the study too: the report's command needs its file")
            return report_html(subject)

        name = _file_name(subject.study.data.name, "report.html")
        self._writer.to_file("Export the report", "Web page (*.html)", name, write, notes.copy)


def add_exports(window: MainWindow) -> Exports:
    return Exports(window)


def _saying_if_untested(subject: Subject) -> Subject:
    return subject if subject.may_test else replace(subject, left_out=[_UNTESTED])


def _file_name(owner: str, ending: str) -> str:
    return f"{safe_file_name(owner)}-{ending}"
