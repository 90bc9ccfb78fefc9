"""HTML built as a tree, in which a string can only ever be text."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, tostring

Child = Element | str


def tag(name: str, *children: Child, **attributes: str) -> Element:
    """A trailing `_` is dropped from an attribute's name, and any other becomes `-`."""
    element = Element(name, {k.rstrip("_").replace("_", "-"): v for k, v in attributes.items()})
    for child in children:
        if not isinstance(child, str):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def table(
    head: Sequence[Sequence[str | tuple[str, int]]], rows: Iterable[Sequence[str]], kind: str = ""
) -> Element:
    """A heading may be (text, columns spanned). `kind` is a class of the style sheet."""

    def heading(cell: str | tuple[str, int]) -> Element:
        if isinstance(cell, str) or cell[1] == 1:
            return tag("th", cell if isinstance(cell, str) else cell[0])
        return tag("th", cell[0], colspan=str(cell[1]))

    thead = tag("thead", *(tag("tr", *map(heading, row)) for row in head))
    tbody = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", thead, tbody, class_=kind), class_="scrolls")


def page(title: str, style: str, *body: Child) -> str:
    """A whole document, which a browser lets load nothing and run nothing."""
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", style),
    )
    html = tag("html", head, tag("body", *body), lang="en-GB")
    return f"<!DOCTYPE html>\n{tostring(html, 'unicode', method='html')}\n"
