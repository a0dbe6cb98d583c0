"""One node of a graph, with the values of its inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from onnx import NodeProto, helper

from playcall.formats.members import Array
from playcall_trainer.compiler.builder import Builder, Value
from playcall_trainer.compiler.expressions import Tensor
from playcall_trainer.compiler.limits import Unsupported


@dataclass(frozen=True)
class Node:
    proto: NodeProto
    opset: int
    inputs: list[Value | None]
    """An optional input that was left out is None."""

    @property
    def dtype(self) -> np.dtype[Any]:
        return self[0].dtype

    @property
    def values(self) -> list[Value]:
        return [value for value in self.inputs if value is not None]

    def __getitem__(self, position: int) -> Value:
        value = self.optional(position)
        if value is None:
            raise ValueError(f"input {position} is missing")
        return value

    def optional(self, position: int) -> Value | None:
        return self.inputs[position] if position < len(self.inputs) else None

    def constant(self, position: int, role: str, default: Any = None) -> Array:
        value = self[position] if default is None else self.optional(position)
        if isinstance(value, Tensor):
            raise self.unsupported(f"{role} that can change from step to step")
        return np.asarray(default if value is None else value)

    def attribute(self, name: str, default: Any = None) -> Any:
        found = next((helper.get_attribute_value(each) for each in self.proto.attribute if each.name == name), default)
        return found.decode() if isinstance(found, bytes) else found

    def require_defaults(self, **defaults: Any) -> None:
        for name, default in defaults.items():
            if self.attribute(name, default) != default:
                raise self.unsupported(f'the attribute "{name}"')

    def unsupported(self, feature: str) -> Unsupported:
        return Unsupported(f"it uses the operator {self.proto.op_type} with {feature}")


Operator: TypeAlias = Callable[[Builder, Node], Value | Sequence[Value]]
