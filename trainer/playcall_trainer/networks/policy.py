"""The module that acts during training, and that is exported."""

from contextlib import AbstractContextManager
from dataclasses import replace

import torch
from torch import Tensor, nn

from playcall.formats.members import join
from playcall.formats.spec import GameSpec, PolicySpec, Space
from playcall_trainer.networks.actions import TORCH_DTYPES
from playcall_trainer.networks.distributions import uniform_noise
from playcall_trainer.networks.network import Network, Prediction
from playcall_trainer.networks.noisy import NoisyLinear, fresh_noise
from playcall_trainer.networks.normaliser import BatchNorms
from playcall_trainer.networks.preprocessing import FLOAT, Preprocessor
from playcall_trainer.tensors import Tensors


class TorchPolicy(nn.Module):
    """A step is `preprocess`, `predict`, the distribution's `sample` or `mode`, then `advance_state`.

    It stays in evaluation mode, so that training sees exactly what acting saw. Only `update_statistics` changes
    the normalisers and batch norms.
    """

    def __init__(self, preprocessor: Preprocessor, network: Network) -> None:
        super().__init__()
        self.preprocessor = preprocessor
        self.network = network
        self.noise_size = network.head.noise_size
        self.recurrent = bool(network.state_shapes)
        memory = (Space(name, FLOAT, shape) for name, shape in network.state_shapes.items())
        self.state_spaces = (*preprocessor.state_spaces, *memory)
        self._batch_norms = BatchNorms(network)
        self._noisy_layers = [each for each in network.modules() if isinstance(each, NoisyLinear)]
        self.eval()

    @property
    def device(self) -> torch.device:
        return self.preprocessor.actions.centre.device

    def zeros(self, spaces: tuple[Space, ...], count: int) -> Tensors:
        return {s.name: torch.zeros(count, *s.shape, dtype=TORCH_DTYPES[s.dtype], device=self.device) for s in spaces}

    def initial_state(self, count: int) -> Tensors:
        return self.zeros(self.state_spaces, count)

    def parameter_noise(self) -> AbstractContextManager[None]:
        """Within this, any noisy layers hold one draw of their noise."""
        return fresh_noise(self._noisy_layers)

    def preprocess(self, observations: Tensors, rewards: Tensor, state: Tensors) -> tuple[Tensors, Tensors]:
        """The stacked observations [1, B] of one step, and the state with the new frame added."""
        stacked, frames = self.preprocessor.preprocess(observations, rewards, state)
        return stacked, state | frames

    def predict(
        self, stacked: Tensors, state: Tensors, starts: Tensor | None = None, *, critics: bool = True
    ) -> Prediction:
        """Over stacked observations [T, B], from the state before the first step."""
        network = self.network if critics else self.network.act
        prediction: Prediction = network(self.preprocessor(stacked), state, starts)
        return prediction

    def sample(self, prediction: Prediction, starts: Tensor) -> Tensor:
        """The explorer of a stochastic policy: it samples from its own distribution."""
        return prediction.distribution.sample(uniform_noise(*starts.shape, self.noise_size, device=starts.device))

    def advance_state(self, state: Tensors, prediction: Prediction, executed: Tensor) -> Tensors:
        """The next state. It holds the actions [B, width] that were executed, which may not be the policy's own."""
        state = state | prediction.state
        if "last_action" in state:
            state["last_action"] = self.preprocessor.actions.features(executed)
        return state

    def forward(
        self, observations: Tensors, state: Tensors, rewards: Tensor, sample: Tensor, noise: Tensor
    ) -> tuple[Tensors, Tensors, Tensors]:
        """One step of each game: its actions, its next state and the extra outputs."""
        stacked, state = self.preprocess(observations, rewards, state)
        critics = all(space.name in observations for space in self.preprocessor.critic_only)
        prediction = self.predict(stacked, state, critics=critics)
        actions = prediction.distribution.sample_or_mode(sample[None], noise[None])[0]
        outputs = {name: tensor[0] for name, tensor in prediction.outputs.items()}
        return self.preprocessor.actions.to_game(actions), self.advance_state(state, prediction, actions), outputs

    @torch.no_grad()
    def update_statistics(self, stacked: Tensors) -> None:
        self.preprocessor.update_statistics(stacked)
        shape = next(iter(stacked.values())).shape
        if shape[0] * shape[1] > 1:
            self._batch_norms.update_statistics(lambda: self.predict(stacked, self.initial_state(shape[1])))

    @torch.no_grad()
    def spec(self, game: GameSpec | None = None, about: dict[str, str] | None = None) -> PolicySpec:
        """Of the policy as it is trained. Its file has the spec that `for_serving` gives."""
        state = self.initial_state(1)
        stacked, _ = self.preprocess(
            self.zeros(self.preprocessor.observations, 1), torch.zeros(1, device=self.device), state
        )
        outputs = self.predict(stacked, state).outputs
        return PolicySpec(
            observations=self.preprocessor.observations,
            actions=self.preprocessor.actions.spaces,
            state=self.state_spaces,
            outputs=tuple(Space(name, FLOAT, tuple(tensor.shape[2:])) for name, tensor in outputs.items()),
            noise_size=self.noise_size,
            uses_reward=self.preprocessor.settings.last_reward,
            game=game,
            about=about or {},
        )

    def for_serving(self, spec: PolicySpec) -> PolicySpec:
        """Leaves out the critic-only members, and with them the critic that reads them: its state and its outputs."""
        if not (hidden := self.preprocessor.critic_only):
            return spec
        critic = self.network.critic_trunk
        unused = {*(join("frames", space.name) for space in hidden), *(critic.memory.state_shapes if critic else ())}
        return replace(
            spec.for_serving(),
            state=tuple(space for space in spec.state if space.name not in unused),
            outputs=tuple(space for space in spec.outputs if space.name not in self.network.critics),
        )
