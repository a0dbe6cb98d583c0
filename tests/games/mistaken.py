"""Games with the mistakes and the odd spaces that real ones have. The option `fault` chooses one."""

import gymnasium
import numpy as np
from gymnasium import spaces

PAIR = spaces.Dict(near=spaces.Discrete(2), far=spaces.Discrete(2))
FAULTS = {
    "fractions as bytes": {"observation_space": spaces.Box(0, 255, (2,), np.uint8), "shown": np.array([0.25, 1])},
    "counts from one": {"observation_space": spaces.Discrete(3), "shown": 3},
    "another size": {"shown": np.zeros(5, np.float32)},
    "another size later": {"later": np.zeros(5, np.float32)},
    "no observation": {"later": None},
    "a member too many": {"observation_space": PAIR, "shown": {"near": 0, "far": 0, "wide": 1}},
    "a member lost": {"observation_space": PAIR, "shown": {"near": 0, "far": 0}, "later": {"near": 0}},
    "nothing allowed": {
        "observation_space": spaces.Dict(action_mask=spaces.MultiBinary(2), near=spaces.Discrete(2)),
        "shown": {"action_mask": [0, 0], "near": 0},
    },
    "old step": {"step": lambda action: (np.zeros(2, np.float32), 0.0, False, {})},
    "old reset": {"reset": lambda seed, options: np.zeros(2, np.float32)},
    "old seeding": {},
    "reward in an array": {"reward": np.array([1.0])},
    "two rewards": {"reward": np.array([1.0, 2.0])},
    "int16": {"action_space": spaces.Box(-3, 3, (2,), np.int16)},
    "binary": {"action_space": spaces.MultiBinary(2)},
    "int32 choices": {"action_space": spaces.MultiDiscrete([2, 2], dtype=np.int32)},
    "float16 scalar": {"action_space": spaces.Box(-1, 1, (), np.float16)},
    "pinned": {"action_space": spaces.Box(np.array([-2, 0.3]), np.array([2, 0.3]), dtype=np.float64)},
    "board": {"observation_space": spaces.Box(0, 1, (8, 8, 111)), "shown": np.zeros((8, 8, 111), bool)},
}


class Mistaken(gymnasium.Env):
    observation_space = spaces.Box(-1, 1, (2,))
    action_space = spaces.Discrete(2)
    shown, reward = np.zeros(2, np.float32), 0

    def __init__(self, fault):
        if fault == "type error":
            len(5)
        vars(self).update(FAULTS[fault])
        if fault == "old seeding":
            self.reset = OldSeeding().reset

    def reset(self, *, seed=None, options=None):
        return self.shown, {}

    def step(self, action):
        assert self.action_space.contains(action), action
        return getattr(self, "later", self.shown), self.reward, False, False, {"action": action}


class OldSeeding:
    def reset(self): ...


gymnasium.register("Mistaken-v0", Mistaken, max_episode_steps=4)
MISTAKEN = f"{__name__}:Mistaken-v0"
