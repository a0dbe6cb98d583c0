"""Checks on a page in Chromium."""

import re

VIEWS = [(width, scheme) for width in (1100, 390) for scheme in ("light", "dark")]

_OFF_SCREEN = """() => [...document.querySelectorAll("body *")].filter((each) => {
    const { left, right, width } = each.getBoundingClientRect();
    return width && (left < 0 || right > document.documentElement.clientWidth);
}).map((each) => each.outerHTML.slice(0, 100))"""
_COLOURS = """() => [...document.querySelectorAll("section :is(p, li, td, h2, h3, strong, a, button)")].map((each) =>
    [getComputedStyle(each).color, getComputedStyle(each.closest("section")).backgroundColor])"""


def view(page, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)


def assert_readable(page):
    """Nothing is off the side of the screen, and all text stands out from what is behind it."""
    assert page.evaluate(_OFF_SCREEN) == []
    for colours in page.evaluate(_COLOURS):
        darker, lighter = sorted(map(_luminance, colours))
        assert (lighter + 0.05) / (darker + 0.05) > 3, colours


def _luminance(colour):
    red, green, blue = ((int(part) / 255) ** 2.2 for part in re.findall(r"\d+", colour)[:3])
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
