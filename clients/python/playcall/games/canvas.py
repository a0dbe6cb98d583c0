"""Smooth shapes and text, and the colours that the games' pictures share."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from playcall.formats.members import Array
from playcall.formats.text import printable

Colour = tuple[int, int, int]
Point = tuple[float, float]

NIGHT, SLATE, STEEL, GREY, WHITE = (17, 21, 32), (30, 36, 52), (66, 78, 108), (146, 156, 178), (238, 241, 248)
GOLD, GREEN, RED, BLUE = (250, 200, 60), (66, 208, 138), (244, 96, 96), (92, 164, 252)

# Pillow does not smooth edges, so everything is drawn larger and then reduced.
_ZOOM = 2


class Canvas:
    """Points are (x, y) in pixels from the top left corner."""

    def __init__(self, width: int, height: int, background: Colour = NIGHT) -> None:
        self._image = Image.new("RGB", (width * _ZOOM, height * _ZOOM), background)
        self._pen = ImageDraw.Draw(self._image)

    def box(self, top_left: Point, bottom_right: Point, colour: Colour, rounding: float = 0) -> None:
        self._pen.rounded_rectangle(_zoomed([top_left, bottom_right]), rounding * _ZOOM, colour)

    def disc(self, centre: Point, radius: float, colour: Colour) -> None:
        self._pen.circle(_zoomed([centre]), radius * _ZOOM, colour)

    def ring(self, centre: Point, radius: float, colour: Colour) -> None:
        self._pen.circle(_zoomed([centre]), radius * _ZOOM, outline=colour, width=2 * _ZOOM)

    def polygon(self, corners: Iterable[Point], colour: Colour) -> None:
        self._pen.polygon(_zoomed(corners), colour)

    def line(self, points: Iterable[Point], colour: Colour, width: float = 1) -> None:
        self._pen.line(_zoomed(points), colour, round(width * _ZOOM))

    def text(self, at: Point, words: str, colour: Colour = WHITE, size: int = 15, anchor: str = "lm") -> None:
        """The anchor is Pillow's: left, middle or right, then top, middle or bottom."""
        self._pen.text((at[0] * _ZOOM, at[1] * _ZOOM), printable(words), colour, _font(size), anchor)

    def pixels(self) -> Array:
        return np.array(self._image.reduce(_ZOOM))


def _zoomed(points: Iterable[Point]) -> list[float]:
    return [float(coordinate) * _ZOOM for point in points for coordinate in point]


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * _ZOOM)
