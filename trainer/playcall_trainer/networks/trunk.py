"""The learnt path from inputs to features: encoders, layers, memory, layers."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from playcall_trainer.networks.entities import AttentionEncoder
from playcall_trainer.networks.memories import build_memory
from playcall_trainer.networks.precision import encoded
from playcall_trainer.networks.preprocessing import ListPreprocessor, Preprocessor
from playcall_trainer.tensors import Tensors


class Encoders(nn.Module):
    """Per-step features [T, B, size]: every member encoded, then `units`, then the last action and reward."""

    def __init__(self, preprocessor: Preprocessor, units: Sequence[int], *, critic: bool = False) -> None:
        """Only those of a `critic` read the critic-only members."""
        super().__init__()
        settings = preprocessor.settings
        self.members, self.lists = nn.ModuleList(), nn.ModuleList()
        self.member_keys: list[str] = []
        self.list_keys: list[tuple[str, str]] = []
        """Of each list's rows and of its count."""
        read, size = preprocessor.all_members if critic else preprocessor.members, 0
        for member in read:
            if not isinstance(member.encoder, AttentionEncoder):
                encoder, width = member.encoder.build(member.shape, settings.layers, settings.image_layout)
                self.members.append(encoder)
                self.member_keys.append(member.key)
                size += width
        context = size
        for member in read:
            if isinstance(member, ListPreprocessor):
                encoder, width = member.encoder.build(member.shape, context, settings.layers)
                self.lists.append(encoder)
                self.list_keys.append((member.key, member.count_key))
                size += width
        self._first_key = read[0].key
        self.mlp, size = settings.layers.mlp(size, units)
        self.size = size + settings.last_action * preprocessor.actions.feature_size + settings.last_reward

    def forward(self, inputs: Tensors) -> Tensor:
        features = encoded(self._encode, inputs)
        features = torch.unflatten(features, 0, inputs[self._first_key].shape[:2])
        return _joined([features, *(inputs[key] for key in ("last_action", "last_reward") if key in inputs)])

    def _encode(self, inputs: Tensors) -> Tensor:
        parts = [
            encoder(inputs[key].flatten(0, 1)) for key, encoder in zip(self.member_keys, self.members, strict=True)
        ]
        if self.list_keys:
            context = _joined(parts) if parts else None
            for (rows, counts), encoder in zip(self.list_keys, self.lists, strict=True):
                parts.append(encoder(inputs[rows].flatten(0, 1), inputs[counts].flatten(0, 1), context))
        return self.mlp(_joined(parts))


class Trunk(nn.Module):
    def __init__(self, preprocessor: Preprocessor, state_prefix: str = "", *, critic: bool = False) -> None:
        super().__init__()
        settings = preprocessor.settings
        self.encoders = Encoders(preprocessor, settings.units, critic=critic)
        self.memory = build_memory(settings.memory, self.encoders.size, state_prefix)
        self.after_memory, self.size = settings.layers.mlp(self.memory.size, settings.head_units)

    def forward(self, inputs: Tensors, state: Tensors, starts: Tensor | None) -> tuple[Tensor, Tensors]:
        features, state = self.memory.unroll(self.encoders(inputs), state, starts)
        return self.after_memory(features), state


def _joined(parts: list[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts, -1)
