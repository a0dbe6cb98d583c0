"""The bird and the pipes. Lengths are fractions of the screen's height, and times are steps."""

from collections import deque
from dataclasses import dataclass

import numpy as np

BIRD_RADIUS, PIPE_WIDTH, GAP, SPACING = 0.03, 0.12, 0.28, 0.6
FLAP, FALL, SCROLL = 0.028, 0.004, 0.02
_REACH = PIPE_WIDTH / 2 + BIRD_RADIUS
_CLEARANCE = GAP / 2 - BIRD_RADIUS
_PIPES_AHEAD = 3


@dataclass
class Pipe:
    position: float
    gap_height: float
    hit: bool = False


class Flight:
    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self.position, self.height, self.velocity = 0.0, 0.5, 0.0
        self.cleared = self.crashed = 0
        # At speed 1, each pipe is left behind just before a multiple of 30 steps.
        self.ahead = deque(self._pipe(SPACING * (count + 1) - 2 * _REACH) for count in range(_PIPES_AHEAD))
        self.behind: Pipe | None = None

    @property
    def distance_from_gap(self) -> float:
        """How far the bird is above or below the heights at which it would fit through the next gap."""
        return max(abs(self.height - self.ahead[0].gap_height) - _CLEARANCE, 0.0)

    def advance(self, flap: bool, gravity: float, speed: float) -> float:
        """Returns 1 on leaving a pipe untouched, -1 on first touching one, and otherwise 0."""
        self.position += SCROLL * speed
        self.velocity = FLAP if flap else self.velocity - FALL * gravity
        self.height += self.velocity
        if not BIRD_RADIUS <= self.height <= 1 - BIRD_RADIUS:
            self.height, self.velocity = min(max(self.height, BIRD_RADIUS), 1 - BIRD_RADIUS), 0.0
        pipe = self.ahead[0]
        if self.position > pipe.position + _REACH:
            self.behind = self.ahead.popleft()
            self.ahead.append(self._pipe(self.ahead[-1].position + SPACING))
            self.cleared += not pipe.hit
            return float(not pipe.hit)
        if self.position > pipe.position - _REACH and self.distance_from_gap and not pipe.hit:
            pipe.hit = True
            self.crashed += 1
            return -1.0
        return 0.0

    def _pipe(self, position: float) -> Pipe:
        return Pipe(position, self._random.uniform(0.3, 0.7))
