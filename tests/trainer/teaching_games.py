"""Small games for teaching, registered on import as a user's own would be."""

import gymnasium
import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv


class Stairs(gymnasium.Env):
    """Lasts `length` steps, which its `reset` is told. Any play earns 1 for each, and the last `info` says so."""

    observation_space = spaces.Box(0, 100, (2,))
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.length, self.time = (options or {}).get("length", 9), 0
        return np.array([self.length, 0], np.float32), {}

    def step(self, action):
        self.time += 1
        over = self.time == self.length
        info = {"length": self.length, "won": np.bool_(over), "note": "text", "row": np.ones(2), "odd": np.nan}
        return np.array([self.length, self.time], np.float32), 1.0, over, False, info


class StairsForTwo(ParallelEnv):
    """Both agents climb the same stairs. With `roles`, they have different spaces, and so a policy each."""

    possible_agents = ("left", "right")
    metadata = {}  # noqa: RUF012

    def __init__(self, roles=False):
        self.stairs, self.roles = Stairs(), roles

    def observation_space(self, agent):
        return Stairs.observation_space

    def action_space(self, agent):
        return spaces.Discrete(2 + (self.roles and agent == "right"))

    def reset(self, seed=None, options=None):
        self.agents = list(self.possible_agents)
        return tuple(dict.fromkeys(self.agents, each) for each in self.stairs.reset(seed=seed, options=options))

    def step(self, actions):
        results = self.stairs.step(0)
        self.agents = [] if results[2] else self.agents
        return tuple(dict.fromkeys(self.possible_agents, each) for each in results)


class Password(gymnasium.Env):
    """Shows a number, which is the right choice `delay` steps later. It pays nothing, so it needs a teacher."""

    observation_space = spaces.Discrete(4)
    action_space = spaces.Discrete(3)

    def __init__(self, delay=0):
        self.delay = delay

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.secret, self.time = int(self.np_random.integers(3)), 0
        return self.secret, {}

    def step(self, action):
        self.time += 1
        return 3, 0.0, self.time > self.delay, False, {"right": action == self.secret}


class Corridor(gymnasium.Env):
    """Pays only at the far end, which takes `length` steps forward in a row. Any other choice starts it again."""

    action_space = spaces.Discrete(3)

    def __init__(self, length=12):
        self.length, self.observation_space = length, spaces.Discrete(length + 1)

    def reset(self, *, seed=None, options=None):
        self.place = 0
        return 0, {}

    def step(self, action):
        self.place = self.place + 1 if action == self.place % 3 else 0
        return self.place, float(self.place == self.length), self.place == self.length, False, {}


gymnasium.register("Stairs-v0", Stairs)
gymnasium.register("Password-v0", Password)
gymnasium.register("Corridor-v0", Corridor, max_episode_steps=40)
STAIRS, PASSWORD, CORRIDOR = (f"{__name__}:{name}-v0" for name in ("Stairs", "Password", "Corridor"))
STAIRS_FOR_TWO = f"pettingzoo:{__name__}:StairsForTwo"
