"""Icons for actions and for the application, and arrays as pixmaps."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from numpy.typing import NDArray
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontDatabase, QIcon, QIconEngine, QImage, QPainter, QPixmap

from egm_studio.bundled import RESOURCES
from egm_studio.drawing.rasters import as_bytes
from egm_studio.gui.widgets import theme

_LAYOUTS = {
    (): QImage.Format.Format_Grayscale8,
    (3,): QImage.Format.Format_RGB888,
    (4,): QImage.Format.Format_RGBA8888,
}


@cache
def icon(name: str, colour: str = "text") -> QIcon:
    """A Material Design icon such as "play" or "skip-next", in a palette colour of the scheme."""
    return QIcon(_Glyph(chr(int(_icon_font()[1][name], 16)), colour))


def application_icon() -> QIcon:
    return QIcon(str(RESOURCES / "icons" / "egm-studio.svg"))


def to_pixmap(pixels: NDArray) -> QPixmap:
    """A copy of grey (h, w), RGB (h, w, 3) or RGBA (h, w, 4) `pixels`, 0 to 255."""
    data = as_bytes(pixels)
    height, width = data.shape[:2]
    image = QImage(data.data, width, height, data[:1].nbytes, _LAYOUTS[data.shape[2:]])
    return QPixmap.fromImage(image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))


@cache
def _icon_font() -> tuple[str, dict[str, str]]:
    """One of qtawesome's fonts and its names. Importing qtawesome would load a dozen."""
    package = find_spec("qtawesome")
    assert package and package.origin
    folder = Path(package.origin).parent / "fonts"
    font, names = (max(folder.glob(f"materialdesignicons6-*.{kind}")) for kind in ("ttf", "json"))
    family = QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(font)))[0]
    return family, json.loads(names.read_bytes())


class _Glyph(QIconEngine):
    """Draws on demand, so that an icon is sharp at any size and follows the scheme."""

    def __init__(self, character: str, colour: str) -> None:
        super().__init__()
        self._character, self._colour = character, colour

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        font = QFont(_icon_font()[0])
        font.setPixelSize(max(1, min(rect.width(), rect.height())))
        font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
        painter.save()
        painter.setFont(font)
        painter.setPen(theme.colour("disabled" if mode == QIcon.Mode.Disabled else self._colour))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._character)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap
