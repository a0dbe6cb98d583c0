"""Writes a program as one C# class, for C# 9 and .NET Standard 2.1, which is what Unity has."""

import base64
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from importlib.resources import files
from string import Template

import numpy as np

from playcall.formats.members import Array
from playcall.formats.spec import PolicySpec
from playcall_trainer.compiler.expressions import Memory, Tensor, call
from playcall_trainer.compiler.loops import ARITHMETIC, LoopWriter
from playcall_trainer.compiler.program import Assign, Dense, Instruction, Program, Rank

FUNCTIONS = ARITHMETIC | {
    **{name: f"System.Math.{name.title()}({{0}})" for name in ("abs", "floor", "sqrt", "exp", "log", "sin", "cos")},
    "power": "System.Math.Pow({0}, {1})",
    "max": "System.Math.Max({0}, {1})",
    "min": "System.Math.Min({0}, {1})",
    "clip": "System.Math.Min(System.Math.Max({0}, {1}), {2})",
    "relu": "System.Math.Max({0}, 0.0)",
    "tanh": "System.Math.Tanh({0})",
    "sigmoid": "(1.0 / (1.0 + System.Math.Exp(-{0})))",
    "less": "({0} < {1} ? 1.0 : 0.0)",
    "equal": "({0} == {1} ? 1.0 : 0.0)",
    "where": "({0} != 0.0 ? {1} : {2})",
    "integer": "(int){0}",
}
_TYPES = {"bool": "bool", "uint8": "byte", "int32": "int", "int64": "long", "float32": "float", "float64": "double"}
# A class may not share its name with one of its members, nor hide the namespace that it uses.
_TAKEN = ("Policy", "Spec", "Digest", "Step", "Input", "Dense", "Rank", "Unpack", "System", "Playcall")


def class_name(file_stem: str) -> str:
    """The words of a file's name, each with a capital, which no keyword has."""
    # The oldest tables of Unicode have only letters that every compiler knows.
    letters = (
        each if ord(each) < 2**16 and unicodedata.ucd_3_2_0.category(each) in ("Lu", "Ll", "Lo", "Nd") else " "
        for each in re.sub(r"(?<![^\W_])\w", lambda first: first[0].upper(), file_stem)
    )
    name = "".join(letters).replace(" ", "") or "Policy"
    return f"Compiled{name}" if name in _TAKEN or name[0].isdigit() or name[0].islower() else name


def write(program: Program, spec: PolicySpec, digest: str, name: str) -> str:
    loops = LoopWriter(FUNCTIONS)
    step = [_read(number, *each) for number, each in enumerate(program.inputs.items())]
    step += [line for instruction in program.instructions for line in _statements(instruction, loops)]
    fields, setup = [], []
    for number, (tensor_name, tensor) in enumerate(program.outputs.items()):
        element = _TYPES[tensor.dtype.name]
        fields.append(f"private readonly {element}[] _output{number} = new {element}[{tensor.size}];")
        setup.append(f"_outputs[{_quoted(tensor_name)}] = _output{number};")
        value = f"{_element(tensor)} != 0" if element == "bool" else f"({element}){_element(tensor)}"
        step.append(f"for (var i = 0; i < {tensor.size}; i++) _output{number}[i] = {value};")
    data = [_array("_table", np.array(loops.table, np.int32))] if loops.table else []
    data += [_array(f"_layer{number}", layer) for number, layer in program.layers.items()]
    for number, (tensor, values) in enumerate(program.constants):
        data.append(_array(f"_constant{number}", values))
        setup.append(f"_constant{number}.CopyTo(_{tensor.memory.value}, {tensor.start});")
    return Template(files(__package__).joinpath("csharp.template").read_text()).substitute(
        name=class_name(name),
        digest=digest,
        spec=_quoted(spec.to_json()),
        spec_message=base64.b64encode(spec.to_proto().SerializeToString(deterministic=True)).decode(),
        floats=program.lengths[Memory.FLOATS],
        doubles=program.lengths[Memory.DOUBLES],
        fields=textwrap.indent("\n".join(fields), " " * 4),
        setup=textwrap.indent("\n".join(setup), " " * 8),
        step=textwrap.indent("\n".join(step), " " * 8),
        data=textwrap.indent("\n".join(data), " " * 4),
    )


def _read(number: int, name: str, tensor: Tensor) -> str:
    element = _TYPES[tensor.dtype.name]
    value = f"input{number}[i]{' ? 1 : 0' if element == 'bool' else ''}"
    return (
        f"var input{number} = Input<{element}>(inputs, {_quoted(name)}, {tensor.size});\n"
        f"for (var i = 0; i < {tensor.size}; i++) {_element(tensor)} = {value};"
    )


def _element(tensor: Tensor) -> str:
    return f"_{tensor.memory.value}[{tensor.start} + i]"


def _statements(instruction: Instruction, loops: LoopWriter) -> Iterator[str]:
    match instruction:
        case Assign(target):
            counters, element, value = loops.write(instruction)
            heads = "".join(f"for (var {i} = 0; {i} < {length}; {i}++) " for i, length in counters.items())
            yield f"{heads}{element} = {'(float)' * (target.memory is Memory.FLOATS)}{value};"
        case Dense(target, source, layer, activation):
            (rows, inputs), outputs = source.shape, target.shape[1]
            yield f"Dense(_layer{layer}, {rows}, {source.start}, {inputs}, {target.start}, {outputs});"
            if activation:
                yield from _statements(Assign(target, call(activation, target)), loops)
        case Rank(target, source):
            (rows, length), count = source.shape, target.shape[1]
            yield f"Rank({rows}, {source.start}, {length}, {target.start}, {count});"


def _array(name: str, values: Array) -> str:
    """As 64-bit words, which compile much faster than floats. An assembly has no room for megabytes of strings."""
    content, element = values.astype(values.dtype.newbyteorder("<")).tobytes(), _TYPES[values.dtype.name]
    words = [f"0x{word:X}," for word in np.frombuffer(content + bytes(-len(content) % 8), "<u8").tolist()]
    lines = "".join(f"    {' '.join(words[start : start + 5])}\n" for start in range(0, len(words), 5))
    empty = f"new {element}[{values.size}]"
    return f"private static readonly {element}[] {name} = Unpack({empty}, new ulong[]\n{{\n{lines}}});"


def _quoted(text: str) -> str:
    units = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2").tolist()
    escaped = (chr(unit) if 32 <= unit < 127 else f"\\u{unit:04x}" for unit in units)
    return '"' + "".join(f"\\{each}" if each in ('"', "\\") else each for each in escaped) + '"'
