"""Fits a trained actor-critic to one new task with a few updates."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import torch

from playcall.errors import BadInput
from playcall.formats.spec import PolicySpec
from playcall.games import make_games
from playcall.games.adapters.vector_env import rests
from playcall.games.episodes import check_fit
from playcall.games.periods import LEARNT_ON, learnt_on, period_of
from playcall_trainer.agents.a2c import A2cSettings
from playcall_trainer.agents.maml import MamlSettings, inner_loop
from playcall_trainer.agents.ppo import PpoSettings
from playcall_trainer.experience.games import GameSource
from playcall_trainer.experience.source import draw_seed
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.runs.devices import configure_torch
from playcall_trainer.runs.storage.checkpoints import Checkpoint
from playcall_trainer.schedules import Clock


def adapt(
    checkpoint: Checkpoint, options: dict[str, object], shots: int, seed: int, device: torch.device
) -> tuple[TorchPolicy, PolicySpec]:
    """`options` override the game's own. A shot is one rollout and one update of the inner agent."""
    recipe, agent = checkpoint.recipe, checkpoint.recipe.agent
    inner = agent.inner if isinstance(agent, MamlSettings) else agent
    if not (isinstance(inner, PpoSettings | A2cSettings) and recipe.game and checkpoint.spec.game):
        raise BadInput(f"only a run of maml, ppo or a2c can be adapted, and this is {agent.kind}")
    if agent.rewards.normalise and not checkpoint.reward_statistics:
        raise BadInput("this checkpoint is too old to hold the scale of the rewards; pass the run's folder")
    inner = inner.model_copy(update={"self_imitation": None, "auxiliary": None})
    policy, random = checkpoint.policy().to(device), np.random.default_rng(seed)
    configure_torch(policy)
    torch.manual_seed(draw_seed(random))
    task = replace(recipe.game.spec, options=recipe.game.spec.options | options)
    with closing(make_games(task, recipe.game.copies)) as games:
        check_fit(games, checkpoint.spec)
        if rests(games):
            raise BadInput("a policy cannot adapt on a vector that resets a copy on the step after its episode")
        # The schedules start again, and run their course over the shots.
        clock = Clock(total=(shots + 1) * inner.rollout * games.count)
        source = GameSource(games, policy, clock, draw_seed(random), agent.discount, agent.rewards)
        if agent.rewards.normalise:
            # The critic's values are in the units that training ended with.
            source.reward_shaper.load_statistics(checkpoint.reward_statistics)
        inner_loop(inner.build(source), shots)
        period = period_of(games)
    game = replace(checkpoint.spec.game, options=checkpoint.spec.game.options | options)
    about = {key: value for key, value in checkpoint.spec.about.items() if key != "evaluation_return"}
    if period:
        about[LEARNT_ON] = f"{learnt_on(checkpoint.spec, task)} {period.dates}".strip()
    return policy, replace(checkpoint.spec, game=game, about=about | {"shots": str(shots)})
