"""One step of a policy that is being trained. It is written once, and runs eagerly or from a recording.

A small network's step is nearly all dispatch, which takes onnxruntime or a CUDA graph a fraction of torch's time.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from playcall.formats.members import Array
from playcall_trainer.cuda_graphs import CudaGraph
from playcall_trainer.export.live import LiveGraph, LiveModel, trace_live
from playcall_trainer.networks.network import Prediction
from playcall_trainer.networks.noisy import NoisyLinear
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.tensors import Tensors
from playcall_trainer.transfers import upload

Explorer = Callable[[Prediction, Tensor], Tensor]
"""From a prediction and the episode starts [1, B], to the flat actions [1, B, width] to execute."""
Rows = dict[str, Any]
"""Arrays from onnxruntime or from a game, or tensors from torch. Each step takes either, so none is converted twice."""

# An export takes about as long as this many steps of all the games together save.
_STEPS_TO_REPAY_AN_EXPORT = 15_000
# The exporter would fix the batch axis at 1, and could confuse it with another axis of the same small size.
_EXAMPLE_BATCH = 37


def repays_an_export(steps: int, copies: int) -> bool:
    return steps >= _STEPS_TO_REPAY_AN_EXPORT * copies


class PureExplorer(ABC):
    """An explorer that can be exported, because all that varies from step to step is an input of `choose`."""

    @abstractmethod
    def noise_shape(self, prediction: Prediction) -> tuple[int, ...]:
        """For one game."""

    def draw(self, shape: tuple[int, ...], starts: Array | Tensor, device: torch.device) -> Tensor:
        """The noise [1, B, ...] for one step."""
        return torch.rand(shape, device=device)

    def amount(self) -> float:
        """The present value of its schedule."""
        return 0.0

    @staticmethod
    @abstractmethod
    def choose(prediction: Prediction, noise: Tensor, amount: Any) -> Tensor:
        """`amount` is a number, or a tensor that holds one."""

    def __call__(self, prediction: Prediction, starts: Tensor) -> Tensor:
        noise = self.draw((*starts.shape, *self.noise_shape(prediction)), starts, starts.device)
        return self.choose(prediction, noise, self.amount())


def above_zero(noise: Tensor) -> Tensor:
    """Uniform noise whose logarithm is finite."""
    return noise.clamp(min=2.0**-24)


class _Sampling(PureExplorer):
    """What `TorchPolicy.sample` does."""

    def __init__(self, policy: TorchPolicy) -> None:
        self._size = policy.noise_size

    def noise_shape(self, prediction: Prediction) -> tuple[int, ...]:
        return (self._size,)

    @staticmethod
    def choose(prediction: Prediction, noise: Tensor, amount: Any) -> Tensor:
        return prediction.distribution.sample(above_zero(noise))


class Acted(NamedTuple):
    """What a step gives. The first three are [1, B, ...], and the others have one row for each game."""

    observations: Rows
    """Stacked."""
    choice: Rows
    """The flat `actions`, and their `log_probs` if those were asked for."""
    outputs: Rows
    """The network's extra outputs, if the critics were asked for."""
    game_actions: Rows
    state: Rows
    """For the next step."""


Step = Callable[[Rows, Array, Rows, Array], Acted]
"""From the observations, the last rewards as float32, the policy's state and the episode starts."""


