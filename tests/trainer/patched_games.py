"""A game with any observations and actions, and policies for them that have random weights and statistics."""

from collections import OrderedDict

import gymnasium
import numpy as np
import torch
from gymnasium import spaces

from playcall_trainer.export.graphs import TorchGraph
from playcall_trainer.export.parity import example_feeds
from playcall_trainer.recipe.files import parse_recipe
from playcall_trainer.recipe.spaces import game_spaces

SPACES = {
    "coin": spaces.Box(-1, 1, (2,)),
    "mine": spaces.Box(-5, 5, (2,)),
    "trap": spaces.Box(-5, 5, (2,)),
    "enemies": spaces.Sequence(spaces.Box(-5, 5, (3,))),
    "action_mask": spaces.MultiBinary(6),
    "move": spaces.Discrete(3),
    "fire": spaces.Discrete(3),
    "steer": spaces.Box(-1, 1, (1,)),
}


class Members(gymnasium.Env):
    """It pays for the move 1."""

    def __init__(self, sees=("coin", "mine"), does=("move", "fire")):
        self.observation_space, self.action_space = (
            spaces.Dict(OrderedDict((name, SPACES[name]) for name in names)) for names in (sees, does)
        )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.observe(), {}

    def step(self, action):
        return self.observe(), float(action.get("move") == 1), False, False, {}

    def observe(self):
        draw = self.np_random.uniform
        seen = {name: draw(-1, 1, 2) for name in ("coin", "mine", "trap")}
        seen |= {"enemies": tuple(draw(-1, 1, (self.np_random.integers(5), 3))), "action_mask": np.ones(6, np.int8)}
        return {name: seen[name] for name in self.observation_space}


gymnasium.register("Members-v0", Members, max_episode_steps=8)
SHORT = ["cartpole-ppo", "game={id: Members-v0}", "agent={kind: ppo, rollout: 8}", "evaluation.episodes=0", "steps=64"]


def stated(observations, actions, **keys):
    """A recipe for these spaces, and its untrained policy."""
    document = {"spaces": {"observations": observations, "actions": actions}, "episodes": "unread"} | keys
    if keys.get("agent", "ppo") not in ("bc", "dqn", "sac"):
        del document["episodes"]
    recipe = parse_recipe(document, "test")
    spec = game_spaces(recipe)
    return recipe, recipe.build_policy(spec.observations, spec.actions)


@torch.no_grad()
def as_if_trained(policy):
    for weight in policy.parameters():
        weight.add_(0.3 * torch.randn_like(weight))
    return with_statistics(policy)


def with_statistics(policy):
    """Each normaliser that has seen nothing yet sees some observations."""
    for member in policy.preprocessor.all_members:
        if member.normaliser and not member.normaliser.scale.any():
            member.normaliser.update(1 + 2 * torch.randn(50, *member.normaliser.shift.shape))
    return policy


def graph_of(policy):
    return TorchGraph(policy, policy.spec())


def feeds_for(policy, seed=0, batch=64):
    """Random inputs for a greedy first step."""
    return example_feeds(graph_of(policy), batch, np.random.default_rng(seed)) | {"sample": np.zeros(batch, bool)}
