"""The learnt path from inputs to features: encoders, layers, memory, layers."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from playcall_trainer.networks.memories import build_memory
from playcall_trainer.networks.precision import encoded
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.tensors import Tensors


class Encoders(nn.Module):
    """Per-step features [T, B, size]: every member encoded, then `units`, then the last action and reward."""

    def __init__(self, preprocessor: Preprocessor, units: Sequence[int]) -> None:
        super().__init__()
        settings = preprocessor.settings
        self.members = nn.ModuleList()
        self._keys = [member.key for member in preprocessor.members]
        size = 0
        for member in preprocessor.members:
            encoder, width = member.encoder.build(member.shape, settings.layers, settings.image_layout)
            self.members.append(encoder)
            size += width
        self.mlp, size = settings.layers.mlp(size, units)
        self.size = size + settings.last_action * preprocessor.actions.feature_size + settings.last_reward

    def forward(self, inputs: Tensors) -> Tensor:
        features = encoded(self._encode, inputs)
        features = torch.unflatten(features, 0, inputs[self._keys[0]].shape[:2])
        return _joined([features, *(inputs[key] for key in ("last_action", "last_reward") if key in inputs)])

    def _encode(self, inputs: Tensors) -> Tensor:
        parts = [encoder(inputs[key].flatten(0, 1)) for key, encoder in zip(self._keys, self.members, strict=True)]
        return self.mlp(_joined(parts))


class Trunk(nn.Module):
    def __init__(self, preprocessor: Preprocessor, state_prefix: str = "") -> None:
        super().__init__()
        settings = preprocessor.settings
        self.encoders = Encoders(preprocessor, settings.units)
        self.memory = build_memory(settings.memory, self.encoders.size, state_prefix)
        self.after_memory, self.size = settings.layers.mlp(self.memory.size, settings.head_units)

    def forward(self, inputs: Tensors, state: Tensors, starts: Tensor | None) -> tuple[Tensor, Tensors]:
        features, state = self.memory.unroll(self.encoders(inputs), state, starts)
        return self.after_memory(features), state


def _joined(parts: list[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts, -1)
