"""UNREAL's auxiliary tasks (Jaderberg et al., 2017): losses on replayed steps, added at every gradient step."""

from dataclasses import dataclass

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from playcall_trainer.experience.replay.buffer import ReplayBatch
from playcall_trainer.experience.replay.reward_prediction import HISTORY, RewardPredictionReplay
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.networks.network import Prediction
from playcall_trainer.networks.pixel_control import PixelControlHead
from playcall_trainer.objectives.auxiliary import cell_changes, pixel_control_returns, reward_classes
from playcall_trainer.objectives.policy_gradients import policy_gradient_loss
from playcall_trainer.objectives.q_learning import greedy_value, q_of
from playcall_trainer.objectives.returns import lambda_returns
from playcall_trainer.objectives.values import value_loss, weighted_mean
from playcall_trainer.settings import Capacity, Fraction, Settings, Size
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import Tensors


class AuxiliarySettings(Settings):
    """The first four are the weights of the losses."""

    pixel_control: NonNegativeFloat = 1.0
    value_replay: NonNegativeFloat = 1.0
    reward_prediction: NonNegativeFloat = 0.1
    off_policy: NonNegativeFloat = 0.0
    cell: Size = 4
    """The side of a cell of pixel control."""
    pixel_discount: Fraction = 0.9
    capacity: Capacity = 20_000
    batch: Size = 4
    """Sequences per gradient step. Reward prediction takes twice as many examples."""
    sequence_length: Size = 16


@dataclass(frozen=True)
class AuxiliaryOutput:
    predictions: Tensor
    targets: Tensor


class AuxiliaryTasks(Stateful):
    saved = ("heads", "replay")

    def __init__(self, settings: AuxiliarySettings, source: ExperienceSource) -> None:
        self._settings, self._policy = settings, source.policy
        preprocessor, trunk = source.policy.preprocessor, source.policy.network.trunk
        self.heads = nn.ModuleDict()
        if settings.pixel_control:
            self.heads["pixel_control"] = PixelControlHead(trunk.size, preprocessor, settings.cell)
        if settings.reward_prediction:
            hidden, size = preprocessor.settings.layers.mlp(HISTORY * trunk.encoders.size, [64])
            self.heads["reward_prediction"] = nn.Sequential(
                hidden, preprocessor.settings.layers.linear(size, 3, gain=0.1)
            )
        self.heads.to(source.policy.device)
        self.replay = RewardPredictionReplay(
            settings.capacity, settings.batch, settings.sequence_length, source.policy, source.count, source.clock
        )

    def loss(self) -> tuple[Tensor | float, Tensors]:
        """The weighted sum, and its terms."""
        terms = self._terms() if self.replay.ready else {}
        total = sum(getattr(self._settings, task) * term for task, term in terms.items())
        return total, {f"{task}_loss": term for task, term in terms.items()}

    def unroll(self, batch: ReplayBatch) -> Prediction:
        prediction: Prediction = self._policy.network(batch.inputs, batch.state, batch.starts)
        return prediction

    def value_replay(self, batch: ReplayBatch, prediction: Prediction) -> AuxiliaryOutput:
        values = prediction.outputs["value"]
        return AuxiliaryOutput(
            values[:-1], lambda_returns(batch.sums, batch.discounts, values[1:].detach(), batch.truncations, 1.0)
        )

    def pixel_control(self, batch: ReplayBatch, prediction: Prediction) -> AuxiliaryOutput:
        """[L, B, cells, branches], against targets with one branch."""
        head, settings = self.heads["pixel_control"], self._settings
        assert isinstance(head, PixelControlHead)
        q = head(prediction.features, batch.inputs.get("mask"))
        with torch.no_grad():
            changes, next_best = cell_changes(head.frames(batch.inputs), settings.cell), greedy_value(q[1:], q[1:])
            targets = pixel_control_returns(
                changes, batch.discounts > 0, next_best, batch.truncations, settings.pixel_discount
            )
        return AuxiliaryOutput(q_of(q[:-1], batch.actions[:, :, None].expand(q[:-1].shape[:-1])), targets[..., None])

    def reward_prediction(self, count: int) -> AuxiliaryOutput | None:
        """Logits [N, 3] and classes [N]."""
        if not (examples := self.replay.examples(count)):
            return None
        inputs, rewards = examples
        features = self._policy.network.trunk.encoders(inputs).transpose(0, 1).flatten(1)
        return AuxiliaryOutput(self.heads["reward_prediction"](features), reward_classes(rewards))

    def _terms(self) -> Tensors:
        settings, terms = self._settings, {}
        if settings.value_replay or settings.off_policy or settings.pixel_control:
            batch = self.replay.sample()
            prediction = self.unroll(batch)
            values = self.value_replay(batch, prediction)
            advantages = values.targets - values.predictions
            losses = {"value_replay": value_loss(advantages, "squared")}
            if settings.off_policy:
                # The last row is only for bootstrapping, so its action is padding.
                log_probs = prediction.distribution.log_prob(torch.cat([batch.actions, batch.actions[-1:]]))[:-1]
                losses["off_policy"] = policy_gradient_loss(log_probs, advantages) + losses["value_replay"]
            if settings.pixel_control:
                control = self.pixel_control(batch, prediction)
                losses["pixel_control"] = value_loss(control.targets - control.predictions, "squared").mean((2, 3))
            terms = {task: weighted_mean(loss, batch.weights) for task, loss in losses.items()}
        if settings.reward_prediction and (signs := self.reward_prediction(2 * settings.batch)):
            terms["reward_prediction"] = cross_entropy(signs.predictions, signs.targets)
        return terms
