"""Two Q-learners, after Kulkarni et al., 2016. One sets goals; the other is paid for raising the first one's hopes."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor

from playcall_trainer.agents.base import Source
from playcall_trainer.agents.dqn import Dqn, QLearningSettings
from playcall_trainer.agents.targets import Target
from playcall_trainer.experience.actor import Actor, Step
from playcall_trainer.experience.explorers import DiscreteExploration, EpsilonGreedyExploration
from playcall_trainer.experience.replay import Batch, Replay, ReplaySettings
from playcall_trainer.experience.trajectory import Finals, Trajectory
from playcall_trainer.networks.hierarchy import Hierarchy, Manager
from playcall_trainer.networks.q_heads import QHead, QValues
from playcall_trainer.networks.senses import Senses
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.settings import Settings
from playcall_trainer.tensors import Tensors, detached, select
from playcall_trainer.transfers import download, upload


class MetaSettings(Settings):
    """A step of the meta-controller is a period."""

    memory_size: PositiveInt = 32
    n_step: PositiveInt = 2
    updates: PositiveInt = 1
    replay: ReplaySettings = ReplaySettings(capacity=5000, batch=32, sequence_length=4)
    exploration: DiscreteExploration = EpsilonGreedyExploration()


class HierarchicalSettings(QLearningSettings):
    kind: Literal["hierarchical"] = "hierarchical"
    head: Literal["plain", "duelling"] = "plain"
    goals: int = Field(4, ge=2)
    period: PositiveInt = 4
    game_reward_share: NonNegativeFloat = 1.0
    """Of the controller's reward. Zero is the classic form."""
    goal_units: tuple[PositiveInt, ...] = Field((64,), min_length=1)
    """Layers over the controller's features and its goal."""
    meta: MetaSettings = MetaSettings()
    learns_from: ClassVar[set[Source]] = {"games"}

    def build_network(self, senses: Senses) -> Hierarchy:
        trunk = Trunk(senses)
        join, size = senses.settings.layers.mlp(trunk.size + self.goals, self.goal_units)
        manager = Manager(trunk.size, self.goals, self.period, self.meta.memory_size)
        return Hierarchy(trunk, manager, join, QHead(QValues(size, senses, self.head), self.sample_epsilon))

    def build(self, actor: Actor) -> "Hierarchical":
        return Hierarchical(self, actor)


class Hierarchical(Dqn[HierarchicalSettings]):
    """The controller learns as any DQN does, with its goal as part of each stored view."""

    def __init__(self, settings: HierarchicalSettings, actor: Actor) -> None:
        super().__init__(settings, actor)
        meta = self._manager.meta
        self.explore_goals = settings.meta.exploration.build(actor)
        self.meta_replay = Replay(settings.meta.replay, meta, actor.games.count, settings.meta.n_step, self.clock)
        self.meta_target = Target(meta.network, settings.target)
        self.meta_optimiser = self.optimiser_of(meta.parameters())

    def collect(self) -> Tensors:
        with self._manager.exploring(lambda advice: self.explore_goals(advice, self.actor.starts[None])):
            return super().collect()

    @torch.no_grad()
    def remember(self, step: Step) -> None:
        steps = step.trajectory
        # Only now is it known what the previous action did to the meta-controller's hopes.
        self.replay.credit(self._rise_in_value(step).masked_fill(steps.starts[0], 0))
        view = steps.view | {"goal": step.prediction.state["goal"][None]}
        rewards = self.settings.game_reward_share * steps.rewards
        own = replace(steps, view=view, states=self._own_memory(steps.states), rewards=rewards)
        finals = step.finals and replace(step.finals, states=self._own_memory(step.finals.states))
        self.replay.add(replace(step, trajectory=own, finals=finals))
        self._remember_goals(step)

    def update(self, fresh: Tensors) -> Tensors:
        report = super().update(fresh)
        if report and self.meta_replay.ready:
            for batch in self.meta_replay.samples(self.settings.meta.updates):
                report |= {f"meta_{name}": term for name, term in self._learn_goals(batch).items()}
        return report

    def restart(self) -> None:
        super().restart()
        self.meta_replay.end_episodes()

    def _own_memory(self, states: Tensors) -> Tensors:
        return {name: states[name] for name in self.policy.network.trunk.memory.state_shapes}

    def _rise_in_value(self, step: Step) -> Tensor:
        state = step.trajectory.first_state
        before, after = (
            self._manager.advise(features, state).outputs["q_values"][0].amax(-1)
            for features in (state["features"], step.prediction.features[0])
        )
        return after - before

    def _remember_goals(self, step: Step) -> None:
        """A goal's row is written when it is picked, and gathers the rewards of the steps that it governs."""
        steps, picked = step.trajectory, step.prediction.outputs["goal"][..., None]
        seen = self._as_meta_sees(steps.states)
        nothing_yet = torch.zeros_like(steps.rewards), torch.ones_like(steps.discounts)
        rows = Trajectory(seen.view, seen.states, steps.starts, picked, *nothing_yet, steps.cuts)
        due = np.flatnonzero(download(steps.states["countdown"][0, :, 0]) == 0)
        if len(due):
            self.meta_replay.write(due, select(rows, (slice(None), upload(due, self.policy.device))))
        self.meta_replay.credit(steps.rewards[0], steps.discounts[0])
        if step.finals:
            self.meta_replay.write_finals(replace(step, trajectory=rows, finals=self._as_meta_sees(step.finals.states)))

    def _as_meta_sees(self, states: Tensors) -> Finals:
        memory = {name: states[name] for name in self._manager.meta.network.state_shapes}
        return Finals(self._manager.view(states["features"]), memory)

    def _learn_goals(self, batch: Batch) -> Tensors:
        terms = self.settings.loss(batch, self._manager.meta, self.meta_target.network, self.meta_replay)
        self.meta_optimiser.minimise(terms["q_loss"])
        self.meta_target.follow()
        return detached(terms)

    @property
    def _manager(self) -> Manager:
        assert isinstance(self.policy.network, Hierarchy)
        return self.policy.network.manager
