"""Writes a program as one GDScript class, for Godot 4.

The interpreter takes about as long over `Projection * Vector4` as over one product of floats, so layers are cut into
blocks of 4 by 4 weights.
"""

import base64
import textwrap
from collections.abc import Iterator
from importlib.resources import files
from string import Template

import numpy as np

from playcall.formats.members import Array
from playcall.formats.spec import PolicySpec
from playcall_trainer.compiler.expressions import DOUBLE, FLOAT, Tensor
from playcall_trainer.compiler.limits import Unsupported
from playcall_trainer.compiler.loops import ARITHMETIC, LoopWriter, offset
from playcall_trainer.compiler.program import Assign, Dense, Instruction, Program, Rank

# `maxf` and `minf` pass a NaN on only if it is their second argument.
FUNCTIONS = ARITHMETIC | {
    **{name: f"{name}({{0}})" for name in ("sqrt", "exp", "log", "sin", "cos", "tanh")},
    "abs": "absf({0})",
    "floor": "floorf({0})",
    "power": "pow({0}, {1})",
    "max": "({0} if is_nan({0}) else maxf({0}, {1}))",
    "min": "({0} if is_nan({0}) else minf({0}, {1}))",
    "clip": "minf({2}, maxf({1}, {0}))",
    "relu": "maxf(0.0, {0})",
    "sigmoid": "(1.0 / (1.0 + exp(-{0})))",
    "less": "(1.0 if {0} < {1} else 0.0)",
    "equal": "(1.0 if {0} == {1} else 0.0)",
    "where": "({1} if {0} else {2})",
    "integer": "int({0})",
}
_ARRAYS = {"bool": "Byte", "uint8": "Byte", "int32": "Int32", "int64": "Int64"}
# Each further statement is slower than a longer sum, but the parser recurses once for each term of a sum.
_TERMS_PER_STATEMENT = 64


def write(program: Program, spec: PolicySpec, digest: str, name: str) -> str:
    """A script has no name of its own, so that a project can hold any number of them."""
    loops = LoopWriter(FUNCTIONS)
    step = []
    for tensor_name, tensor in program.inputs.items():
        arguments = f"inputs, {_quoted(tensor_name)}, _{tensor.memory.value}, {tensor.start}, {tensor.size}"
        step += [f"if not _read({arguments}):", "\treturn {}"]
    step += [line for instruction in program.instructions for line in _statements(instruction, loops)]
    step += ["return {", *(f"\t{_quoted(key)}: {_result(tensor)}," for key, tensor in program.outputs.items()), "}"]

    setup, data = [], []
    for number, (tensor, values) in enumerate(program.constants):
        memory = f"_{tensor.memory.value}"
        setup += [f"{memory}.resize({tensor.start})", f"{memory}.append_array(_constant_{number})"]
        data.append(f"static var _constant_{number} := {_array(values)}")
    setup += [f"_{memory.value}.resize({length})" for memory, length in program.lengths.items()]
    for number, layer in program.layers.items():
        blocks = _blocks(layer)
        data.append(f"static var _layer_{number} := _rows({blocks.shape[1]}, {_array(blocks)})")
    if loops.table:
        # Reading a static variable is slower than reading a member.
        data += [f"static var _addresses := {_array(np.array(loops.table, np.int32))}", "var _table := _addresses"]
    layers = {_function_name(each): each for each in program.instructions if isinstance(each, Dense)}
    return Template(files(__package__).joinpath("gdscript.template").read_text()).substitute(
        digest=digest,
        spec=_quoted(spec.to_json()),
        spec_message=base64.b64encode(spec.to_proto().SerializeToString(deterministic=True)).decode(),
        setup=textwrap.indent("\n".join(setup), "\t"),
        step=textwrap.indent("\n".join(step), "\t"),
        layers="".join("\n\t".join(_function(each)) + "\n\n\n" for each in layers.values()),
        data="\n".join(data),
    )


def _statements(instruction: Instruction, loops: LoopWriter) -> Iterator[str]:
    if isinstance(instruction, Assign):
        counters, element, value = loops.write(instruction)
        yield from ("\t" * depth + f"for {i} in {length}:" for depth, (i, length) in enumerate(counters.items()))
        yield "\t" * len(counters) + f"{element} = {value}"
        return
    source, target = instruction.source, instruction.target
    rows = source.shape[0]
    starts = ", ".join(offset(each.start, {"row": each.shape[1] * (rows > 1)}) for each in (source, target))
    if isinstance(instruction, Rank):
        statement = f"_rank({starts}, {source.shape[1]}, {target.shape[1]})"
    else:
        statement = f"{_function_name(instruction)}(_layer_{instruction.layer}, {starts})"
    yield from [f"for row in {rows}:", f"\t{statement}"] if rows > 1 else [statement]


def _function_name(layer: Dense) -> str:
    return f"_dense_{layer.source.shape[1]}_to_{layer.target.shape[1]}_{layer.activation or 'linear'}"


def _function(layer: Dense) -> Iterator[str]:
    """The inputs become local vectors, which are the fastest values to read. A last input of 1 adds the bias."""
    inputs = [f"_floats[{f'source + {i}' if i else 'source'}]" for i in range(layer.source.shape[1])] + ["1.0"]
    inputs += ["0.0"] * (-len(inputs) % 4)
    yield f"func {_function_name(layer)}(rows: Array[Array], source: int, target: int) -> void:"
    yield from (f"var x{i // 4} := Vector4({', '.join(inputs[i : i + 4])})" for i in range(0, len(inputs), 4))
    outputs = layer.target.shape[1]
    if outputs % 4:
        yield f"var end := target + {outputs}"
    yield "for row: Array[Projection] in rows:"
    terms = [f"row[{i}] * x{i}" for i in range(len(inputs) // 4)]
    for i in range(0, len(terms), _TERMS_PER_STATEMENT):
        yield f"\t{'y +=' if i else 'var y :='} {' + '.join(terms[i : i + _TERMS_PER_STATEMENT])}"
    for i, component in enumerate("xyzw"):
        if i and i == outputs % 4:
            yield from (f"\tif target + {i} == end:", "\t\treturn")
        value = FUNCTIONS[layer.activation].format(f"y.{component}") if layer.activation else f"y.{component}"
        yield f"\t_floats[{f'target + {i}' if i else 'target'}] = {value}"
    yield "\ttarget += 4"


def _blocks(layer: Array) -> Array:
    """[rows, columns, 4, 4], where a block's last axis is the output, because a Projection is made of columns."""
    padded = np.pad(layer, [(0, -length % 4) for length in layer.shape])
    return padded.reshape(len(padded) // 4, 4, -1, 4).transpose(0, 2, 3, 1)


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
