"""A user's own wrappers."""

import os
import time
from pathlib import Path

import gymnasium

WRAPPERS = __name__


class Levelled(gymnasium.Wrapper):
    level = 0

    def set_level(self, level):
        self.level, before = level, self.level
        return before


class Fragile(gymnasium.Wrapper):
    """Fails on its thirtieth step, while the file `armed` exists."""

    def __init__(self, env, how, armed):
        super().__init__(env)
        self.how, self.armed, self.steps = how, Path(armed), 0

    def step(self, action):
        self.steps += 1
        if self.steps == 30 and self.armed.exists():
            {"raises": lambda: [][0], "crashes": os.abort, "hangs": lambda: time.sleep(600)}[self.how]()
        return super().step(action)
