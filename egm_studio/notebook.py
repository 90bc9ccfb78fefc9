"""How results show themselves in a notebook: as tables, whose cells are text or small pictures."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, TypeVar
from xml.etree.ElementTree import Element, tostring

from egm_studio.markup import Child, tag

if TYPE_CHECKING:
    import numpy as np

Cells = Mapping[str, object]
"""One row of a table, by the headings of its columns."""

_MOST_ROWS = 40
_NODE_COLOUR = "#ffd400"


class Tabled:
    """A value that is one row of a table, alone or in a `TabledList`."""

    def _cells(self) -> Cells:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return table_html([self._cells()])


Item = TypeVar("Item", bound=Tabled)


class TabledList(list[Item]):
    """A list that prints a line for each item, and that a notebook shows as one table."""

    def __repr__(self) -> str:
        return "[" + ",\n ".join(map(repr, self)) + "]"

    def _repr_html_(self) -> str:
        return self.as_html()

    def as_html(self, *caption: str) -> str:
        return table_html((item._cells() for item in self), *caption, count=len(self))


def table_html(rows: Iterable[Cells], *caption: str, count: int = 0) -> str:
    """Empty columns are left out. Give the `count` of rows if it may be large."""
    shown = list(islice(rows, _MOST_ROWS if count else None))
    if count > len(shown):
        caption += (f"The first {len(shown)} of {count:,}.",)
    headings = list(dict.fromkeys(key for row in shown for key in row if _cell(row[key]) != ""))
    head = tag("tr", *(tag("th", heading) for heading in headings))
    body = (tag("tr", *(tag("td", _cell(row.get(key))) for key in headings)) for row in shown)
    return html_of(tag("table", tag("thead", head), tag("tbody", *body)), *caption)


def html_of(element: Element, *caption: str) -> str:
    """With sentences beneath it. The classes keep Jupyter from reading `$` as a formula."""
    words = [tag("p", " ".join(caption))] if any(caption) else []
    whole = tag("div", element, *words, class_="tex2jax_ignore mathjax_ignore")
    return tostring(whole, "unicode", method="html")


def picture(
    pixels: "np.ndarray", height: int = 112, nodes: "Sequence[Sequence[float]] | np.ndarray" = ()
) -> Element:
    """A grey face at a `height` in the page's pixels, with a dot on each node."""
    from PIL import Image, ImageDraw

    zoom = height / pixels.shape[0]
    size = round(zoom * pixels.shape[1]), height
    image = Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC)
    if len(nodes):
        image = image.convert("RGB")
        pen = ImageDraw.Draw(image)
        for node in nodes:
            x, y = (zoom * (value + 0.5) for value in node)
            pen.ellipse((x - 3, y - 3, x + 3, y + 3), fill=_NODE_COLOUR, outline="black")
    file = io.BytesIO()
    image.save(file, "png")
    source = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    return tag("img", src=source, alt="A face", style="display:inline;margin:1px")


def _cell(value: object) -> Child:
    if isinstance(value, Element):
        return value
    if isinstance(value, float):
        return f"{value:.4g}"
    return "" if value is None else str(value)
