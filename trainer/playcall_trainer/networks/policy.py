"""The module that acts during training, and that is exported."""

from contextlib import AbstractContextManager

import torch
from torch import Tensor, nn

from playcall.formats.spec import GameSpec, PolicySpec, Space
from playcall_trainer.networks.actions import TORCH_DTYPES
from playcall_trainer.networks.network import Network, Prediction
from playcall_trainer.networks.noisy import NoisyLinear, fresh_noise
from playcall_trainer.networks.normaliser import BatchNorms
from playcall_trainer.networks.senses import FLOAT, Senses
from playcall_trainer.tensors import Tensors


class Policy(nn.Module):
    """A step is `look`, `predict`, the distribution's `choose`, then `commit`. `forward` composes them.

    It stays in evaluation mode, so that learning sees just what acting saw. Only `learn_statistics` moves
    the normalisers and batch norms.
    """

    def __init__(self, senses: Senses, network: Network) -> None:
        super().__init__()
        self.senses = senses
        self.network = network
        self.noise_size = network.head.noise_size
        self.recurrent = bool(network.state_shapes)
        memory = (Space(name, FLOAT, shape) for name, shape in network.state_shapes.items())
        self.state_spaces = (*senses.state_spaces, *memory)
        self._batch_norms = BatchNorms(network)
        self._noisy_layers = [each for each in network.modules() if isinstance(each, NoisyLinear)]
        self.eval()

    @property
    def device(self) -> torch.device:
        return self.senses.actions.centre.device

    def zeros(self, spaces: tuple[Space, ...], count: int) -> Tensors:
        return {s.name: torch.zeros(count, *s.shape, dtype=TORCH_DTYPES[s.dtype], device=self.device) for s in spaces}

    def initial_state(self, count: int) -> Tensors:
        return self.zeros(self.state_spaces, count)

    def perturbed(self) -> AbstractContextManager[None]:
        """Within this, any noisy layers hold one draw of their noise."""
        return fresh_noise(self._noisy_layers)

    def look(self, observations: Tensors, rewards: Tensor, state: Tensors) -> tuple[Tensors, Tensors]:
        """The view [1, B] of one step of each game, and the state with that frame remembered."""
        view, frames = self.senses.look(observations, rewards, state)
        return view, state | frames

    def predict(self, view: Tensors, state: Tensors, starts: Tensor | None = None) -> Prediction:
        prediction: Prediction = self.network(self.senses(view), state, starts)
        return prediction

    def commit(self, state: Tensors, prediction: Prediction, executed: Tensor) -> Tensors:
        """The next state. It remembers the actions [B, width] that were executed, whichever the policy preferred."""
        state = state | prediction.state
        if "last_action" in state:
            state["last_action"] = self.senses.actions.features(executed)
        return state

    def forward(
        self, observations: Tensors, state: Tensors, rewards: Tensor, sample: Tensor, noise: Tensor
    ) -> tuple[Tensors, Tensors, Tensors]:
        """One step of each game: its actions, its next state and the extra outputs."""
        view, state = self.look(observations, rewards, state)
        prediction = self.predict(view, state)
        distribution = prediction.distribution
        actions = torch.where(sample[:, None], distribution.choose(noise[None])[0], distribution.choose()[0])
        outputs = {name: tensor[0] for name, tensor in prediction.outputs.items()}
        return self.senses.actions.to_game(actions), self.commit(state, prediction, actions), outputs

    @torch.no_grad()
    def learn_statistics(self, view: Tensors) -> None:
        self.senses.learn_statistics(view)
        shape = next(iter(view.values())).shape
        if shape[0] * shape[1] > 1:
            self._batch_norms.learn_from(lambda: self.predict(view, self.initial_state(shape[1])))

    @torch.no_grad()
    def spec(self, game: GameSpec | None = None, about: dict[str, str] | None = None) -> PolicySpec:
        state = self.initial_state(1)
        view, _ = self.look(self.zeros(self.senses.observations, 1), torch.zeros(1, device=self.device), state)
        outputs = self.predict(view, state).outputs
        return PolicySpec(
            observations=self.senses.observations,
            actions=self.senses.actions.spaces,
            state=self.state_spaces,
            outputs=tuple(Space(name, FLOAT, tuple(tensor.shape[2:])) for name, tensor in outputs.items()),
            noise_size=self.noise_size,
            uses_reward=self.senses.settings.last_reward,
            game=game,
            about=about or {},
        )
