"""What a group's agents must do, worked out with onnxruntime alone: no client, server or batching."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import onnxruntime

from playcall.formats.noise import noise


@dataclass
class Life:
    seed: int
    version: int | None = None
    steps: int = 0
    state: dict = field(default_factory=lambda: dict.fromkeys(("hidden", "cell"), np.zeros((1, 4), np.float32)))
    unsent_reward: float = 0
    episode_return: float = 0


class Reference:
    """For the policy of `write_recurrent`."""

    def __init__(self, seed, sample=True):
        self.lives = {}
        self.episodes, self.returns = Counter(), Counter()
        self._seed, self._sample = seed, sample
        self._sessions = {}

    def publish(self, version, path):
        self._sessions[version] = onnxruntime.InferenceSession(path)

    def submit(self, key, reward):
        if key not in self.lives:
            self.lives[key] = Life(self._seed)
            self._seed += 1
        self.lives[key].unsent_reward += reward

    def step(self, key, observation):
        """The action, the logits and the version."""
        life = self.lives[key]
        reward, life.unsent_reward = life.unsent_reward, 0
        if life.steps == 0:
            life.version, reward = max(self._sessions), 0
        life.steps += 1
        life.episode_return += reward
        inputs = {f"state.{name}": state for name, state in life.state.items()}
        inputs |= {"observation": np.float32([observation]), "reward": np.float32([reward])}
        inputs |= {"sample": np.array([self._sample]), "noise": noise([life.seed], [life.steps], 4)}
        names = ["action", "output.logits", "next_state.hidden", "next_state.cell"]
        action, logits, life.state["hidden"], life.state["cell"] = self._sessions[life.version].run(names, inputs)
        return action.tolist(), logits[0].tolist(), life.version

    def forget(self, key):
        """The next step begins an episode in the same session, whose seed and step numbers go on."""
        life = self.lives[key]
        life.state, life.unsent_reward = Life(life.seed).state, 0

    def finish(self, key, reward):
        life = self.lives.pop(key)
        if life.steps:
            self.episodes[life.version] += 1
            self.returns[life.version] += life.episode_return + life.unsent_reward + reward
