"""HTML and SVG as a tree, in which text can only ever be text."""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

Child = Element | str | None


def tag(name: str, /, *children: Child, **attributes: object) -> Element:
    """`class_` stands for "class", and `text_anchor` for "text-anchor"."""
    element = Element(name, {key.rstrip("_").replace("_", "-"): str(value) for key, value in attributes.items()})
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif child and len(element):
            element[-1].tail = (element[-1].tail or "") + child
        elif child:
            element.text = (element.text or "") + child
    return element


def document(root: Element) -> bytes:
    # A file's name need not be valid Unicode.
    return f"<!doctype html>{tostring(root, 'unicode', method='html')}".encode(errors="replace")


def table(style: str, headings: Sequence[str], rows: Iterable[Sequence[Child]]) -> Element:
    """Each cell carries its heading, for a narrow screen that shows the rows as blocks."""
    body = [
        tag("tr", *(tag("td", cell, data_heading=heading) for heading, cell in zip(headings, row, strict=True)))
        for row in rows
    ]
    return tag("table", tag("tr", *(tag("th", heading) for heading in headings)), *body, class_=style)


def head(title: str, style: str, *more: Element) -> Element:
    """The head of a page that loads nothing. `style` is added to the colours and type that all pages share."""
    return tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        *more,
        tag("title", title),
        tag("link", rel="icon", href="data:,"),
        tag("style", (files("playcall") / "page.css").read_text("utf-8") + style),
    )
