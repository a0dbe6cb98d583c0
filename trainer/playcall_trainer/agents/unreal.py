"""UNREAL's auxiliary tasks (Jaderberg et al., 2017): losses on replayed play, added to each of the agent's own."""

from dataclasses import dataclass

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from playcall_trainer.experience.actor import Actor, Step
from playcall_trainer.experience.lead_ups import LEAD_UP, LeadUpReplay
from playcall_trainer.experience.replay import Batch
from playcall_trainer.networks.network import Prediction
from playcall_trainer.networks.pixel_control import PixelControlHead
from playcall_trainer.objectives.auxiliary import cell_changes, pixel_control_returns, reward_classes
from playcall_trainer.objectives.policy_gradients import policy_gradient_loss
from playcall_trainer.objectives.q_learning import greedy_value, q_of
from playcall_trainer.objectives.returns import lambda_returns
from playcall_trainer.objectives.values import value_loss, weighted_mean
from playcall_trainer.settings import Fraction, Settings
from playcall_trainer.stateful import Stateful
from playcall_trainer.tensors import Tensors


class AuxiliarySettings(Settings):
    """The first four are the weights of the losses."""

    pixel_control: NonNegativeFloat = 1.0
    value_replay: NonNegativeFloat = 1.0
    reward_prediction: NonNegativeFloat = 0.1
    off_policy: NonNegativeFloat = 0.0
    cell: PositiveInt = 4
    """The side of a cell of pixel control."""
    pixel_discount: Fraction = 0.9
    capacity: PositiveInt = 20_000
    batch: PositiveInt = 4
    """Sequences per gradient step. Reward prediction takes twice as many examples."""
    sequence_length: PositiveInt = 16


@dataclass(frozen=True)
class Attempt:
    guesses: Tensor
    targets: Tensor


class AuxiliaryTasks(Stateful):
    saved = ("heads", "replay")

    def __init__(self, settings: AuxiliarySettings, actor: Actor) -> None:
        self._settings, self._policy = settings, actor.policy
        senses, trunk = actor.policy.senses, actor.policy.network.trunk
        self.heads = nn.ModuleDict()
        if settings.pixel_control:
            self.heads["pixel_control"] = PixelControlHead(trunk.size, senses, settings.cell)
        if settings.reward_prediction:
            hidden, size = senses.settings.layers.mlp(LEAD_UP * trunk.encoders.size, [64])
            self.heads["reward_prediction"] = nn.Sequential(hidden, senses.settings.layers.linear(size, 3, gain=0.1))
        self.heads.to(actor.policy.device)
        self.replay = LeadUpReplay(
            settings.capacity, settings.batch, settings.sequence_length, actor.policy, actor.games.count, actor.clock
        )

    def remember(self, step: Step) -> None:
        self.replay.add(step)

    def loss(self) -> tuple[Tensor | float, Tensors]:
        """The weighted sum, and its terms."""
        terms = self._terms() if self.replay.ready else {}
        total = sum(getattr(self._settings, task) * term for task, term in terms.items())
        return total, {f"{task}_loss": term for task, term in terms.items()}

    def unroll(self, batch: Batch) -> Prediction:
        prediction: Prediction = self._policy.network(batch.inputs, batch.state, batch.starts)
        return prediction

    def value_replay(self, batch: Batch, prediction: Prediction) -> Attempt:
        values = prediction.outputs["value"]
        return Attempt(values[:-1], lambda_returns(batch.sums, batch.discounts, values[1:].detach(), batch.cuts, 1.0))

    def pixel_control(self, batch: Batch, prediction: Prediction) -> Attempt:
        """[L, B, cells, branches], against targets with one branch."""
        head, settings = self.heads["pixel_control"], self._settings
        assert isinstance(head, PixelControlHead)
        q = head(prediction.features, batch.inputs.get("mask"))
        with torch.no_grad():
            changes, next_best = cell_changes(head.frames(batch.inputs), settings.cell), greedy_value(q[1:], q[1:])
            targets = pixel_control_returns(
                changes, batch.discounts > 0, next_best, batch.cuts, settings.pixel_discount
            )
        return Attempt(q_of(q[:-1], batch.actions[:, :, None].expand(q[:-1].shape[:-1])), targets[..., None])

    def reward_prediction(self, count: int) -> Attempt | None:
        """Logits [N, 3] and classes [N]."""
        if not (lead_ups := self.replay.lead_ups(count)):
            return None
        inputs, rewards = lead_ups
        features = self._policy.network.trunk.encoders(inputs).transpose(0, 1).flatten(1)
        return Attempt(self.heads["reward_prediction"](features), reward_classes(rewards))

    def _terms(self) -> Tensors:
        settings, terms = self._settings, {}
        if settings.value_replay or settings.off_policy or settings.pixel_control:
            batch = self.replay.sample()
            prediction = self.unroll(batch)
            values = self.value_replay(batch, prediction)
            advantages = values.targets - values.guesses
            losses = {"value_replay": value_loss(advantages, "squared")}
            if settings.off_policy:
                # The last row has no action to judge, so any will do there.
                log_probs = prediction.distribution.log_prob(torch.cat([batch.actions, batch.actions[-1:]]))[:-1]
                losses["off_policy"] = policy_gradient_loss(log_probs, advantages) + losses["value_replay"]
            if settings.pixel_control:
                control = self.pixel_control(batch, prediction)
                losses["pixel_control"] = value_loss(control.targets - control.guesses, "squared").mean((2, 3))
            terms = {task: weighted_mean(loss, batch.weights) for task, loss in losses.items()}
        if settings.reward_prediction and (signs := self.reward_prediction(2 * settings.batch)):
            terms["reward_prediction"] = cross_entropy(signs.guesses, signs.targets)
        return terms
