"""Hierarchical DQN, after Kulkarni et al., 2016.

A meta-controller sets goals. The controller's intrinsic reward is the rise in the meta-controller's value.
"""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor

from playcall_trainer.agents.dqn import Dqn, QLearningSettings
from playcall_trainer.agents.shared.base import Defaults, SourceKind
from playcall_trainer.agents.shared.targets import TargetNetwork
from playcall_trainer.experience.explorers import DiscreteExploration, EpsilonGreedyExploration
from playcall_trainer.experience.replay.buffer import ReplayBatch, ReplayBuffer, ReplaySettings
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import FinalObservations, Trajectory, Transition
from playcall_trainer.networks.hierarchy import Hierarchy, MetaController
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.q_heads import QHead, QValues
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.settings import Settings, Size, Units
from playcall_trainer.tensors import Tensors, detached, select
from playcall_trainer.transfers import download, upload


class MetaSettings(Settings):
    """One step of the meta-controller is `period` steps of the game."""

    memory_size: Size = 32
    n_step: Size = 2
    updates: PositiveInt = 1
    replay: ReplaySettings = ReplaySettings(capacity=5000, batch=32, sequence_length=4)
    exploration: DiscreteExploration = EpsilonGreedyExploration()


class HierarchicalSettings(QLearningSettings):
    kind: Literal["hierarchical"] = "hierarchical"
    head: Literal["plain", "duelling"] = "plain"
    goals: Size = Field(4, ge=2)
    period: Size = 4
    game_reward_share: NonNegativeFloat = 1.0
    """The weight of the game's reward in the controller's. Zero is the classic form."""
    goal_units: Units = Field((64,), min_length=1)
    """Layers over the controller's features and its goal."""
    meta: MetaSettings = MetaSettings()
    learns_from: ClassVar[set[SourceKind]] = {"games"}
    defaults: ClassVar[Defaults] = QLearningSettings.defaults | {"replay": {"batch": 32, "sequence_length": 4}}
    can_imitate: ClassVar[bool] = False
    image_defaults: ClassVar[Defaults] = {"learning_rate": 2e-4, "updates": 2}

    def build_network(self, preprocessor: Preprocessor) -> Hierarchy:
        trunk = Trunk(preprocessor)
        join, size = preprocessor.settings.layers.mlp(trunk.size + self.goals, self.goal_units)
        manager = MetaController(trunk.size, self.goals, self.period, self.meta.memory_size)
        return Hierarchy(trunk, manager, join, QHead(QValues(size, preprocessor, self.head), self.sample_epsilon))

    def build(self, source: ExperienceSource) -> "Hierarchical":
        return Hierarchical(self, source)


class Hierarchical(Dqn[HierarchicalSettings]):
    """The controller learns as any DQN does, with its goal as part of each stored observation."""

    def __init__(self, settings: HierarchicalSettings, source: ExperienceSource) -> None:
        super().__init__(settings, source)
        meta = self._manager.meta
        self.explore_goals = settings.meta.exploration.build(source)
        self.meta_replay = ReplayBuffer(settings.meta.replay, meta, source.count, settings.meta.n_step, self.clock)
        self.meta_target = TargetNetwork(meta.network, settings.target)
        self.meta_optimiser = self.make_optimiser(meta.parameters())

    def collect(self) -> Tensors:
        # Discrete explorers do not read the episode starts.
        no_starts = torch.zeros(1, self.source.count, dtype=torch.bool, device=self.policy.device)
        with self._manager.exploring(lambda prediction: self.explore_goals(prediction, no_starts)):
            return super().collect()

    @torch.no_grad()
    def store(self, step: Transition) -> None:
        steps = step.trajectory
        # The previous action's intrinsic reward depends on this step's features.
        self.replay.add_reward(self._rise_in_value(step).masked_fill(steps.starts[0], 0))
        stacked = steps.observations | {"goal": step.prediction.state["goal"][None]}
        rewards = self.settings.game_reward_share * steps.rewards
        own = replace(steps, observations=stacked, states=self._own_memory(steps.states), rewards=rewards)
        finals = step.finals and replace(step.finals, states=self._own_memory(step.finals.states))
        self.replay.add(replace(step, trajectory=own, finals=finals))
        self._store_goals(step)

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

    def _rise_in_value(self, step: Transition) -> Tensor:
        state = step.trajectory.first_state
        before, after = (
            self._manager.predict_goals(features, state).outputs["q_values"][0].amax(-1)
            for features in (state["features"], step.prediction.features[0])
        )
        return after - before

    def _store_goals(self, step: Transition) -> None:
        """A goal's row is written when it is picked, and accumulates the rewards of the steps until the next."""
        steps, picked = step.trajectory, step.prediction.outputs["goal"][..., None]
        seen = self._meta_observations(steps.states)
        nothing_yet = torch.zeros_like(steps.rewards), torch.ones_like(steps.discounts)
        rows = Trajectory(seen.observations, seen.states, steps.starts, picked, *nothing_yet, steps.truncations)
        due = np.flatnonzero(download(steps.states["countdown"][0, :, 0]) == 0)
        if len(due):
            self.meta_replay.write(due, select(rows, (slice(None), upload(due, self.policy.device))))
        self.meta_replay.add_reward(steps.rewards[0], steps.discounts[0])
        if step.finals:
            self.meta_replay.write_finals(
                replace(step, trajectory=rows, finals=self._meta_observations(step.finals.states))
            )

    def _meta_observations(self, states: Tensors) -> FinalObservations:
        memory = {name: states[name] for name in self._manager.meta.network.state_shapes}
        return FinalObservations(self._manager.observations(states["features"]), memory)

    def _learn_goals(self, batch: ReplayBatch) -> Tensors:
        terms, errors = self.settings.loss(batch, self._manager.meta, self.meta_target.network)
        self.meta_replay.reprioritise(batch, errors)
        self.meta_optimiser.minimise(terms["q_loss"])
        self.meta_target.update()
        return detached(terms)

    @property
    def _manager(self) -> MetaController:
        assert isinstance(self.policy.network, Hierarchy)
        return self.policy.network.manager
