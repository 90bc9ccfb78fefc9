"""Lays out what surrounds a panel's layers: title, axes, legend, colour bar, caption and badge."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from egm_studio.drawing import scene
from egm_studio.drawing.axes import Box, Span, Viewport, ticks
from egm_studio.drawing.layers import Pen
from egm_studio.drawing.marks import Fill, Label, Mark, Page, Raster, Stroke
from egm_studio.drawing.palette import colours_of, rgba

# In ems.
_PAD, _ROW, _TITLE, _SWATCH, _BAR = 0.6, 1.4, 1.8, 1.9, 0.8


class Margins(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def widest(margins: Iterable[Margins]) -> Margins:
    """The margins that line several panels up."""
    return Margins(*map(max, zip(*margins, strict=True)))


class _Key(NamedTuple):
    """A legend entry: a line if it has a dash, a marker if it has a shape, otherwise a patch."""

    label: str
    colour: str
    dash: scene.Dash | None = None
    shape: scene.Shape | None = None


def _key(layer: scene.Layer) -> _Key | None:
    match layer:
        case scene.Line():
            return _Key(layer.label, layer.colour, layer.dash, layer.marker)
        case scene.Segments():
            return _Key(layer.label, layer.colour, "solid")
        case scene.Markers():
            colour = layer.colour if layer.values is None else "muted"
            return _Key(layer.label, colour, None, layer.shape)
        case scene.Band() | scene.Histogram() | scene.Bars() | scene.Region():
            return _Key(layer.label, layer.colour)
    return None


@dataclass(frozen=True)
class Frame:
    """A panel without its layers, in a `cell` of a page. Equal frames look the same."""

    cell: Box
    page: Page
    x: Span
    y: Span
    axes: tuple[scene.Axis, scene.Axis] | None
    title: str
    caption: str
    badge: str
    bar: scene.ColourBar | None
    keys: tuple[_Key, ...]

    @classmethod
    def of(cls, panel: scene.Panel, cell: Box, page: Page, x: Span, y: Span) -> "Frame":
        axes = (panel.x, panel.y) if isinstance(panel, scene.Plot) else None
        keys = [key for key in map(_key, panel.layers) if panel.legend and key and key.label]
        texts = panel.title, panel.caption, panel.badge
        return cls(cell, page, x, y, axes, *texts, panel.colour_bar, tuple(dict.fromkeys(keys)))

    def margins(self) -> Margins:
        """The room that this frame needs on each side of the layers."""
        em = self.page.em
        left = right = _PAD * em
        top = (_PAD + _TITLE * self._heading_rows()) * em
        bottom = (_PAD + _ROW * len(self._caption_lines())) * em
        legend = _ROW * em * len(self._legend_rows())
        if self.axes:
            top += legend + 0.4 * em
            bottom += _ROW * em * (1 + bool(_name(self.axes[0])))
            texts = self._y_ticks(self.cell.height - top - bottom)
            left += self._column(texts) + _ROW * em * bool(_name(self.axes[1]))
            right += 0.7 * em
        elif legend or self.caption:
            bottom += legend + 0.3 * em
        if self.bar:
            right += (0.6 + _BAR + _ROW * bool(self.bar.label)) * em
            right += self._column(self._bar_ticks(self.bar)[1])
        return Margins(left, top, right, bottom)

    def viewport(self, margins: Margins) -> Viewport:
        """Where the layers go. An image keeps its shape and is centred."""
        left, top = self.cell.left + margins.left, self.cell.top + margins.top
        width = max(self.cell.right - margins.right - left, 4)
        height = max(self.cell.bottom - margins.bottom - top, 4)
        if not self.axes:
            shape = abs((self.x.end - self.x.start) / (self.y.end - self.y.start))
            fitted = min(width, height * shape)
            left, top = left + (width - fitted) / 2, top + (height - fitted / shape) / 2
            width, height = fitted, fitted / shape
        left, top = round(left), round(top)
        area = Box(left, top, left + max(round(width), 1), top + max(round(height), 1))
        return Viewport(area, self.x, self.y, on_image=not self.axes)

    def under(self, view: Viewport) -> list[Mark]:
        """The marks beneath and around the layers."""
        page, area, em = self.page, view.area, self.page.em
        middle = (area.left + area.right) / 2
        rows = self._legend_rows()
        marks: list[Mark] = []
        below = area.bottom + 0.3 * em
        if self.axes:
            marks += self._axes(view, *self.axes)
            legend_top = area.top - (0.4 + _ROW * len(rows)) * em
            below = area.bottom + _ROW * em * (1 + bool(_name(self.axes[0])))
        else:
            legend_top, below = below, below + _ROW * em * len(rows)
        for index, row in enumerate(rows):
            marks += self._legend_row(row, view, legend_top + (index + 0.5) * _ROW * em)
        above = self.cell.top + _PAD * em
        marks += self._heading(
            middle, above if self.axes else area.top - _TITLE * em * self._heading_rows()
        )
        for index, line in enumerate(self._caption_lines()):
            y = below + (index + 0.55) * _ROW * em
            marks.append(self._centred(line, middle, y, "muted", page.small))
        marks += self._colour_bar(self.bar, area) if self.bar else []
        return [run for mark in marks for run in page.typeset(mark)]

    def over(self, view: Viewport) -> list[Mark]:
        """The marks on top of the layers: a rim in the badge's colour around its image."""
        if self.axes or not self.badge:
            return []
        width = 0.16 * self.page.em
        left, top, right, bottom = np.add(view.area, width / 2 * np.array([1, 1, -1, -1]))
        rim = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
        return [Stroke(rim, rgba("warning", dark=True), width)]

    def _heading_widths(self) -> tuple[float, float]:
        """Of the title and of the badge, with the gap between them."""
        page = self.page
        badge = page.plate_width(self.badge) + 0.5 * page.em * bool(self.title)
        return page.width(self.title, 1.05 * page.em, bold=True), badge * bool(self.badge)

    def _heading_rows(self) -> int:
        """The badge gets a row of its own if it does not fit beside the title."""
        if self.title and self.badge:
            return 1 + (sum(self._heading_widths()) > self._room)
        return int(bool(self.title or self.badge))

    def _heading(self, middle: float, top: float) -> list[Mark]:
        page, rows = self.page, self._heading_rows()
        first, last = (top + (row + 0.45) * _TITLE * page.em for row in (0, rows - 1))
        title_x = badge_x = middle
        if self.badge and rows == 1:
            title, badge = self._heading_widths()
            start = self._start(middle, title + badge)
            title_x = start + title / 2
            badge_x = start + title + badge - page.plate_width(self.badge) / 2
        marks: list[Mark] = []
        if self.title:
            marks.append(self._centred(self.title, title_x, first, "text", 1.05 * page.em, True))
        return marks + (page.badge(self.badge, badge_x, last, self.cell) if self.badge else [])

    @property
    def _room(self) -> float:
        return self.cell.width - 2 * _PAD * self.page.em

    def _width(self, text: str) -> float:
        return self.page.width(text, self.page.small)

    def _start(self, middle: float, width: float) -> float:
        """Where something `width` wide starts if centred on `middle`, but kept in the cell."""
        first = self.cell.left + _PAD * self.page.em
        return max(first, min(middle - width / 2, first + self._room - width))

    def _centred(
        self, text: str, x: float, y: float, colour: str, size: float, bold: bool = False
    ) -> Label:
        text = self.page.elide(text, self._room, size, bold)
        width = self.page.width(text, size, bold)
        x = self._start(x, width) + width / 2
        return Label(text, x, y, self.page.ink(colour), size, bold=bold)

    def _upright(self, text: str, x: float, area: Box) -> Label:
        y = (area.top + area.bottom) / 2
        room = 2 * min(y - self.cell.top, self.cell.bottom - y)
        text = self.page.elide(text, room, self.page.small)
        return Label(text, x, y, self.page.ink("text"), self.page.small, upright=True)

    def _column(self, labelled: list[tuple[float, str]]) -> float:
        """The width of a column of tick texts, in steps so that it seldom changes."""
        em = self.page.em
        width = max((self._width(text) for _, text in labelled), default=0)
        return (math.ceil(2 * width / em) / 2 + 0.5) * em

    def _caption_lines(self) -> list[str]:
        lines: list[str] = []
        for paragraph in self.caption.splitlines():
            lines.append("")
            for word in paragraph.split():
                if lines[-1] and self._width(f"{lines[-1]} {word}") > self._room:
                    lines.append("")
                lines[-1] = f"{lines[-1]} {word}".strip()
        return lines if len(lines) <= 3 else [*lines[:2], " ".join(lines[2:])]

    def _swatch(self, key: _Key) -> float:
        return (_SWATCH if key.dash else 1.0) * self.page.em

    def _key_width(self, key: _Key) -> float:
        return self._swatch(key) + 0.35 * self.page.em + self._width(key.label)

    def _legend_rows(self) -> list[list[_Key]]:
        page, used = self.page, math.inf
        rows: list[list[_Key]] = []
        for key in self.keys:
            room = self._room - self._swatch(key) - 0.35 * page.em
            key = key._replace(label=page.elide(key.label, room, page.small))
            if used + self._key_width(key) > self._room:
                rows.append([])
                used = 0
            rows[-1].append(key)
            used += self._key_width(key) + page.em
        most = max(2, int(0.4 * self.cell.height / (_ROW * page.em)))
        if len(rows) > most:
            rows[most - 1 :] = [[_Key(f"and {sum(map(len, rows[most - 1 :]))} more", "background")]]
        return rows

    def _legend_row(self, row: list[_Key], view: Viewport, y: float) -> list[Mark]:
        page, em = self.page, self.page.em
        pen = Pen(Viewport(self.cell, self.x, self.y, view.on_image), page)
        width = sum(map(self._key_width, row)) + em * (len(row) - 1)
        x = self._start((view.area.left + view.area.right) / 2, width)
        marks: list[Mark] = []
        for key in row:
            end = x + self._swatch(key)
            ink = rgba(key.colour, page.dark or view.on_image)
            if key.dash:
                marks += pen.stroke(np.array([(x, y), (end, y)]), key.colour, 0.16 * em, key.dash)
            if key.shape or not key.dash:
                size = (0.48 if key.shape == "ring" else 0.75 if key.shape else 0.95) * em
                centre = np.array([((x + end) / 2, y)])
                marks.append(pen.dots(centre, ink, key.shape or "square", size))
            marks.append(Label(key.label, end + 0.35 * em, y, page.ink("text"), page.small, 0))
            x += self._key_width(key) + em
        return marks

    def _y_ticks(self, height: float) -> list[tuple[float, str]]:
        assert self.axes
        found = ticks(self.axes[1], self.y, min(height / (2.2 * self.page.em), 8))
        room = self.cell.width / 3
        return [(value, self.page.elide(text, room, self.page.small)) for value, text in found]

    def _axes(self, view: Viewport, x_axis: scene.Axis, y_axis: scene.Axis) -> list[Mark]:
        page, area, em = self.page, view.area, self.page.em
        muted, hair = page.ink("muted"), em / 13
        across = sorted(ticks(x_axis, self.x, min(area.width / (3.0 * em), 10)))
        if x_axis.ticks and len(across) > 1:
            room = max(area.width / len(across) - 0.4 * em, 3 * em)
            across = [(value, page.elide(text, room, page.small)) for value, text in across]
        up = sorted(self._y_ticks(area.height))
        labels: list[Label] = []
        grid, taken = [], math.inf
        for value, text in across:
            x = area.left + float(self.x.share(value)) * area.width
            grid.append([(round(x) + hair / 2, area.top), (round(x) + hair / 2, area.bottom)])
            half = self._width(text) / 2
            if abs(x - taken) >= half + 0.3 * em and not (labels and labels[-1].x < x < taken):
                labels.append(Label(text, x, area.bottom + 0.85 * em, muted, page.small))
                taken = x + half
        taken = math.inf
        for value, text in up:
            y = area.bottom - float(self.y.share(value)) * area.height
            grid.append([(area.left, round(y) + hair / 2), (area.right, round(y) + hair / 2)])
            if abs(y - taken) >= em:
                labels.append(Label(text, area.left - 0.45 * em, y, muted, page.small, 1))
                taken = y
        left, bottom = area.left - hair / 2, area.bottom + hair / 2
        spines = np.array([(left, area.top), (left, bottom), (area.right, bottom)])
        middle = (area.left + area.right) / 2
        return [
            Stroke(np.reshape(grid, (-1, 2, 2)), page.ink("grid"), hair),
            Stroke(spines, page.ink("disabled"), hair),
            *labels,
            self._centred(_name(x_axis), middle, area.bottom + 2.2 * em, "text", page.small),
            self._upright(_name(y_axis), area.left - self._column(up) - 0.8 * em, area),
        ]

    def _bar_ticks(self, bar: scene.ColourBar) -> tuple[Span, list[tuple[float, str]]]:
        low, high = bar.scale.limits
        if not (0 if bar.scale.log else -math.inf) < low < high < math.inf:
            return Span(0, 1), [(0.5, f"{high:.3g}")]
        span = Span(low, high, bar.scale.log)
        return span, ticks(scene.Axis(), span, min(self.cell.height / (4 * self.page.em), 6))

    def _colour_bar(self, bar: scene.ColourBar, area: Box) -> list[Mark]:
        page, em = self.page, self.page.em
        box = Box(area.right + 0.6 * em, area.top, area.right + (0.6 + _BAR) * em, area.bottom)
        ramp = colours_of(np.linspace(1, 0, 256)[:, None], scene.ColourScale(bar.scale.name))
        span, labelled = self._bar_ticks(bar)
        marks: list[Mark] = [Raster(ramp, box, smooth=False)]
        for value, text in labelled:
            y = box.bottom - float(span.share(value)) * box.height
            notch = np.array([(0, -0.04), (0.25, -0.04), (0.25, 0.04), (0, 0.04)]) * em
            marks.append(Fill(notch + np.array([box.right, y]), page.ink("muted")))
            marks.append(Label(text, box.right + 0.45 * em, y, page.ink("muted"), page.small, 0))
        x = box.right + self._column(labelled) + 0.7 * em
        return [*marks, self._upright(bar.label, x, area)]


def _name(axis: scene.Axis) -> str:
    return f"{axis.name} ({axis.unit})" if axis.unit else axis.name