class Acting:
    """Chooses a policy's actions, with the weights that it has at that moment.

    acting.export(explore)           # optional, and once: this explorer's steps are then replayed
    step = acting.begin(explore)     # in each round
    acted = step(observations, rewards, state, starts)
    """

    def __init__(self, policy: TorchPolicy, *, critics: bool, log_probs: bool) -> None:
        self._policy, self._device = policy, policy.device
        self.critics, self.log_probs = critics, log_probs
        self._sampling = _Sampling(policy)
        self._noisy_layers = _noisy_layers(policy)
        self._exported: _Exported | None = None
        self._graph: LiveGraph | CudaGraph | None = None

    def export(self, explore: Explorer, count: int = 1) -> str | None:
        """Returns None, or the reason why torch must go on acting. On a GPU, every step must be of `count` games."""
        if not (pure := self._pure(explore)):
            return "the algorithm has an explorer of its own"
        try:
            with torch.random.fork_rng(devices=()):
                if self._device.type == "cuda":
                    self._record(pure, count)
                else:
                    self._load(self._trace(pure))
        except Exception as error:  # The exporter's and onnxruntime's errors share no base class.
            cause, _, _ = str(error.__cause__ or error).strip().partition("\n")
            return f"the export failed: {cause}"
        return None

    def share_export(self, other: "Acting") -> None:
        """Takes the export of another copy of the policy, to run it on this copy's weights."""
        if other._exported:
            self._load(other._exported)

    def begin(self, explore: Explorer, steps: int = 0) -> Step:
        """The result serves until the weights change. `steps` is about how many it will take, over all games."""
        pure, graph, exported = self._pure(explore), self._graph, self._exported
        if not (pure and graph and exported and type(pure) is exported.explorer):
            return lambda *given: self.in_torch(explore, *given)[0]
        if isinstance(graph, LiveGraph):
            graph.follow_weights(steps)
        layer_noise = _layer_noise(self._noisy_layers)

        def step(observations: Rows, rewards: Array, state: Rows, starts: Array) -> Acted:
            noise = pure.draw((1, len(starts), *exported.noise_shape), starts, self._device)[0]
            inputs = {
                "observations": observations,
                "state": state,
                "step": {"rewards": rewards, "noise": noise},
                "round": layer_noise | {"amount": np.array(pure.amount(), np.float32)},
            }
            return Acted(**graph.run(inputs))

        return step

    @torch.no_grad()
    def in_torch(
        self, explore: Explorer, observations: Rows, rewards: Array, state: Rows, starts: Array
    ) -> tuple[Acted, Prediction]:
        device = self._device
        return self._step(
            self._policy,
            as_tensors(observations, device),
            upload(rewards, device),
            as_tensors(state, device),
            lambda prediction: explore(prediction, upload(starts[None], device)),
        )

    def _step(
        self,
        policy: TorchPolicy,
        observations: Tensors,
        rewards: Tensor,
        state: Tensors,
        choose: Callable[[Prediction], Tensor],
    ) -> tuple[Acted, Prediction]:
        stacked, state = policy.preprocess(observations, rewards, state)
        prediction = policy.predict(stacked, state, critics=self.critics)
        actions = choose(prediction)
        choice = {"actions": actions}
        if self.log_probs:
            choice["log_probs"] = prediction.distribution.log_prob(actions)
        outputs, executed = prediction.outputs if self.critics else {}, actions[0]
        game_actions = policy.preprocessor.actions.to_game(executed)
        return Acted(
            stacked, choice, outputs, game_actions, policy.advance_state(state, prediction, executed)
        ), prediction

    def _pure(self, explore: Explorer) -> PureExplorer | None:
        if getattr(explore, "__func__", None) is TorchPolicy.sample:
            return self._sampling
        return explore if isinstance(explore, PureExplorer) else None

    def _pure_step(self, explorer: PureExplorer, policy: TorchPolicy, inputs: dict[str, Tensors]) -> dict[str, Tensors]:
        """The step with all that varies as inputs, so that it can be recorded."""
        rewards, noise, constants = inputs["step"]["rewards"], inputs["step"]["noise"], inputs["round"]
        choose = partial(explorer.choose, noise=noise[None], amount=constants["amount"])
        with ExitStack() as stack:
            for number, layer in enumerate(_noisy_layers(policy)):
                stack.callback(setattr, layer, "noise", layer.noise)
                layer.noise = constants[f"before_{number}"], constants[f"after_{number}"]
            acted, _ = self._step(policy, inputs["observations"], rewards, inputs["state"], choose)
        return acted._asdict()

    def _example(self, explorer: PureExplorer, count: int) -> tuple[dict[str, Tensors], dict[str, Tensors]]:
        """The inputs of `_pure_step` that have a row for each game, and those that do not."""
        policy, rewards = self._policy, torch.zeros(count, device=self._device)
        observations, state = policy.zeros(policy.preprocessor.observations, count), policy.initial_state(count)
        with torch.no_grad():
            shape = explorer.noise_shape(policy.predict(*policy.preprocess(observations, rewards, state)))
        each = {"rewards": rewards, "noise": torch.rand(count, *shape).to(self._device)}
        constants = _layer_noise(self._noisy_layers) | {"amount": torch.tensor(0.5, device=self._device)}
        return {"observations": observations, "state": state, "step": each}, {"round": constants}

    def _record(self, explorer: PureExplorer, count: int) -> None:
        batched, unbatched = self._example(explorer, count)
        self._graph = CudaGraph(partial(self._pure_step, explorer, self._policy), batched | unbatched)
        self._exported = _Exported(None, type(explorer), batched["step"]["noise"].shape[1:])

    def _trace(self, explorer: PureExplorer) -> "_Exported":
        batched, unbatched = self._example(explorer, _EXAMPLE_BATCH)
        model = trace_live(partial(self._pure_step, explorer), self._policy, batched, unbatched)
        # Some faults show only when a graph runs, or only for a single game.
        single = {group: {name: rows[:1] for name, rows in members.items()} for group, members in batched.items()}
        LiveGraph(model, self._policy).run(single | unbatched)
        return _Exported(model, type(explorer), batched["step"]["noise"].shape[1:])

    def _load(self, exported: "_Exported") -> None:
        assert exported.model, "a CUDA graph reads the weights of the policy that it was recorded from"
        self._graph, self._exported = LiveGraph(exported.model, self._policy), exported


class _Exported(NamedTuple):
    model: LiveModel | None
    explorer: type[PureExplorer]
    noise_shape: tuple[int, ...]


def as_tensor(rows: Array | Tensor, device: torch.device) -> Tensor:
    return upload(rows, device) if isinstance(rows, np.ndarray) else rows


def as_tensors(members: Rows, device: torch.device) -> Tensors:
    return {name: as_tensor(rows, device) for name, rows in members.items()}


def _noisy_layers(policy: TorchPolicy) -> list[NoisyLinear]:
    return [each for each in policy.modules() if isinstance(each, NoisyLinear)]


def _layer_noise(layers: list[NoisyLinear]) -> Tensors:
    """A layer that holds no noise uses its mean weights, as it does with a noise of zeros."""
    noise: Tensors = {}
    for number, layer in enumerate(layers):
        before, after = layer.noise or map(layer.weight.new_zeros, (layer.in_features, layer.out_features))
        noise |= {f"before_{number}": before, f"after_{number}": after}
    return noise
