"""Small editors that report only the user's own changes, and leave the wheel to a scroll area."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QMenu,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QWidget,
)

from egm_studio.gui.widgets.plain_text import menu_text

Editor = QCheckBox | QComboBox | QDoubleSpinBox


def switch(changed: Callable[[bool], object], text: str = "") -> QCheckBox:
    box = QCheckBox(text)
    box.toggled.connect(changed)
    return box


def chooser(
    options: Mapping[Any, str], changed: Callable[[Any], object] = lambda _: None, name: str = ""
) -> QComboBox:
    """`options` maps each value to its text. A screen reader calls it `name`."""
    box = _Chooser(minimumContentsLength=5, maxVisibleItems=20)
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    # Qt would make a new delegate at every change of colours, and never delete the old ones.
    box.setItemDelegate(QStyledItemDelegate(box))
    offer(box, options)
    box.currentIndexChanged.connect(lambda: changed(box.currentData()))
    _ignore_passing_wheel(box)
    return box


def offer(box: QComboBox, options: Mapping[Any, str]) -> None:
    """Replace a chooser's options, unless they are the same."""
    if [(box.itemData(n), box.itemText(n)) for n in range(box.count())] != list(options.items()):
        with QSignalBlocker(box):
            box.clear()
            for value, text in options.items():
                box.addItem(text, value)


def number(
    low: float, high: float, whole: bool, changed: Callable[[Any], object]
) -> QDoubleSpinBox:
    """Typing counts once it is finished, so that 128 is not tried as 1 and 12 first."""
    box = _Number(decimals=0 if whole else 4)
    box.setKeyboardTracking(False)
    box.setRange(low, high)
    if not whole:
        box.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
    box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    box.valueChanged.connect(lambda value: changed(round(value) if whole else value))
    _ignore_passing_wheel(box)
    return box


def show_value(editor: Editor, value: Any) -> None:
    """Set an editor without reporting a change."""
    with QSignalBlocker(editor):
        if isinstance(editor, QCheckBox):
            editor.setChecked(value)
        elif isinstance(editor, QComboBox):
            editor.setCurrentIndex(editor.findData(value))
        elif editor.value() != value:
            editor.setValue(value)


class Ticks(QPushButton):
    """Some of a list of values, in a menu. `ticked` gets the value that the user clicked."""

    def __init__(self, ticked: Callable[[str], object]) -> None:
        super().__init__()
        self.setMenu(QMenu(self))
        self.menu().triggered.connect(lambda action: ticked(action.data()))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_values(self, counts: Mapping[str, int], chosen: Collection[str]) -> None:
        """`counts` is the number of photos with each value."""
        menu = self.menu()
        texts = [menu_text(f"{value}  ({count:,})") for value, count in counts.items()]
        if texts != [action.text() for action in menu.actions()]:
            menu.clear()
            for text in texts:
                menu.addAction(text).setCheckable(True)
        for action, value in zip(menu.actions(), counts, strict=True):
            action.setData(value)
            action.setChecked(value in chosen)
        self.setText(menu_text(", ".join(chosen)))


class _Chooser(QComboBox):
    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        """Qt would cut a long text off with no sign of it."""
        super().initStyleOption(option)
        field = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(*field, self).width()
        mode = Qt.TextElideMode.ElideMiddle
        option.currentText = self.fontMetrics().elidedText(option.currentText, mode, room)

    def showPopup(self) -> None:
        """The open list has room for its longest option, though the box may not."""
        options = self.view()
        bar = options.verticalScrollBar().sizeHint().width()
        options.setMinimumWidth(options.sizeHintForColumn(0) + bar)
        super().showPopup()


class _Number(QDoubleSpinBox):
    def event(self, event: QEvent) -> bool:
        """Space ends the typing and is the window's, to play with. It would replace the number."""
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
            self.interpretText()
            event.ignore()
            return True
        return super().event(event)

    def textFromValue(self, value: float) -> str:
        return f"{value:.10g}".replace(".", self.locale().decimalPoint())

    def stepBy(self, steps: int) -> None:
        if self.value() == 0 and self.decimals():  # An adaptive step from zero is 0.0001.
            self.setValue(steps * min(1, self.maximum() / 100))
        else:
            super().stepBy(steps)


class _WheelGuard(QObject):
    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.Wheel
            and isinstance(editor, QWidget)
            and not editor.hasFocus()
        ):
            event.ignore()
            return True
        return False


def _ignore_passing_wheel(editor: QWidget) -> None:
    editor.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    editor.installEventFilter(_WheelGuard(editor))
