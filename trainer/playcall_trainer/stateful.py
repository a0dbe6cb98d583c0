"""State that a checkpoint can hold: tensors, numbers, text, and lists and dictionaries of them."""

import io
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
import torch


class Stateful:
    """Saves the attributes that `saved` names. Loading gives each the type and device that it has now."""

    saved: ClassVar[tuple[str, ...]] = ()

    def saved_names(self) -> Iterable[str]:
        return self.saved

    def state_dict(self) -> dict[str, Any]:
        return {name: _packed(getattr(self, name)) for name in self.saved_names()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name in self.saved_names():
            setattr(self, name, _unpacked(state[name], like=getattr(self, name)))


def to_bytes(state: Any) -> bytes:
    buffer = io.BytesIO()
    torch.save(state, buffer)
    return buffer.getvalue()


def from_bytes(data: bytes) -> Any:
    """Never runs code."""
    return torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)


def _packed(value: Any) -> Any:
    # Loading with `weights_only` refuses numpy's arrays and scalars.
    match value:
        case np.ndarray():
            return torch.from_numpy(value)
        case np.generic():
            return value.item()
        case np.random.Generator():
            return value.bit_generator.state
    return value.state_dict() if hasattr(value, "state_dict") else value


def _unpacked(state: Any, like: Any) -> Any:
    match like:
        case np.ndarray():
            return state.numpy()
        case torch.Tensor():
            return state.to(like.device)
        case dict():
            return {key: _unpacked(state[key], like[key]) for key in like}
        case np.random.Generator():
            like.bit_generator.state = state
            return like
    if hasattr(like, "load_state_dict"):
        like.load_state_dict(state)
        return like
    return state
