"""Small games with awkward spaces, registered on import as a user's own would be."""

import copy

import gymnasium
import numpy as np
from gymnasium import spaces

VECTOR = spaces.Box(-1, 1, (3,))
SPACES = {
    "box": (
        spaces.Box(-5, 5, (2, 3), np.float64),
        spaces.Box(np.array([-0.1, 2]), np.array([0.1, 5]), dtype=np.float64),
    ),
    "unbounded": (spaces.Box(-np.inf, np.inf, ()), spaces.Box(-np.inf, np.inf, (2, 2))),
    "integers": (spaces.Box(-3, 900, (2,), np.int16), spaces.Box(-2, 7, (2,), np.int32)),
    "discrete": (spaces.Discrete(5, start=-2), spaces.Discrete(3, start=10)),
    "multi-discrete": (spaces.MultiDiscrete([3, 2]), spaces.MultiDiscrete([[2, 4], [3, 2]], start=[[0, 1], [-1, 0]])),
    "multi-binary": (spaces.MultiBinary([2, 2]), spaces.MultiBinary(3)),
    "tuple": (spaces.Tuple([VECTOR, spaces.Discrete(2)]), spaces.Tuple([spaces.Box(0, 1, (1,)), spaces.Discrete(3)])),
    "dict": (
        spaces.Dict(left=VECTOR, right=VECTOR, deep=spaces.Dict(pair=spaces.Tuple([spaces.Discrete(3), VECTOR]))),
        spaces.Dict(aim=spaces.Box(-2, 2, (2,)), fire=spaces.Discrete(2), move=spaces.Discrete(4)),
    ),
    "channels-last": (spaces.Box(0, 255, (22, 20, 3), np.uint8), spaces.Discrete(2)),
    "masked": (spaces.Dict(board=VECTOR, action_mask=spaces.MultiBinary(5)), spaces.MultiDiscrete([3, 2])),
    "shares": (VECTOR, spaces.Box(0, 1, (3,))),
    "screen": (spaces.Box(0, 255, (1, 6, 5), np.uint8), spaces.Discrete(30)),
    "text": (spaces.Dict(chat=spaces.Text(5)), spaces.Discrete(2)),
    "dotted": (spaces.Dict({"a.b": VECTOR}), spaces.Discrete(2)),
}
PLAYABLE = [name for name in SPACES if name not in ("shares", "screen", "text", "dotted")]


class Strict(gymnasium.Env):
    """Shows random observations, ends at random, and fails on any action outside its space or its mask."""

    def __init__(self, spaces):
        self.observation_space, self.action_space = copy.deepcopy(SPACES[spaces])
        self.mask = None

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(seed)
        return self.observe(), {}

    def step(self, action):
        assert self.action_space.contains(action), action
        assert self.mask is None or (self.mask[action[0]] and self.mask[3 + action[1]]), (self.mask, action)
        return self.observe(), self.np_random.normal(), self.np_random.random() < 0.1, False, {}

    def observe(self):
        observation = self.observation_space.sample()
        if isinstance(observation, dict) and "action_mask" in observation:
            self.mask = observation["action_mask"]
            self.mask[[self.np_random.integers(3), 3 + self.np_random.integers(2)]] = 1
        return observation


class Counter(gymnasium.Env):
    """Shows its step count, in one array that it reuses, and pays 1 for ever. Only a time limit ends it."""

    observation_space = spaces.Box(0, 1000, (1,))
    action_space = spaces.Discrete(2)

    def __init__(self, increment=1):
        self.increment = float(increment)
        self.count = np.zeros(1, np.float32)

    def reset(self, *, seed=None, options=None):
        self.count[:] = 0
        return self.count, {}

    def step(self, action):
        self.count += self.increment
        return self.count, 1.0, False, False, {}


gymnasium.register("Strict-v0", Strict, max_episode_steps=9)
gymnasium.register("Counter-v0", Counter, max_episode_steps=5)
STRICT = f"{__name__}:Strict-v0"
COUNTER = f"{__name__}:Counter-v0"
