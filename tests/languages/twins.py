"""The same games played twice, by another language's Agents and by the Python client."""

import numpy as np

from tests.languages.driver import Turn

GAMES = 5
ONES = Turn([1, 1])
SEED = 2**63 + 7


class Twins:
    def __init__(self, client, driver, policy, addresses, *, sample=True, **options):
        self._driver = driver
        self._agents = client.agents(policy, GAMES, sample=sample, seed=SEED)
        spec = client.describe(policy).spec
        self._shape, self._output = (GAMES, *spec.observations[0].shape), spec.outputs[0].name
        self._random = np.random.default_rng(0)
        driver.open(policy, addresses, count=GAMES, sample=sample, seed=SEED, **options)

    def agree_for(self, steps):
        """Plays on, with rewards and episode starts, and checks that each action and output is exactly Python's."""
        for _ in range(steps):
            observations = self._random.normal(size=self._shape).astype(np.float32)
            rewards = self._random.normal(size=GAMES).astype(np.float32)
            starts = self._random.random(GAMES) < 0.1
            games = zip(observations.tolist(), rewards.tolist(), starts.tolist(), strict=True)
            decisions = self._driver.step([Turn(*game) for game in games], [self._output])
            expected = self._agents.step(observations, rewards, starts, outputs=[self._output])
            assert actions(decisions) == _rows(expected.action)
            outputs = [decision["outputs"][self._output] for decision in decisions]
            assert outputs == _rows(expected.outputs[self._output])
            assert [decision["version"] for decision in decisions] == list(expected.version)


def actions(decisions):
    return [decision["action"][""] for decision in decisions]


def _rows(values):
    return np.reshape(values, (len(values), -1)).tolist()
