"""Curiosity by random network distillation (Burda et al., 2018).

A predictor learns to match a fixed random network on the observations that the policy has met. Its error on a step's
next observation is that step's intrinsic reward, so it is high wherever the policy has seldom been.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from pydantic import PositiveFloat
from torch import Tensor, nn

from playcall_trainer import ranks
from playcall_trainer.agents.shared.optimiser import Optimiser, OptimiserSettings
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Trajectory, as_sequences
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.trunk import Encoders
from playcall_trainer.objectives.returns import lambda_returns
from playcall_trainer.objectives.values import value_loss
from playcall_trainer.schedules import Schedule, constant
from playcall_trainer.settings import Fraction, Settings
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import Tensors, select

_UNITS, _FEATURES = (128,), 32
_LAMBDA = 0.95
_STEPS_IN_A_MINIBATCH, _MOST_MINIBATCHES = 128, 8
_LARGEST_REWARD = 10.0


class CuriositySettings(Settings):
    weight: Schedule = Schedule(start=1.0)
    """Of the intrinsic advantages, beside the game's."""
    discount: Fraction = 0.99
    learning_rate: PositiveFloat = 1e-3

    @classmethod
    def expand(cls, given: Any) -> Any:
        return {} if given is True else given


class _Network(nn.Module):
    """From the inputs of steps [T, B] to [T, B, outputs], with encoders like the policy's and no memory."""

    def __init__(self, preprocessor: Preprocessor, units: Sequence[int], outputs: int) -> None:
        super().__init__()
        self.encoders = Encoders(preprocessor, units)
        self.head = nn.Linear(self.encoders.size, outputs)

    def forward(self, inputs: Tensors) -> Tensor:
        outputs: Tensor = self.head(self.encoders(inputs))
        return outputs


class Curiosity(Stateful):
    """Estimates advantages of the intrinsic rewards, which an algorithm adds to those of the game's rewards.

    They have a critic of their own, so the policy's `value` stays an estimate of the game's return. As in the paper,
    intrinsic returns run on past the end of an episode. Otherwise a curious agent would avoid the goal that ends it.
    """

    saved = ("_networks", "_optimiser")

    def __init__(self, settings: CuriositySettings, source: ExperienceSource) -> None:
        self._settings, self._policy, self._clock = settings, source.policy, source.clock
        preprocessor = source.policy.preprocessor
        networks = {
            "target": _Network(preprocessor, _UNITS, _FEATURES),
            "predictor": _Network(preprocessor, _UNITS * 2, _FEATURES),
            "critic": _Network(preprocessor, _UNITS, 1),
        }
        self._networks = nn.ModuleDict(networks).to(source.policy.device).eval()
        self._networks.load_state_dict(ranks.from_first(self._networks.state_dict()))
        learnt = [*networks["predictor"].parameters(), *networks["critic"].parameters()]
        self._optimiser = Optimiser(
            learnt, OptimiserSettings(clip_norm=None), constant(settings.learning_rate), source.clock
        )

    def learn(self, steps: Trajectory) -> tuple[Tensor, Tensors]:
        """The weighted intrinsic advantages [T, B] of a rollout, and scalars to log. It then trains on that rollout."""
        with torch.no_grad():
            inputs = self._inputs(steps.observations)
            targets, values = self._networks["target"](inputs), self._networks["critic"](inputs).squeeze(-1)
            errors = (self._networks["predictor"](inputs) - targets).square().mean(-1)
            returns = self._returns(steps, errors, values)
        self._fit(as_sequences({"inputs": inputs, "targets": targets, "returns": returns}, 1))
        advantages = self._settings.weight.at(self._clock) * (returns - values)
        return advantages, {"novelty": errors.mean(), "curiosity_value": values.mean()}

    def _inputs(self, stacked: Tensors) -> Tensors:
        """The last action and reward are blanked, since an agent could vary them without going anywhere."""
        inputs: Tensors = self._policy.preprocessor(stacked)
        return inputs | {key: torch.zeros_like(inputs[key]) for key in ("last_action", "last_reward") if key in inputs}

    def _returns(self, steps: Trajectory, errors: Tensor, values: Tensor) -> Tensor:
        """A rollout does not hold what followed the end of an episode, so there a step's own observation stands in."""
        discount, ended = self._settings.discount, steps.truncations | (steps.discounts == 0)
        mean = errors.mean()
        ranks.average([mean])
        scale = math.sqrt(1 - discount**2) / (mean + 1e-12)
        rewards = (scale * (torch.where(ended, errors, errors.roll(-1, 0)) - mean)).clamp(max=_LARGEST_REWARD)
        next_values = torch.cat([values[1:], values[-1:]])
        return lambda_returns(
            rewards, torch.full_like(rewards, discount), next_values, torch.zeros_like(ended), _LAMBDA
        )

    def _fit(self, steps: dict[str, Any]) -> None:
        """One pass over steps [1, N]."""
        count = steps["returns"].shape[1]
        minibatches = min(math.ceil(count / _STEPS_IN_A_MINIBATCH), _MOST_MINIBATCHES)
        for rows in torch.randperm(count, device=self._policy.device).tensor_split(minibatches):
            batch = select(steps, (slice(None), rows))
            errors = self._networks["predictor"](batch["inputs"]) - batch["targets"]
            misses = self._networks["critic"](batch["inputs"]).squeeze(-1) - batch["returns"]
            self._optimiser.minimise(errors.square().mean() + value_loss(misses, "huber").mean())
