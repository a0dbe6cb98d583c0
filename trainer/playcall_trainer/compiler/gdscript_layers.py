"""Writes dense layers in GDScript.

The interpreter takes about as long over `Projection * Vector4` as over one product of floats, so layers are cut into
blocks of 4 by 4 weights.
"""

import numpy as np

from playcall.formats.members import Array
from playcall_trainer.compiler.expressions import FLOAT, Memory, Tensor
from playcall_trainer.compiler.loops import offset
from playcall_trainer.compiler.program import Dense, Program

ACTIVATIONS = {"relu": "maxf(0.0, {0})", "tanh": "tanh({0})", "sigmoid": "(1.0 / (1.0 + exp(-{0})))"}
# Each further statement is slower than a longer sum, but the parser recurses once for each term of a sum.
_TERMS_PER_STATEMENT = 64


def row_start(tensor: Tensor) -> str:
    return offset(tensor.start, {"row": tensor.shape[1] if tensor.shape[0] > 1 else 0})


class LayerWriter:
    """Writes a function for each form of layer. A result that only other layers read stays in `_vectors`."""

    def __init__(self, program: Program) -> None:
        self.functions: dict[str, str] = {}
        self.vector_count = 0
        self._in_vectors: dict[tuple[int, ...], Tensor] = {}
        results = {_key(each.target): each.target for each in program.instructions if isinstance(each, Dense)}
        readings = list(program.outputs.values())
        for each in program.instructions:
            if not (isinstance(each, Dense) and _key(each.source) in results):
                readings += each.reads()
        read_as_floats = np.zeros(program.lengths[Memory.FLOATS], bool)
        for tensor in readings:
            if tensor.memory is Memory.FLOATS:
                read_as_floats[tensor.addresses] = True
        for key, result in results.items():
            if result.shape[1] % 4 == 0 and not read_as_floats[result.addresses].any():
                addresses = self.vector_count + np.arange(result.size // 4).reshape(result.shape[0], -1)
                self._in_vectors[key] = Tensor(FLOAT, addresses)
                self.vector_count += addresses.size

    def call(self, layer: Dense) -> str:
        source, target = (self._in_vectors.get(_key(each), each) for each in (layer.source, layer.target))
        memories = ["floats" if each in (layer.source, layer.target) else "vectors" for each in (source, target)]
        activation = layer.activation or "linear"
        name = f"_{activation}_{source.shape[1]}_{memories[0]}_to_{target.shape[1]}_{memories[1]}"
        inputs = _inputs(memories[0], source.shape[1])
        terms = [f"row[{i}] * x{i}" for i in range(len(inputs))]
        sums = [" + ".join(terms[i : i + _TERMS_PER_STATEMENT]) for i in range(0, len(terms), _TERMS_PER_STATEMENT)]
        stores = _store_vector(layer) if memories[1] == "vectors" else _store_floats(layer)
        lines = [
            f"func {name}(rows: Array[Array], source: int, target: int) -> void:",
            *(f"var x{i} := {vector}" for i, vector in enumerate(inputs)),
            *([f"var end := target + {target.shape[1]}"] if layer.target.shape[1] % 4 else []),
            "for row: Array[Projection] in rows:",
            *(f"\t{'y +=' if i else 'var y :='} {total}" for i, total in enumerate(sums)),
            *(f"\t{line}" for line in stores),
        ]
        self.functions[name] = "\n\t".join(lines)
        return f"{name}(_layer_{layer.layer}, {row_start(source)}, {row_start(target)})"


def _key(tensor: Tensor) -> tuple[int, ...]:
    return tensor.start, *tensor.shape


def _inputs(memory: str, count: int) -> list[str]:
    """A layer's inputs as vectors, for local variables, which are fastest to read. A last input of 1 adds the bias."""
    elements = [f"_{memory}[{f'source + {i}' if i else 'source'}]" for i in range(count)]
    if memory == "vectors":
        return [*elements, "Vector4(1.0, 0.0, 0.0, 0.0)"]
    elements += ["1.0", "0.0", "0.0", "0.0"]
    return [f"Vector4({', '.join(elements[i : i + 4])})" for i in range(0, count + 1, 4)]


def _activated(layer: Dense) -> list[str]:
    return [(ACTIVATIONS[layer.activation] if layer.activation else "{0}").format(f"y.{axis}") for axis in "xyzw"]


def _store_vector(layer: Dense) -> list[str]:
    whole = {None: "y", "relu": "y.clamp(Vector4.ZERO, Vector4.INF)"}
    value = whole.get(layer.activation, f"Vector4({', '.join(_activated(layer))})")
    return [f"_vectors[target] = {value}", "target += 1"]


def _store_floats(layer: Dense) -> list[str]:
    lines = [f"_floats[{f'target + {i}' if i else 'target'}] = {value}" for i, value in enumerate(_activated(layer))]
    if left_over := layer.target.shape[1] % 4:
        lines[left_over:left_over] = [f"if target + {left_over} == end:", "\treturn"]
    return [*lines, "target += 4"]


def blocks(layer: Array) -> Array:
    """[rows, columns, 4, 4], where a block's last axis is the output, because a Projection is made of columns."""
    padded = np.pad(layer, [(0, -length % 4) for length in layer.shape])
    return padded.reshape(len(padded) // 4, 4, -1, 4).transpose(0, 2, 3, 1)
