"""The Method panel: the split, the current run, a few settings, and the rest under Advanced."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QScrollArea, QWidget

from egm_studio.engine.presets import DESCRIPTIONS, PRESETS, TITLES
from egm_studio.engine.settings import Settings, about
from egm_studio.gui.shell.menus import icon_button
from egm_studio.gui.shell.setting_editor import setting_editor
from egm_studio.gui.shell.split_editors import SplitEditors
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.editors import Editor, chooser, offer, show_value
from egm_studio.gui.widgets.glossary import explained
from egm_studio.gui.widgets.icons import icon
from egm_studio.gui.widgets.layouts import FLUSH, hbox, vbox
from egm_studio.gui.widgets.plain_text import plain_label

_MAIN = ("nodes", "max_move", "max_iterations", "mirror", "components")
_DRAWS = ("seed", "repeats", "sample_impostors")


class MethodPanel(QScrollArea):
    """`editors` has one for each setting, and for "run", "preset" and the split."""

    def __init__(self, state: State) -> None:
        super().__init__(widgetResizable=True)
        self._state = state
        self.editors: dict[str, Editor] = {}
        self.sections = {title: Section(title, True) for title in ("Split", "Run")}
        self.advanced = Section("Advanced", False)
        self.advanced.form.setContentsMargins(0, 0, 0, 0)
        sections = *self.sections.values(), self.advanced
        content = QWidget()
        self._column = vbox(*sections, None, on=content, margins=(4, 6, 6, 6), spacing=6)
        self._split = SplitEditors(state)
        for name, text, editor, tip in self._split.rows():
            editor.setToolTip(explained(tip, tip))
            self._add("Draws" if name in _DRAWS else "Split", name, text, editor)
        self._add_run()
        for name in dict.fromkeys((*_MAIN, *Settings.model_fields)):
            label, symbol = about(name).label, "" if name in _MAIN else about(name).symbol
            text = f"{label}  {symbol.replace('_', '')}".strip()
            self._add(_section_of(name), name, text, setting_editor(state, name))
        self.setWidget(content)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        state.outdated.connect(self._show)
        self._show()

    def sizeHint(self) -> QSize:
        return QSize(17 * self.fontInfo().pixelSize(), 400)

    def minimumSizeHint(self) -> QSize:
        """It does not scroll sideways, so it is never narrower than its content."""
        width = self._column.minimumSize().width() + self.verticalScrollBar().sizeHint().width()
        return QSize(width, super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().event(event)

    def _add_run(self) -> None:
        self.editors["run"] = self._run = chooser({}, self._choose_run, "Run")
        self._run.setObjectName("setting.run")
        self._run.setToolTip("The current run. Settings, masks and node edits change it alone.")
        copy = icon_button("content-copy", "Duplicate this run, to compare before and after")
        copy.setObjectName("run.duplicate")
        copy.clicked.connect(self._state.duplicate_run)
        self.sections["Run"].form.addRow(hbox((self._run, 1), copy))
        # The run's title names its preset, so this list only offers them.
        self.editors["preset"] = self._preset = chooser({}, self._choose_preset, "Preset")
        self._preset.setObjectName("setting.preset")
        self._preset.setPlaceholderText("Choose a preset…")
        self._preset.setToolTip("Give this run all the settings of a named method.")
        self.sections["Run"].form.addRow(self._preset)

    def _choose_run(self, number: int) -> None:
        if study := self._state.study:
            self._state.choose_run(next(run for run in study.runs if run.number == number))

    def _add(self, title: str, name: str, text: str, editor: Editor) -> None:
        if title not in self.sections:
            self.sections[title] = Section(title, False)
            self.advanced.form.addRow(self.sections[title])
            self.sections[title].form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        if isinstance(editor, QComboBox) and title != "Split":
            editor.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        elif isinstance(editor, QDoubleSpinBox):
            editor.setMinimumWidth(5 * self.fontInfo().pixelSize())
        label = plain_label(text)
        label.setToolTip(editor.toolTip())
        editor.setAccessibleName(text)
        editor.setObjectName(f"setting.{name}")
        self.sections[title].form.addRow(label, editor)
        self.editors[name] = editor

    def _choose_preset(self, name: str) -> None:
        """The size of the faces stays, as their alignment does."""
        show_value(self._preset, None)
        if study := self._state.study:
            chosen = study.using(name, geometry=study.settings.geometry)
            self._state.change(f"Choose {TITLES.get(name, name)}", chosen)

    def _show(self) -> None:
        study = self._state.study
        self.setEnabled(study is not None)
        settings = study.settings if study else PRESETS["e-nmegm"]
        offer(self._preset, {name: TITLES.get(name, name) for name in PRESETS})
        for row, name in enumerate(PRESETS):
            tip = explained("", f"{DESCRIPTIONS.get(name, '')}\n--method {name}")
            self._preset.setItemData(row, tip, Qt.ItemDataRole.ToolTipRole)
        used = {"Split", "Run", "Draws"}
        for name in Settings.model_fields:
            title, applies = _section_of(name), settings.applies(name)
            self.sections[title].form.setRowVisible(self.editors[name], applies)
            used |= {title} if applies else set()
        for title, section in self.sections.items():
            section.setVisible(title in used)
        if study:
            offer(self._run, {run.number: run.title for run in study.shown_runs if run.method})
            show_value(self._run, study.current)
        self._split.show(study, self.sections["Split"].form)


def _section_of(setting: str) -> str:
    return "Run" if setting in _MAIN else about(setting).group


class Section(QWidget):
    """A `form` under a `heading` that folds it away."""

    def __init__(self, title: str, is_open: bool) -> None:
        super().__init__()
        self._body = QWidget()
        self.heading = icon_button("", "", title)
        self.heading.setObjectName(f"section.{title}")
        self.heading.setProperty("role", "heading")
        self.heading.clicked.connect(lambda: self.set_open(self._body.isHidden()))
        self.form = QFormLayout(self._body)
        self.form.setContentsMargins(6, 0, 0, 4)
        self.form.setVerticalSpacing(4)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        vbox(self.heading, self._body, on=self, margins=FLUSH, spacing=2)
        self.set_open(is_open)

    def set_open(self, is_open: bool) -> None:
        self._body.setVisible(is_open)
        self.heading.setIcon(icon("chevron-down" if is_open else "chevron-right", "muted"))
