"""Labels each row and column of a network's weights with what it stands for, such as one element of one member.

Two networks for different spaces can then share weights by label, wherever those sit in their tensors.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from playcall.formats.spec import Space
from playcall_trainer.networks.dirichlet import DirichletHead
from playcall_trainer.networks.encoders import ConvolutionalEncoder, MlpEncoder
from playcall_trainer.networks.entities import EntityAttention
from playcall_trainer.networks.heads import (
    CategoricalHead,
    DeterministicHead,
    GaussianHead,
    JointHead,
    SquashedHead,
    ValueHead,
)
from playcall_trainer.networks.hierarchy import Hierarchy
from playcall_trainer.networks.memories.gru import Gru
from playcall_trainer.networks.memories.lstm import Lstm
from playcall_trainer.networks.memories.peephole_lstm import PeepholeLstm
from playcall_trainer.networks.memories.rnn import Rnn
from playcall_trainer.networks.memories.stack import Stack
from playcall_trainer.networks.memories.window import Window
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.networks.preprocessing import ListPreprocessor, MemberPreprocessor
from playcall_trainer.networks.q_heads import QHead, QValues
from playcall_trainer.networks.trunk import Encoders, Trunk

Labels = Sequence[Hashable]
Part = Literal["trunk", "head", "critic"]


class Element(NamedTuple):
    """One element of a member, or with a `choice`, one of the values of a discrete element."""

    member: str
    position: tuple[int, ...]
    choice: int | None = None


def element_in(label: Hashable) -> Element | None:
    """The element of the observation that an input repeats, from any frame or memory. None for other inputs."""
    while isinstance(label, tuple) and not isinstance(label, Element):
        label = label[-1]
    return label if isinstance(label, Element) else None


@dataclass(frozen=True)
class Weights:
    """One tensor of a network. An axis with no labels is matched by position, so its size may not change."""

    tensor: Tensor
    part: Part
    member: str | None = None
    """The member whose encoder it belongs to."""
    rows: Labels | None = None
    columns: Labels | None = None
    depends_on: Labels = ()
    """For a module whose layout is unknown, such as a user's own, all that must stay the same."""


