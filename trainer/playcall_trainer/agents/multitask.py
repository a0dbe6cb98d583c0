"""One DQN for the several games of a composite, each with its own rewards, discounts and loss.

With `tail_units`, and an encoder for each member, it is a Hydra: heads and tails around a shared body.
"""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
import torch
from torch import Tensor, nn

from playcall.errors import BadInput
from playcall_trainer.agents.dqn import Dqn, QLearningSettings
from playcall_trainer.agents.shared.base import Defaults, SourceKind
from playcall_trainer.experience.replay.buffer import ReplayBatch, ReplayBuffer
from playcall_trainer.experience.rewards import RewardShaper
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Transition
from playcall_trainer.networks.network import Network, Prediction
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.q_heads import MemberQValues, QHead
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.objectives.q_learning import q_of
from playcall_trainer.objectives.returns import n_step_returns
from playcall_trainer.objectives.values import value_loss
from playcall_trainer.settings import Fraction, Units
from playcall_trainer.tensors import Tensors
from playcall_trainer.transfers import upload

COMPOSITE = "playcall/Composite-v0"


class MultitaskSettings(QLearningSettings):
    kind: Literal["multitask_dqn"] = "multitask_dqn"
    head: Literal["plain", "duelling"] = "plain"
    tail_units: Units = ()
    """Hidden layers for each member, after the shared ones."""
    discounts: dict[str, Fraction] = {}
    """For single members, in place of `discount`."""
    learns_from: ClassVar[set[SourceKind]] = {"games"}
    defaults: ClassVar[Defaults] = QLearningSettings.defaults | {"replay": {"batch": 32, "sequence_length": 4}}

    def check(self, network: NetworkSettings) -> None:
        if network.memory or network.frames > 1:
            raise ValueError("multitask_dqn takes no memory and no frames: its members' episodes start at other times")

    def build_network(self, preprocessor: Preprocessor) -> Network:
        trunk = Trunk(preprocessor)
        return Network(
            trunk, QHead(MemberQValues(trunk.size, preprocessor, self.head, self.tail_units), self.sample_epsilon)
        )

    def build(self, source: ExperienceSource) -> "Multitask":
        if not source.game or source.game.id != COMPOSITE:
            raise BadInput(f'multitask_dqn plays "{COMPOSITE}"; for one game use "dqn"')
        return Multitask(self, source)


class Multitask(Dqn[MultitaskSettings]):
    """Learns from short sequences, since each member's episodes end at different steps."""

    def __init__(self, settings: MultitaskSettings, source: ExperienceSource) -> None:
        super().__init__(settings, source)
        self.gradient_step.obstacle = "multitask_dqn sums its returns in place, which cannot be compiled"
        spaces = self.policy.preprocessor.actions.spaces
        owners = [space.name.partition(".")[0] for space in spaces for _ in space.choices]
        self._members = list(dict.fromkeys(owners))
        for name in settings.discounts.keys() - set(owners):
            raise BadInput(f'"agent.discounts" names "{name}", but the members are {self._members}')
        self._owners = torch.tensor([self._members.index(name) for name in owners], device=self.policy.device)
        self._discounts = np.array([settings.discounts.get(name, settings.discount) for name in self._members], "f")
        self._shapers = [RewardShaper(settings.rewards, source.count) for _ in self._members]
        self.shapers = nn.ModuleList(self._shapers).to(self.policy.device)

    def build_replay(self) -> ReplayBuffer:
        return ReplayBuffer(self.settings.replay, self.policy, self.source.count, 1, self.clock, sequences=True)

    def store(self, step: Transition) -> None:
        earned, terminated, resting = (
            np.array([[info["members"][name][key] for name in self._members] for info in step.timestep.infos])
            for key in ("reward", "terminated", "resting")
        )
        earned = np.stack([shaper.limiter.limit_all(earned[:, at]) for at, shaper in enumerate(self._shapers)], 1)
        rewards, discounts, carried, playing = (
            upload(each, self.policy.device)
            for each in (earned.astype(np.float32), self._discounts * ~terminated, self._discounts * ~resting, ~resting)
        )
        carried = carried * ~step.trajectory.starts[0, :, None]
        shaped = torch.stack([shape(rewards[:, at], carried[:, at]) for at, shape in enumerate(self._shapers)], 1)
        own = {"rewards": shaped[None], "discounts": discounts[None], "playing": playing[None]}
        self.replay.add(
            replace(step, trajectory=replace(step.trajectory, observations=step.trajectory.observations | own))
        )

    def loss(self, batch: ReplayBatch) -> tuple[Tensors, Tensor]:
        """All tensors are [L, B, branches]. Each branch learns from its own member's rewards."""
        rewards, discounts, playing = (batch.inputs[k][..., self._owners] for k in ("rewards", "discounts", "playing"))
        q = self._q(self.policy.network(batch.inputs, {}))
        with torch.no_grad():
            next_q = self._q(self.target.network(batch.inputs, {}))[1:]
            next_values = q_of(next_q, (q[1:] if self.settings.double else next_q).argmax(-1))
            truncations = batch.truncations[..., None] | ~playing[1:]
            targets = n_step_returns(rewards[:-1], discounts[:-1], next_values, truncations, self.settings.n_step)
        errors = (targets - q_of(q[:-1], batch.actions)) * playing[:-1]
        weights = batch.weights[..., None] * playing[:-1]
        losses = (value_loss(errors, self.settings.value_loss) * weights).sum((0, 1))
        losses = losses / weights.count_nonzero((0, 1)).clamp(min=1)
        by_member = losses.new_zeros(len(self._members)).index_add(0, self._owners, losses)
        terms = {f"{name}_q_loss": by_member[at] for at, name in enumerate(self._members)}
        return {"q_loss": by_member.sum()} | terms, errors

    def _q(self, prediction: Prediction) -> Tensor:
        return self.policy.preprocessor.actions.table(prediction.outputs["q_values"])
