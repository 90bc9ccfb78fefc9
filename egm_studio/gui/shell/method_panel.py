"""The settings panel, built from the definition of `Settings`."""

from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QScrollArea,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from egm_studio.engine.presets import DESCRIPTIONS, PRESETS
from egm_studio.engine.settings import Settings, about, choices, limits
from egm_studio.errors import InputError
from egm_studio.gui.shell.menus import icon_button
from egm_studio.gui.shell.split_editors import SplitEditors
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.editors import Editor, chooser, number, offer, show_value, switch
from egm_studio.gui.widgets.icons import icon
from egm_studio.gui.widgets.plain_text import plain_label, tooltip_text
from egm_studio.study.plan import AUTOMATIC_AT_0, Method

_OPEN_AT_FIRST = ("Split", "Graph")
_CHANGED = "changed"


class MethodPanel(QScrollArea):
    """`editors` has one for each setting, and for "run", "preset" and the split."""

    def __init__(self, state: State) -> None:
        super().__init__(widgetResizable=True)
        self._state = state
        self.editors: dict[str, Editor] = {}
        self.sections: dict[str, Section] = {}
        self._column = QVBoxLayout()
        self._column.setContentsMargins(8, 6, 8, 6)
        self._column.setSpacing(2)
        self._split = SplitEditors(state)
        for row in self._split.rows():
            self._add("Split", *row)
        self._add_runs()
        self.editors["preset"] = self._preset = chooser({}, self._choose_preset)
        self._preset.setItemDelegate(_Described(self._preset))
        self._column.addWidget(self._preset)
        for name, field in Settings.model_fields.items():
            changed, span, shown = partial(self._set, name), limits(name), about(name)
            editor: Editor
            if span:
                editor = number(*span, field.annotation is int, changed)
                editor.setSpecialValueText("auto" if name in AUTOMATIC_AT_0 else "")
            else:
                editor = chooser({}, changed) if choices(name) else switch(changed)
            label = f"{shown.label}  {shown.symbol}".strip()
            self._add(shown.group, name, label, editor, f"{shown.help}\n--set {name}=…")
        self._column.addStretch()
        content = QWidget()
        content.setLayout(self._column)
        self.setWidget(content)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        state.outdated.connect(self._show)
        self._show()

    def sizeHint(self) -> QSize:
        return QSize(22 * self.fontInfo().pixelSize(), 400)

    def minimumSizeHint(self) -> QSize:
        """It does not scroll sideways, so it is never narrower than its content."""
        width = self._column.minimumSize().width() + self.verticalScrollBar().sizeHint().width()
        return QSize(width, super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
            presets = self._preset.view()
            presets.setMinimumWidth(presets.sizeHintForColumn(0) + 2 * presets.frameWidth())
        return super().event(event)

    def _add_runs(self) -> None:
        self.editors["run"] = self._run = chooser({}, self._choose_run)
        self._run.setAccessibleName("Run")
        self._run.setToolTip("The current run. Settings, masks and node edits change it alone.")
        copy = icon_button("content-copy", "Duplicate this run, to compare before and after")
        copy.clicked.connect(self._state.duplicate_run)
        row = QHBoxLayout()
        row.addWidget(plain_label("Run"))
        row.addWidget(self._run, 1)
        row.addWidget(copy)
        self._column.addLayout(row)

    def _choose_run(self, number: int) -> None:
        if study := self._state.study:
            self._state.choose_run(next(run for run in study.runs if run.number == number))

    def _add(self, group: str, name: str, text: str, editor: Editor, tip: str) -> None:
        if group not in self.sections:
            self.sections[group] = Section(group, group in _OPEN_AT_FIRST)
            self._column.addWidget(self.sections[group])
        label = plain_label(text)
        for widget in (label, editor):
            widget.setToolTip(tooltip_text(tip))
        editor.setAccessibleName(text)
        self.sections[group].form.addRow(label, editor)
        self.editors[name] = editor

    def _choose_preset(self, name: str) -> None:
        """The size of the faces stays, as their alignment does."""
        if name in PRESETS and (study := self._state.study):
            self._state.change(
                f"Choose {name}", study.using(name, geometry=study.settings.geometry)
            )

    def _set(self, name: str, value: Any) -> None:
        study = self._state.study
        assert study
        try:
            study = study.using(**{name: value})
        except InputError as error:
            self._state.notify(str(error), until="edit")
            self._show()
        else:
            self._state.change(f"Set {about(name).label.lower()}", study)

    def _show(self) -> None:
        study = self._state.study
        self.setEnabled(study is not None)
        method = study.method if study else Method.of("e-nmegm")
        own = {_CHANGED: f"{method.preset}, changed"} if method.changes else {}
        offer(self._preset, own | {name: name for name in PRESETS})
        show_value(self._preset, _CHANGED if own else method.preset)
        tip = DESCRIPTIONS.get(method.preset, "A named method")
        self._preset.setToolTip(f"{tip}.\nChange any setting below to make it your own.")
        used = {"Split"}
        for name, value in method.settings:
            editor, group = self.editors[name], about(name).group
            if options := choices(name):
                offer(editor, {option: option for option in (*options, value)})  # type: ignore[arg-type]
            show_value(editor, value)
            self.sections[group].form.setRowVisible(editor, method.settings.applies(name))
            used |= {group} if method.settings.applies(name) else set()
        for group, section in self.sections.items():
            section.setVisible(group in used)
        if study:
            offer(self._run, {run.number: run.label for run in study.shown_runs if run.method})
            show_value(self._run, study.current)
        self._split.show(study, self.sections["Split"].form)


class _Described(QStyledItemDelegate):
    """The open list says what each preset is. The closed box has room only for its name."""

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        if words := DESCRIPTIONS.get(option.text):
            option.text += f"  ·  {words}"


class Section(QWidget):
    """A `form` under a `heading` that folds it away."""

    def __init__(self, title: str, is_open: bool) -> None:
        super().__init__()
        self._body = QWidget()
        self.heading = icon_button("", "", title)
        self.heading.setProperty("role", "heading")
        self.heading.clicked.connect(lambda: self.set_open(self._body.isHidden()))
        self.form = QFormLayout(self._body)
        self.form.setContentsMargins(6, 0, 0, 6)
        self.form.setVerticalSpacing(4)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addWidget(self.heading)
        column.addWidget(self._body)
        self.set_open(is_open)

    def set_open(self, is_open: bool) -> None:
        self._body.setVisible(is_open)
        self.heading.setIcon(icon("chevron-down" if is_open else "chevron-right", "muted"))
