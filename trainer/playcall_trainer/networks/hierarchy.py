"""A controller that acts toward a goal, under a meta-controller that sets one every few steps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from playcall.formats.spec import Space
from playcall_trainer.networks.distributions import lead
from playcall_trainer.networks.heads import ActionHead
from playcall_trainer.networks.memories.base import Cell
from playcall_trainer.networks.network import Network, Prediction
from playcall_trainer.networks.policy import Policy
from playcall_trainer.networks.q_heads import QHead, QValues
from playcall_trainer.networks.senses import FLOAT, Senses
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.tensors import Tensors


class Manager(Cell):
    """From the controller's features to the goal in force, one-hot.

    The meta-controller is a policy like any other: it observes the previous step's features, and its action is a goal.
    """

    def __init__(self, features: int, goals: int, period: int, memory_size: int) -> None:
        super().__init__()
        self.size, self.period = goals, period
        settings = NetworkSettings.model_validate(
            {"normalise": False, "units": [], "memory": {"kind": "gru", "size": memory_size}}
        )
        goal = Space("", np.dtype(np.int64), (), (0,), (goals - 1,), discrete=True)
        senses = Senses(settings, (Space("", FLOAT, (features,)),), (goal,))
        trunk = Trunk(senses, state_prefix="meta_")
        self.meta = Policy(senses, Network(trunk, QHead(QValues(trunk.size, senses, "duelling"), epsilon=0.0)))
        self.state_shapes = {"goal": (goals,), "countdown": (1,), "features": (features,)} | trunk.memory.state_shapes
        self._explore: Callable[[Prediction], Tensor] | None = None

    @contextmanager
    def exploring(self, explore: Callable[[Prediction], Tensor]) -> Iterator[None]:
        """Within this, `explore` picks the goals. Otherwise the best is taken."""
        self._explore = explore
        try:
            yield
        finally:
            self._explore = None

    def view(self, features: Tensor) -> Tensors:
        """The meta-controller's, of features [T, B, size]."""
        return {"observation": features[:, :, None]}

    def advise(self, features: Tensor, state: Tensors) -> Prediction:
        return self.meta.predict(self.view(features[None]), state)

    def step(self, inputs: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        advice = self.advise(state["features"], state)
        chosen = self._explore(advice) if self._explore else advice.distribution.choose()
        renewed = advice.state | {"goal": self.meta.senses.actions.features(chosen[0])}
        due = state["countdown"] < 0.5
        kept = {name: torch.where(due, tensor, state[name]) for name, tensor in renewed.items()}
        countdown = torch.where(due, float(self.period), state["countdown"]) - 1
        return kept["goal"], kept | {"countdown": countdown, "features": inputs}


class Hierarchy(Network):
    """Replayed inputs carry the `goal` that was in force, and the manager is then passed over."""

    def __init__(self, trunk: Trunk, manager: Manager, join: torch.nn.Module, head: ActionHead) -> None:
        super().__init__(trunk, head)
        self.manager, self.join = manager, join
        self.state_shapes |= manager.state_shapes

    def act(self, inputs: Tensors, state: Tensors, starts: Tensor | None = None) -> Prediction:
        features, next_state = self.trunk(inputs, state, starts)
        goals = inputs.get("goal")
        if goals is None:
            goals, plans = self.manager.unroll(features, state, starts)
            next_state |= plans
        distribution, outputs = self.head(self.join(torch.cat([features, goals], -1)), inputs.get("mask"))
        return Prediction(distribution, outputs | {"goal": goals.argmax(-1).float()}, next_state, features)

    def inner_margins(self, prediction: Prediction, state: Tensors) -> Tensor:
        margins = lead(self.manager.advise(state["features"], state).outputs["q_values"][0])
        return torch.where(state["countdown"][:, 0] < 0.5, margins, torch.inf)
