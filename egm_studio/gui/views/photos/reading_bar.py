"""How the set is read: who is who, and where the eyes come from."""

from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from egm_studio.gui.shell.state import State
from egm_studio.gui.views.photos.naming_dialog import ask_naming
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.editors import show_value, switch
from egm_studio.gui.widgets.layouts import hbox, vbox
from egm_studio.gui.widgets.plain_text import plain_label, tooltip_text
from egm_studio.study.data.data_set import CLASSROOM

_AS_IS = "The photos are aligned already: only resize them. This holds for every compared method."
_IGNORE = "Find the eyes automatically, even in photos that came with eye positions."


class ReadingBar(QWidget):
    """It follows the latest choices, so that one which was refused can be taken back here."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self._state: State = view.state
        self.description = plain_label(wrap=True)
        self.description.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.rename = QPushButton("Change names…")
        self.rename.setToolTip(
            "Choose what names the person: the folder, the file name or a pattern"
        )
        self.rename.clicked.connect(self._rename)
        self.as_is = switch(self._use_as_is, "Already aligned")
        self.as_is.setToolTip(tooltip_text(_AS_IS))
        self.ignore = switch(self._ignore, "Ignore supplied eyes")
        self.ignore.setToolTip(tooltip_text(_IGNORE))
        menu = "Edit/Photos"
        self._actions = {
            self.rename: view.add_action(menu, "Change names…", self._rename),
            self.as_is: view.add_action(menu, "Already aligned", self._use_as_is, checkable=True),
            self.ignore: view.add_action(menu, self.ignore.text(), self._ignore, checkable=True),
        }
        view.menus[menu].addSeparator()
        names = hbox((self.description, 1), self.rename)
        switches = hbox(self.as_is, self.ignore, None, spacing=18)
        vbox(names, switches, on=self, margins=(10, 6, 8, 2), spacing=0)
        for signal in (self._state.outdated, self._state.refused):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        study = self._state.study
        possible: dict[QWidget, bool] = {}
        if study and not self._state.runner.is_busy("load"):
            catalogue, as_is = study.data.catalogue, study.settings.alignment != "eyes"
            ignoring = study.data.source.ignore_annotations
            self.description.setText(catalogue.description)
            for box, checked in ((self.as_is, as_is), (self.ignore, ignoring)):
                show_value(box, checked)
                self._actions[box].setChecked(checked)
            supplied = ignoring or any(photo.eyes for photo in catalogue.photos)
            possible = {
                self.rename: catalogue.naming not in ("list", CLASSROOM)
                or bool(study.data.source.split),
                self.as_is: True,
                self.ignore: supplied and not as_is and not study.data.arrays,
            }
        else:
            self.description.clear()
        for control, action in self._actions.items():
            control.setEnabled(possible.get(control, False))
            action.setEnabled(control.isEnabled())

    def _rename(self) -> None:
        assert self._state.study
        data = self._state.study.data
        now = "folder" if data.source.split else data.catalogue.naming
        note = "Other names also end the use of the split file" if data.source.split else ""
        naming = ask_naming(self, self._state.runner, data.source.paths, [now], note)
        if naming and naming != data.catalogue.naming:
            self._state.read_again("Change names", naming=naming, split=None)

    def _use_as_is(self, as_is: bool) -> None:
        study = self._state.study
        assert study
        study = study.using(alignment="aligned" if as_is else "eyes")
        self._state.change("Use as is" if as_is else "Align by the eyes", study)

    def _ignore(self, ignore: bool) -> None:
        label = "Ignore supplied eyes" if ignore else "Use supplied eyes"
        self._state.read_again(label, ignore_annotations=ignore)
