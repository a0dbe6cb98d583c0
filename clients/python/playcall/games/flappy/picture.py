"""Draws a flight."""

import math

from playcall.formats.members import Array
from playcall.games.canvas import GOLD, GREY, NIGHT, RED, WHITE, Canvas, Point
from playcall.games.flappy.flight import BIRD_RADIUS, FLAP, GAP, PIPE_WIDTH, Flight, Pipe

_WIDTH, _SKY, _GROUND = 600, 400, 40
_BIRD_X = 140
_AIR, _CLOUD, _HILL, _GRASS = (134, 202, 236), (226, 242, 251), (112, 184, 190), (96, 178, 88)
_PIPE, _PIPE_HIT = ((58, 158, 84), (112, 204, 120)), ((196, 72, 72), (238, 124, 116))
_WING = (232, 150, 40)


def draw_flight(flight: Flight, gravity: float, speed: float) -> Array:
    canvas = Canvas(_WIDTH, _SKY + _GROUND, _AIR)
    _draw_scenery(canvas, flight.position * _SKY)
    for pipe in filter(None, (flight.behind, *flight.ahead)):
        _draw_pipe(canvas, pipe, _BIRD_X + (pipe.position - flight.position) * _SKY)
    _draw_bird(canvas, (1 - flight.height) * _SKY, flight.velocity / FLAP)
    canvas.box((0, _SKY), (_WIDTH, _SKY + _GROUND), NIGHT)
    canvas.box((0, _SKY), (_WIDTH, _SKY + 5), _GRASS)
    caption = _SKY + _GROUND / 2 + 2
    canvas.text((12, caption), f"Cleared {flight.cleared} of {flight.cleared + flight.crashed}")
    canvas.text((_WIDTH - 12, caption), f"gravity {gravity:.2f}, speed {speed:.2f}", GREY, anchor="rm")
    return canvas.pixels()


def _draw_scenery(canvas: Canvas, flown: float) -> None:
    for start, y in ((60, 70), (330, 130), (560, 50)):
        x = (start - flown / 6) % (_WIDTH + 140) - 70
        canvas.box((x - 48, y), (x + 48, y + 24), _CLOUD, rounding=12)
        canvas.disc((x - 14, y), 20, _CLOUD)
        canvas.disc((x + 16, y + 3), 15, _CLOUD)
    ridge = [(x, _SKY - 60 - 22 * math.sin((x + flown / 3) / 70)) for x in range(0, _WIDTH + 1, 10)]
    canvas.polygon([*ridge, (_WIDTH, _SKY), (0, _SKY)], _HILL)


def _draw_pipe(canvas: Canvas, pipe: Pipe, x: float) -> None:
    dark, light = _PIPE_HIT if pipe.hit else _PIPE
    half = PIPE_WIDTH * _SKY / 2
    top, bottom = ((1 - pipe.gap_height + side * GAP / 2) * _SKY for side in (-1, 1))
    for start, end, lip in ((0, top, top - 18), (bottom, _SKY, bottom)):
        canvas.box((x - half + 4, start), (x + half - 4, end), dark)
        canvas.box((x - half + 9, start), (x - half + 15, end), light)
        canvas.box((x - half, lip), (x + half, lip + 18), dark, rounding=3)


def _draw_bird(canvas: Canvas, y: float, climb: float) -> None:
    tilt = 0.4 * max(climb, -2)

    def at(forward: float, down: float) -> Point:
        cos, sin = math.cos(tilt), math.sin(tilt)
        return _BIRD_X + forward * cos + down * sin, y - forward * sin + down * cos

    canvas.polygon([at(9, -3), at(20, 2), at(9, 6)], RED)
    canvas.disc(at(0, 0), BIRD_RADIUS * _SKY + 1.5, NIGHT)
    canvas.disc(at(0, 0), BIRD_RADIUS * _SKY, GOLD)
    canvas.polygon([at(0, 0), at(-16, 9 if climb > 0 else -7), at(-5, 7)], _WING)
    canvas.disc(at(5, -4), 4, WHITE)
    canvas.disc(at(6, -4), 2, NIGHT)
