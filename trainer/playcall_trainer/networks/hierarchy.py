"""A controller that acts toward a goal, under a meta-controller that sets one every few steps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from playcall.formats.spec import Space
from playcall_trainer.networks.distributions import top_margin
from playcall_trainer.networks.heads import ActionHead
from playcall_trainer.networks.memories.base import Cell
from playcall_trainer.networks.network import Network, Prediction
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.networks.preprocessing import FLOAT, Preprocessor
from playcall_trainer.networks.q_heads import QHead, QValues
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.tensors import Tensors


class MetaController(Cell):
    """From the controller's features to the goal in force, one-hot.

    `meta` is an ordinary policy: it observes the previous step's features, and its action is a goal.
    """

    def __init__(self, features: int, goals: int, period: int, memory_size: int) -> None:
        super().__init__()
        self.size, self.period = goals, period
        settings = NetworkSettings.model_validate(
            {"normalise": False, "units": [], "memory": {"kind": "gru", "size": memory_size}}
        )
        goal = Space("", np.dtype(np.int64), (), (0,), (goals - 1,), discrete=True)
        preprocessor = Preprocessor(settings, (Space("", FLOAT, (features,)),), (goal,))
        trunk = Trunk(preprocessor, state_prefix="meta_")
        self.meta = TorchPolicy(
            preprocessor, Network(trunk, QHead(QValues(trunk.size, preprocessor, "duelling"), epsilon=0.0))
        )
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

    def observations(self, features: Tensor) -> Tensors:
        """The meta-controller's observations, from the controller's features [T, B, size]."""
        return {"observation": features[:, :, None]}

    def predict_goals(self, features: Tensor, state: Tensors) -> Prediction:
        return self.meta.predict(self.observations(features[None]), state)

    def step(self, inputs: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        prediction = self.predict_goals(state["features"], state)
        chosen = self._explore(prediction) if self._explore else prediction.distribution.mode()
        renewed = prediction.state | {"goal": self.meta.preprocessor.actions.features(chosen[0])}
        due = state["countdown"] < 0.5
        kept = {name: torch.where(due, tensor, state[name]) for name, tensor in renewed.items()}
        countdown = torch.where(due, float(self.period), state["countdown"]) - 1
        return kept["goal"], kept | {"countdown": countdown, "features": inputs}


class Hierarchy(Network):
    """Replayed inputs carry the `goal` that was in force, so the meta-controller is skipped."""

    def __init__(self, trunk: Trunk, manager: MetaController, join: torch.nn.Module, head: ActionHead) -> None:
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

    def internal_margins(self, prediction: Prediction, state: Tensors) -> Tensor:
        margins = top_margin(self.manager.predict_goals(state["features"], state).outputs["q_values"][0])
        return torch.where(state["countdown"][:, 0] < 0.5, margins, torch.inf)
