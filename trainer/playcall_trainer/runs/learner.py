"""One process's share of a run: its source of experience, its algorithm and its random streams."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from playcall.errors import BadInput, PolicyFailed
from playcall.formats.spec import PolicySpec
from playcall_trainer import ranks
from playcall_trainer.agents.base import Algorithm
from playcall_trainer.experience.source import draw_seed
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.networks.precision import encoding_in
from playcall_trainer.runs.checkpoints import Checkpoint, about
from playcall_trainer.runs.console import console
from playcall_trainer.runs.devices import choose_threads, keep_freed_memory
from playcall_trainer.runs.recipe import Recipe
from playcall_trainer.runs.sources import describe, game_spaces, open_source
from playcall_trainer.schedules import Clock
from playcall_trainer.tensors import Tensors


class Learner:
    def __init__(
        self,
        recipe: Recipe,
        device: torch.device,
        start_from: Checkpoint | None = None,
        on_untrained: Callable[[TorchPolicy, PolicySpec], None] | None = None,
    ) -> None:
        """`on_untrained` gets the initial weights before any experience is read, as games may need them first."""
        agent, processes = recipe.agent, ranks.count()
        if processes > 1 and not agent.data_parallel:
            raise BadInput(f"this {agent.kind} runs in one process; under torchrun use ppo or a2c, with no replay")
        if recipe.game and recipe.game.copies % processes:
            raise BadInput(f'"game.copies" is {recipe.game.copies}, which {processes} processes cannot share equally')
        random = np.random.default_rng(recipe.seed)
        weights_seed, training_seed, self.evaluation_seed = (draw_seed(random) for _ in range(3))

        self.spaces = game_spaces(recipe)
        if not (recipe.game or recipe.spaces):
            console.print(
                f'From the recordings, the actions are {describe(self.spaces.actions)}; "spaces" can say otherwise'
            )
        torch.manual_seed(weights_seed)
        self.policy = recipe.build_policy(self.spaces.observations, self.spaces.actions).to(device)
        if start_from:
            start_from.initialise(self.policy)
        choose_threads(self.policy)
        keep_freed_memory()
        if processes > 1:
            self.policy.load_state_dict(ranks.from_first(self.policy.state_dict()))
            training_seed += ranks.rank()
            torch.manual_seed(training_seed)
        if on_untrained:
            on_untrained(self.policy, self.policy.spec(self.spaces.game, about(recipe, steps=0)))
        self._precision = recipe.precision
        self.clock = Clock(recipe.steps)
        self.source = open_source(recipe, self.policy, self.clock, training_seed)
        self.agent: Algorithm[Any, Any] = agent.build(self.source)

    def train_round(self) -> dict[str, float]:
        """One round, and the scalars that the agent reports for it."""
        with self.policy.parameter_noise(), encoding_in(self._precision):
            report = self.agent.update(self.agent.collect())
        scalars = dict(zip(report, torch.stack(list(report.values())).tolist(), strict=True)) if report else {}
        if not all(map(math.isfinite, scalars.values())):
            self._require_finite(report)
        return scalars

    def weights(self) -> Tensors:
        weights = self.policy.state_dict()
        self._require_finite(weights)
        return weights

    def state_dict(self) -> dict[str, Any]:
        """Everything but the weights."""
        on_gpu = self.policy.device.type == "cuda"
        return {
            "agent": self.agent.state_dict(),
            "source": self.source.state_dict(),
            "random": torch.get_rng_state(),
            "gpu_random": torch.cuda.get_rng_state() if on_gpu else None,
        }

    def resume(self, steps: int, weights: Tensors, states: list[dict[str, Any]]) -> None:
        """`states` holds what each process of the run saved."""
        self.clock.steps = steps
        self.policy.load_state_dict(weights)
        state = states[ranks.rank() % len(states)]
        self.agent.load_state_dict(state["agent"])
        if len(states) == ranks.count():
            continues = self.source.resume(state["source"])
            torch.set_rng_state(state["random"])
            if state["gpu_random"] is not None and self.policy.device.type == "cuda":
                torch.cuda.set_rng_state(state["gpu_random"])
        else:
            continues = False
            self.source.reward_shaper.load_statistics(state["source"]["reward_shaper"])
        if not continues:
            console.print("warning: the games cannot be restored, so they start fresh episodes")
            self.agent.restart()

    def close(self) -> None:
        self.agent.close()
        self.source.close()

    def _require_finite(self, tensors: Tensors) -> None:
        for name, tensor in tensors.items():
            if not tensor.isfinite().all():
                raise PolicyFailed(
                    f"{name} stopped being finite by step {self.clock.steps:,}, though the game's numbers were; "
                    'lower "agent.learning_rate", or rescale with "agent.rewards"'
                )
