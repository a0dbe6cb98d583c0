"""Small PettingZoo games whose every reward says whose it is. An observation is [agent, turn]."""

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

SEEN = spaces.Box(0, 99, (2,))


class Hunt(ParallelEnv):
    """A step earns ten times the agent plus the turn. Agent 1 dies in turn 1, and agent 3 joins in turn 1."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012
    possible_agents = ("wolf_1", "wolf_2", "sheep_3")

    def __init__(self, sheep_choices=3, render_mode=None):
        self.choices = {"wolf_1": 3, "wolf_2": 3, "sheep_3": sheep_choices}

    def observation_space(self, agent):
        return SEEN

    def action_space(self, agent):
        return spaces.Discrete(self.choices[agent])

    def reset(self, seed=None, options=None):
        self.turn, self.agents = 0, ["wolf_1", "wolf_2"]
        return self.observe(self.agents)

    def step(self, actions):
        assert sorted(actions) == sorted(self.agents)
        assert all(self.mask(agent)[action] for agent, action in actions.items())
        rewards = {agent: 10 * int(agent[-1]) + self.turn for agent in actions}
        dead = {agent: agent == "wolf_1" and self.turn == 1 for agent in actions}
        self.turn += 1
        present = self.agents + ["sheep_3"] * (self.turn == 1)
        self.agents = [agent for agent in present if not dead.get(agent) and self.turn < 3]
        observations, infos = self.observe(present)
        return observations, rewards, dead, dict.fromkeys(present, self.turn == 3), infos

    def mask(self, agent):
        return np.arange(self.choices[agent]) != self.turn % 2

    def observe(self, agents):
        infos = {agent: {"action_mask": self.mask(agent)} for agent in agents}
        return {agent: np.array([int(agent[-1]), self.turn], np.float32) for agent in agents}, infos

    def render(self):
        return np.full((8, 8, 3), 80 * self.turn, np.uint8)


parallel_env = Hunt

HUNT = f"pettingzoo:{__name__}"
TICTACTOE = "pettingzoo:pettingzoo.classic.tictactoe_v3"
