"""The window's look: light or dark, at normal or presentation size.

The style sheet is resources/theme.qss. It styles labels by `plain_label`'s roles, and a button
with `setProperty("role", "primary")` as the main action.
"""

import re
from typing import Literal

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from egm_studio.bundled import RESOURCES
from egm_studio.drawing import palette

Scheme = Literal["system", "light", "dark"]

_SMALLEST_POINTS = 10
_SCHEMES = {
    "system": Qt.ColorScheme.Unknown,
    "light": Qt.ColorScheme.Light,
    "dark": Qt.ColorScheme.Dark,
}
_ROLES = {
    "window": "Window AlternateBase",
    "background": "Base",
    "button": "Button ToolTipBase Light",
    "text": "WindowText Text ButtonText ToolTipText HighlightedText BrightText",
    "muted": "PlaceholderText",
    "highlight": "Highlight",
    "accent": "Accent Link LinkVisited",
    "border": "Mid Dark Shadow",
    "hover": "Midlight",
}


def apply_theme(app: QApplication, scheme: Scheme = "system") -> None:
    """Style `app`. Under "system" it keeps following the desktop."""
    _Theme.of(app).choose(scheme)


def set_font_scale(app: QApplication, scale: float) -> None:
    """Make all text, and the plots with it, `scale` times its normal size."""
    theme = _Theme.of(app)
    theme.scale = scale
    theme.restyle()


def is_dark() -> bool:
    return QApplication.palette().window().color().lightness() < 128


def colour(name: str) -> QColor:
    """A colour of `drawing.palette` in the present scheme."""
    return QColor(palette.colour(name, is_dark()))


class _Theme(QObject):
    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        self._app = app
        self._scheme: Scheme = "system"
        self.scale = 1.0
        self._font = app.font()
        app.setStyle("Fusion")
        app.styleHints().colorSchemeChanged.connect(self.restyle)

    @classmethod
    def of(cls, app: QApplication) -> "_Theme":
        return app.findChild(cls) or cls(app)

    def choose(self, scheme: Scheme) -> None:
        self._scheme = scheme
        # This reaches the title bar and native dialogs, but some platforms ignore it.
        self._app.styleHints().setColorScheme(_SCHEMES[scheme])
        self.restyle()

    def restyle(self) -> None:
        app = self._app
        system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self._scheme == "system" else self._scheme == "dark"
        font = QFont(self._font)
        points = max(font.pointSizeF(), _SMALLEST_POINTS) * self.scale
        font.setPointSizeF(points)
        words = {name: palette.colour(name, dark) for name in palette.COLOURS}
        words |= {"icons": (RESOURCES / "icons").as_posix(), "title": f"{1.2 * points:.1f}pt"}
        words["size"] = f"{points:.1f}pt"
        words["icon"] = f"{round(18 * self.scale)}px"
        template = (RESOURCES / "theme.qss").read_text(encoding="utf-8")
        sheet = re.sub(r"@(\w+)", lambda word: words[word[1]], template)
        if sheet != app.styleSheet():
            app.setStyleSheet("")  # Under a style sheet, widgets keep their old font and palette.
            app.setFont(font)
            app.setPalette(_palette(dark))
            app.setStyleSheet(sheet)


def _palette(dark: bool) -> QPalette:
    colours = QPalette()
    for name, roles in _ROLES.items():
        for role in (QPalette.ColorRole[role] for role in roles.split()):
            colours.setColor(role, palette.colour(name, dark))
            if name in ("text", "accent"):
                dimmed = palette.colour("disabled", dark)
                colours.setColor(QPalette.ColorGroup.Disabled, role, dimmed)
    return colours
