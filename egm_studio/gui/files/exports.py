"""File > Export, and copying a figure or a command."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING, cast

from PIL import Image
from PySide6.QtGui import QGuiApplication, QImage

from egm_studio.export.command import export_command, inspect_command
from egm_studio.export.figures import SizedFigure
from egm_studio.export.material import Material
from egm_studio.export.registry import EXPORTS, Drawer, Export, figure_files, files_of
from egm_studio.gui.files.export_dialogs import AnimationDialog, FigureDialog
from egm_studio.gui.files.export_writer import ExportWriter
from egm_studio.gui.files.on_screen import learn_material, match_material, shot_of, view_material
from egm_studio.gui.views.landing.view import LandingView, comparison_of
from egm_studio.gui.views.playing.graph_view import GraphView
from egm_studio.gui.views.view import View
from egm_studio.jobs import report
from egm_studio.study.command import Command, nodes_command, sweep_command
from egm_studio.study.exports.files import safe_file_name

if TYPE_CHECKING:
    from egm_studio.gui.shell.window import MainWindow

_FORMATS = ("png", "svg", "pdf")
_UNTESTED = "There are no test results in it until you choose “Show test results” in Evaluate"


class Exports:
    """An export is of the study as it was when its menu entry was chosen."""

    def __init__(self, window: MainWindow) -> None:
        self._window, self._state = window, window.state
        self._writer = ExportWriter(window, window.state)
        menus = window.menus
        menu, add = menus["File/Export"], partial(menus.add, "File/Export")
        tip = "On white, for a column, a page or a slide: PNG, SVG or PDF"
        add("This view's figure…", lambda: self._figure(self._front), "Ctrl+E", "export", tip)
        add("The node panel's figure…", lambda: self._figure(self._node), tip=tip)
        menu.addSeparator()
        for export in EXPORTS.values():
            if export.menu:
                write = partial(self._with_material, partial(self._export, export))
                where = "File/Export/Animation" if export.played_in else "File/Export"
                menus.add(where, f"{export.menu}…", write, tip=export.about)
        menus["Edit"].addSeparator()
        copy = partial(menus.add, "Edit")
        copy(
            "Copy this view's figure",
            lambda: self._copy(self._front),
            "Ctrl+Shift+C",
            "content-copy",
        )
        copy("Copy the node panel's figure", lambda: self._copy(self._node))
        command = partial(self._with_material, self._command)
        copy("Copy the command for this view", command, icon="console")

    @property
    def _front(self) -> View:
        return self._window.views[self._state.selection.view]

    @property
    def _node(self) -> View:
        return cast(View, self._window.parts["node"])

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

    def _with_material(self, export: Callable[[Material], None]) -> None:
        study, person = self._state.shown, self._state.selection.person
        if study and person and self._state.is_ready:
            export(Material(study, person, saved_as=self._window.documents.path, formats=_FORMATS))
        else:
            self._state.notify(f"There is nothing to export. {self._obstacle()}", until="edit")

    def _shot(self, view: View) -> SizedFigure | None:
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

    def _export(self, export: Export, material: Material) -> None:
        owner, notes = material.study.data.name, []
        if export.shows == "graphs":
            as_shown = match_material if export.played_in == "Match" else learn_material
            owner, material = material.person, as_shown(self._window, material)
        elif export.shows != "splits" and not material.may_test:
            notes.append(_UNTESTED)
        if export.name == "report" and not self._is_saved:
            notes.append(export_command(material, export.name, export.shows).note)
        title, files = f"Export: {export.menu}", files_of(material, [export.name])

        def write(sized: Material) -> None:
            self._writer.export(title, safe_file_name(owner), sized, files, *filter(None, notes))

        if export.played_in:
            self._ask_pace(title, export.played_in, material, write)
        elif figure := EXPORTS[(export.parts or [export.name])[0]].figure:
            self._ask_size(title, figure, material, write)
        else:
            write(material)

    def _ask_pace(
        self, title: str, view: str, material: Material, write: Callable[[Material], None]
    ) -> None:
        dialog = AnimationDialog(
            self._window, title, cast(GraphView, self._window.views[view]).player.pace
        )

        def accept() -> None:
            write(
                replace(material, pace=dialog.pace.currentData(), slide=dialog.slide.currentData())
            )

        dialog.accepted.connect(accept)
        dialog.open()

    def _ask_size(
        self, title: str, figure: Drawer, material: Material, write: Callable[[Material], None]
    ) -> None:
        dialog = FigureDialog(self._window, self._state, figure, material)
        dialog.setWindowTitle(title)
        dialog.accepted.connect(lambda: write(replace(material, size=dialog.chosen)))
        dialog.open()

    def _figure(self, view: View) -> None:
        title = f"Export the {view.name} figure"

        def write(shot: SizedFigure, material: Material) -> None:
            owner = safe_file_name(material.person) if "person" in view.follows else ""
            files = figure_files(view.name.lower().replace(" ", "-"), lambda _: shot, _FORMATS)
            self._writer.export(title, owner, material, files)

        if shot := self._shot(view):
            ask = partial(self._ask_size, title, lambda _: shot, write=partial(write, shot))
            self._with_material(ask)

    def _copy(self, view: View) -> None:
        def draw(shot: SizedFigure) -> tuple[bytes, int, int]:
            report("Copying the figure")
            image = Image.open(BytesIO(shot.to_bytes("png"))).convert("RGBX")
            return image.tobytes(), *image.size

        def copy(pixels: tuple[bytes, int, int]) -> None:
            image = QImage(*pixels, QImage.Format.Format_RGBX8888)
            QGuiApplication.clipboard().setImage(image.copy())
            self._state.notify(f"Copied the {view.name} figure.")

        if shot := self._shot(view):
            self._writer.run(partial(draw, shot), copy)

    def _command(self, material: Material) -> None:
        material, what = view_material(self._window, material)
        is_saved = self._is_saved

        def copy(command: Command) -> None:
            QGuiApplication.clipboard().setText(command.text)
            note = "" if command.needs_saving and is_saved else command.note
            self._state.notify(f"Copied: {command.text}\n{note}".strip())

        study, make = material.study, partial(inspect_command, material)
        if isinstance(view := self._front, LandingView):
            by, against = comparison_of(study, view.compare.currentData())
            make = partial(nodes_command, study, by, against, material.saved_as)
        elif what == "sweep":
            make = partial(sweep_command, study, study.sweeps[-1], material.saved_as)
        elif what:
            make = partial(export_command, material, what, EXPORTS[what].shows)
        self._writer.run(make, copy)
