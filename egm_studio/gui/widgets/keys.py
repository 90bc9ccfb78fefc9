"""Keys that a widget takes for itself, although they are also the player's shortcuts."""

from collections.abc import Container

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent

_Key, _Held = Qt.Key, Qt.KeyboardModifier
ARROWS: dict[int, tuple[int, int]] = {
    _Key.Key_Left: (-1, 0), _Key.Key_Right: (1, 0), _Key.Key_Up: (0, -1), _Key.Key_Down: (0, 1)
}  # fmt: skip
ENTER = _Key.Key_Return, _Key.Key_Enter


def is_plain(event: QEvent, keys: Container[int] | None = None) -> bool:
    """Whether it is one of `keys`, or by default any key, with neither Ctrl nor Alt."""
    return (
        isinstance(event, QKeyEvent)
        and (keys is None or event.key() in keys)
        and not event.modifiers() & (_Held.ControlModifier | _Held.AltModifier)
    )


def overrides(event: QEvent, keys: Container[int] | None = None) -> bool:
    """For a widget's `event`: keep such a key from the shortcuts, and tell whether it was one."""
    if is_ours := event.type() == QEvent.Type.ShortcutOverride and is_plain(event, keys):
        event.accept()
    return is_ours
