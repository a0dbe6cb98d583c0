"""HTML and SVG as a tree, in which text can only ever be text."""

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
