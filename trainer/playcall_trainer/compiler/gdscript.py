"""Writes a program as one GDScript class, for Godot 4."""

import base64
import textwrap
from collections.abc import Iterator
from importlib.resources import files
from string import Template

import numpy as np

from playcall.formats.members import Array
from playcall.formats.spec import PolicySpec
from playcall_trainer.compiler.expressions import DOUBLE, FLOAT, Tensor
from playcall_trainer.compiler.gdscript_layers import ACTIVATIONS, LayerWriter, blocks, row_start
from playcall_trainer.compiler.limits import Unsupported
from playcall_trainer.compiler.loops import ARITHMETIC, LoopWriter
from playcall_trainer.compiler.program import Assign, Dense, Instruction, Program, Rank

# `maxf` and `minf` pass a NaN on only if it is their second argument.
FUNCTIONS = ARITHMETIC | {
    **{name: f"{name}({{0}})" for name in ("sqrt", "exp", "log", "sin", "cos")},
    "abs": "absf({0})",
    "floor": "floorf({0})",
    "power": "pow({0}, {1})",
    "max": "({0} if is_nan({0}) else maxf({0}, {1}))",
    "min": "({0} if is_nan({0}) else minf({0}, {1}))",
    "clip": "minf({2}, maxf({1}, {0}))",
    **ACTIVATIONS,
    "less": "(1.0 if {0} < {1} else 0.0)",
    "equal": "(1.0 if {0} == {1} else 0.0)",
    "where": "({1} if {0} else {2})",
    "integer": "int({0})",
}
_ARRAYS = {"bool": "Byte", "uint8": "Byte", "int32": "Int32", "int64": "Int64"}


def write(program: Program, spec: PolicySpec, digest: str, name: str) -> str:
    """A script has no name of its own, so that a project can hold any number of them."""
    loops, layers = LoopWriter(FUNCTIONS), LayerWriter(program)
    step = []
    for tensor_name, tensor in program.inputs.items():
        arguments = f"inputs, {_quoted(tensor_name)}, _{tensor.memory.value}, {tensor.start}, {tensor.size}"
        step += [f"if not _read({arguments}):", "\treturn {}"]
    step += [line for instruction in program.instructions for line in _statements(instruction, loops, layers)]
    step += ["return {", *(f"\t{_quoted(key)}: {_result(tensor)}," for key, tensor in program.outputs.items()), "}"]

    setup, data = [], []
    for number, (tensor, values) in enumerate(program.constants):
        memory = f"_{tensor.memory.value}"
        setup += [f"{memory}.resize({tensor.start})", f"{memory}.append_array(_constant_{number})"]
        data.append(f"static var _constant_{number} := {_array(values)}")
    setup += [f"_{memory.value}.resize({length})" for memory, length in program.lengths.items()]
    setup.append(f"_vectors.resize({layers.vector_count})")
    for number, layer in program.layers.items():
        weights = blocks(layer)
        data.append(f"static var _layer_{number} := _rows({weights.shape[1]}, {_array(weights)})")
    if loops.table:
        # Reading a static variable is slower than reading a member.
        data += [f"static var _addresses := {_array(np.array(loops.table, np.int32))}", "var _table := _addresses"]
    return Template(files(__package__).joinpath("gdscript.template").read_text()).substitute(
        digest=digest,
        spec=_quoted(spec.to_json()),
        spec_message=base64.b64encode(spec.to_proto().SerializeToString(deterministic=True)).decode(),
        setup=textwrap.indent("\n".join(setup), "\t"),
        step=textwrap.indent("\n".join(step), "\t"),
        layers="".join(f"{function}\n\n\n" for function in layers.functions.values()),
        data="\n".join(data),
    )


def _statements(instruction: Instruction, loops: LoopWriter, layers: LayerWriter) -> Iterator[str]:
    match instruction:
        case Assign():
            counters, element, value = loops.write(instruction)
            yield from ("\t" * depth + f"for {i} in {length}:" for depth, (i, length) in enumerate(counters.items()))
            yield "\t" * len(counters) + f"{element} = {value}"
        case Dense(target):
            yield from _for_each_row(target, layers.call(instruction))
        case Rank(target, source):
            starts = row_start(source), row_start(target)
            yield from _for_each_row(target, f"_rank({', '.join(starts)}, {source.shape[1]}, {target.shape[1]})")


def _for_each_row(tensor: Tensor, statement: str) -> list[str]:
    return [f"for row in {tensor.shape[0]}:", f"\t{statement}"] if tensor.shape[0] > 1 else [statement]


def _result(tensor: Tensor) -> str:
    values = f"_{tensor.memory.value}.slice({tensor.start}, {tensor.start + tensor.size})"
    return values if tensor.dtype in (FLOAT, DOUBLE) else f"Packed{_ARRAYS[tensor.dtype.name]}Array(Array({values}))"


def _array(values: Array) -> str:
    text = base64.b64encode(values.astype(values.dtype.newbyteorder("<")).tobytes()).decode()
    lines = "\n".join(text[start : start + 120] for start in range(0, len(text), 120))
    return f'Marshalls.base64_to_raw("""\n{lines}\n""").to_{values.dtype.name}_array()'


def _quoted(text: str) -> str:
    if "\0" in text:
        raise Unsupported(f'the name "{text}" has a null character, which no string in Godot can hold')
    escaped = (each if " " <= each <= "~" else f"\\U{ord(each):06x}" for each in text)
    return '"' + "".join(f"\\{each}" if each in ('"', "\\") else each for each in escaped) + '"'