class LabelledWeights(dict[str, Weights]):
    """All of a network's tensors, under names that do not depend on the order of the members or the kind of head."""

    def __init__(
        self,
        policy: TorchPolicy,
        observations: Mapping[str, str] | None = None,
        actions: Mapping[str, str] | None = None,
    ) -> None:
        """The mappings are for an earlier policy. They give the present names of the members that are kept."""
        super().__init__()
        self._preprocessor, self._renamed = policy.preprocessor, observations
        self._members = {member.key: member for member in policy.preprocessor.all_members}
        spaces = policy.preprocessor.actions.spaces
        self.choices = [each for s in spaces if s.discrete for each in _choices(s, _present_name(s, actions))]
        self.amounts = [each for s in spaces if not s.discrete for each in _elements(s, _present_name(s, actions))]
        self._member: str | None = None
        self._labelled: set[int] = set()

        network = policy.network
        self._part: Part = "trunk"
        features = critic_features = self._trunk(network.trunk, "trunk")
        self._part = "head"
        self._head(network.head, "head", features)
        self._part = "critic"
        if network.critic_trunk:
            critic_features = self._trunk(network.critic_trunk, "critic_trunk")
        for name, critic in network.critics.items():
            self._head(critic, f"critics.{name}", critic_features)
        self._part = "trunk"
        # A hierarchy's further modules read only the trunk. Those of a user's own network may read anything.
        members = [(_present_name(each.space, observations), each.shape) for each in self._members.values()]
        self._rest(network, "network", features if isinstance(network, Hierarchy) else [*features, *members])

    def _trunk(self, trunk: Trunk, name: str) -> Labels:
        features = self._encoders(trunk.encoders, f"{name}.encoders")
        for layer in trunk.memory.layers:
            features = [
                each for key, memory in layer.items() for each in self._memory(memory, f"{name}.{key}", features)
            ]
        return self._layers(trunk.after_memory, f"{name}.after_memory", features)

    def _encoders(self, encoders: Encoders, name: str) -> Labels:
        features: list[Hashable] = []
        for key, encoder in zip(encoders.member_keys, encoders.members, strict=True):
            self._member = _present_name(self._members[key].space, self._renamed)
            features += self._encoder(encoder, f"{name}[{self._member}]", self._members[key])
        context = list(features)
        for (key, _), attention in zip(encoders.list_keys, encoders.lists, strict=True):
            assert isinstance(attention, EntityAttention)
            self._member = _present_name(self._members[key].space, self._renamed)
            features += self._attention(attention, f"{name}[{self._member}]", self._members[key], context)
        self._member, settings = None, self._preprocessor.settings
        return [
            *self._layers(encoders.mlp, f"{name}.mlp", features),
            *((each, "last_action") for each in (self._action_features() if settings.last_action else ())),
            *["last_reward"] * settings.last_reward,
        ]

    def _encoder(self, encoder: nn.Module, name: str, member: MemberPreprocessor) -> Labels:
        frames, zeros = range(member.shape[0]), torch.zeros(1, *member.shape, device=self._device)
        if isinstance(member.encoder, MlpEncoder):
            inputs = self._inputs(member)
            return self._layers(encoder, name, [(frame, each) for frame in frames for each in inputs])
        if not isinstance(member.encoder, ConvolutionalEncoder):
            self._rest(encoder, name, member.shape)
            return _units(name, encoder(zeros).shape[1])
        assert isinstance(encoder, nn.Sequential)
        arrange, first, *later, _, mlp = encoder
        # A channel goes by the frame and the position of its first cell.
        cells = arrange(torch.arange(zeros.numel()).reshape(zeros.shape))[0].flatten(1)[:, 0].tolist()
        self._add(first, f"{name}.1", columns=[np.unravel_index(cell, member.shape) for cell in cells])
        maps = nn.Sequential(arrange, first, *later)(zeros)[0].movedim(0, -1)
        features = self._layers(mlp, f"{name}.mlp", [(name, *cell) for cell in np.ndindex(*maps.shape)])
        self._rest(encoder, name)
        return features

    def _attention(self, module: EntityAttention, name: str, member: MemberPreprocessor, context: Labels) -> Labels:
        self._add(module.read_row, f"{name}.read_row", columns=self._inputs(member))
        # A list that stands alone has no such layer, and a patch may give it one.
        weight = module.read_context.weight if module.read_context else torch.zeros(module.first_units, 0)
        self._add_tensor(weight, f"{name}.read_context.weight", columns=context)
        self._rest(module, name)
        return _units(name, member.shape[0] * module.size)

    def _inputs(self, member: MemberPreprocessor) -> Labels:
        """Of one frame, or of one row of a list."""
        space = member.row if isinstance(member, ListPreprocessor) else member.space
        name = _present_name(space, self._renamed)
        if member.one_hot:
            return _choices(space, name)
        return [each._replace(choice=1) if space.discrete else each for each in _elements(space, name)]

    def _action_features(self) -> Labels:
        branches, choices = self._preprocessor.actions.branches, iter(self.choices)
        table = [next(choices) if column < count else None for count in branches for column in range(max(branches))]
        return [*table, *self.amounts]

    def _memory(self, memory: nn.Module, name: str, inputs: Labels) -> Labels:
        size: Any = memory.size
        outputs = _units(name, size)
        match memory:
            case Gru() | Lstm():
                self._add_tensor(memory.cell.weight_ih, f"{name}.cell.weight_ih", columns=inputs)
            case Rnn():
                self._add(memory.read, f"{name}.read", columns=inputs)
            case PeepholeLstm():
                self._add(memory.gates, f"{name}.gates", columns=[*inputs, *outputs])
            case Stack():
                self._add(memory.controls, f"{name}.controls", columns=inputs)
                outputs = [(name, each) for each in inputs]
            case Window():
                outputs = [(name, age, each) for age in range(size // len(inputs)) for each in inputs]
            case _:
                self._rest(memory, name, inputs)
        self._rest(memory, name)
        return outputs

    def _head(self, head: nn.Module, name: str, features: Labels) -> None:
        match head:
            case JointHead():
                self._head(head.discrete, name, features)
                self._head(head.continuous, name, features)
            case CategoricalHead():
                self._add(head.logits, f"{name}.choices", self.choices, features)
            case QHead():
                self._head(head.q_values, name, features)
            case QValues(values=nn.Linear()):
                self._add(head.values, f"{name}.choices", self.choices, features)
                if head.state_value:
                    self._add(head.state_value, f"{name}.state_value", columns=features)
            case GaussianHead():
                self._add(head.mean, f"{name}.amounts", self.amounts, features)
                self._add_tensor(head.log_std, f"{name}.log_std", self.amounts)
            case SquashedHead():
                rows = [*self.amounts, *(("log_std", each) for each in self.amounts)]
                self._add(head.mean_and_log_std, f"{name}.amounts", rows, features)
            case DeterministicHead():
                self._add(head.action, f"{name}.amounts", self.amounts, features)
            case DirichletHead():
                self._add(head.logits, f"{name}.shares", self.amounts, features)
            case ValueHead():
                self._add(head.value, name, columns=features)
        self._rest(head, name, [*features, *self.choices, *self.amounts])

    def _layers(self, module: nn.Module, name: str, inputs: Labels) -> Labels:
        """Linear layers, among modules that leave each element where it is."""
        for path, layer in module.named_modules(prefix=name):
            if isinstance(layer, nn.Linear):
                self._add(layer, path, columns=inputs)
                inputs = _units(path, layer.out_features)
        return inputs

    def _add(self, layer: nn.Module, name: str, rows: Labels | None = None, columns: Labels | None = None) -> None:
        for key, tensor in layer.named_parameters():
            # Some networks put further layers between the trunk and the head.
            reads = tensor.ndim > 1 and columns is not None and tensor.shape[1] == len(columns)
            self._add_tensor(tensor, f"{name}.{key}", rows, columns if reads else None)

    def _add_tensor(self, tensor: Tensor, name: str, rows: Labels | None = None, columns: Labels | None = None) -> None:
        self[name] = Weights(tensor, self._part, self._member, rows, columns)
        self._labelled.add(id(tensor))

    def _rest(self, module: nn.Module, name: str, depends_on: Labels = ()) -> None:
        """Adds those of a module's tensors that have no labels."""
        for key, tensor in module.state_dict(keep_vars=True).items():
            if id(tensor) not in self._labelled:
                self[f"{name}.{key}"] = Weights(tensor, self._part, self._member, depends_on=list(depends_on))
                self._labelled.add(id(tensor))

    @property
    def _device(self) -> torch.device:
        return self._preprocessor.actions.centre.device


def _present_name(space: Space, renamed: Mapping[str, str] | None) -> str:
    return space.name if renamed is None else renamed.get(space.name, f"{space.name} (removed)")


def _elements(space: Space, name: str) -> list[Element]:
    return [Element(name, index) for index in np.ndindex(*(space.shape or (1,)))]


def _choices(space: Space, name: str) -> list[Element]:
    ranges = zip(_elements(space, name), space.bounds[0].ravel().tolist(), space.choices, strict=True)
    return [element._replace(choice=int(low) + each) for element, low, count in ranges for each in range(count)]


def _units(name: str, count: int) -> Labels:
    return [(name, unit) for unit in range(count)]
