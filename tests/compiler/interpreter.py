"""Runs a lowered program in Python, through the same loops as the real languages, so that a test needs no build."""

import itertools

import numpy as np
import onnx

from playcall_trainer.compiler.expressions import Memory
from playcall_trainer.compiler.loops import ARITHMETIC, LoopWriter
from playcall_trainer.compiler.lowering import lower
from playcall_trainer.compiler.program import Assign, Dense, Rank

FUNCTIONS = ARITHMETIC | {
    **{name: f"np.{name}({{0}})" for name in ("abs", "floor", "sqrt", "exp", "log", "sin", "cos", "tanh")},
    "power": "np.power({0}, {1})",
    "max": "np.maximum({0}, {1})",
    "min": "np.minimum({0}, {1})",
    "clip": "np.clip({0}, {1}, {2})",
    "relu": "np.maximum({0}, 0)",
    "sigmoid": "(1 / (1 + np.exp(-{0})))",
    "less": "float({0} < {1})",
    "equal": "float({0} == {1})",
    "where": "({1} if {0} else {2})",
    "integer": "int({0})",
}


def interpret(episode):
    program = lower(onnx.load_from_string(episode.content), episode.spec)
    # Any read of a number that no instruction has written then shows in the results.
    memories = {
        Memory.FLOATS: np.full(program.lengths[Memory.FLOATS], np.nan, np.float32),
        Memory.DOUBLES: np.full(program.lengths[Memory.DOUBLES], np.nan),
    }
    for tensor, values in program.constants:
        memories[tensor.memory][tensor.addresses] = values
    for inputs in episode.inputs:
        for name, tensor in program.inputs.items():
            memories[tensor.memory][tensor.addresses] = inputs[name]
        with np.errstate(all="ignore"):
            for instruction in program.instructions:
                _execute(instruction, program, memories)
        outputs = program.outputs.items()
        yield {name: memories[each.memory][each.start :][: each.size].astype(each.dtype) for name, each in outputs}


def _execute(instruction, program, memories):
    names = {f"_{memory.value}": array for memory, array in memories.items()} | {"np": np}
    target = instruction.target
    if isinstance(instruction, Assign):
        loops = LoopWriter(FUNCTIONS)
        counters, element, value = loops.write(instruction)
        statement = compile(f"{element} = {value}", "<program>", "exec")
        for counts in itertools.product(*map(range, counters.values())):
            exec(statement, names | {"_table": loops.table}, dict(zip(counters, counts, strict=True)))
        return
    source = instruction.source
    rows = memories[source.memory][source.start :][: source.size].reshape(source.shape)
    match instruction:
        case Dense(layer=number, activation=activation):
            result = rows @ program.layers[number][:, :-1].T + program.layers[number][:, -1]
            result = eval(FUNCTIONS[activation].format("x"), names, {"x": result}) if activation else result
        case Rank():
            result = np.argsort(-rows, kind="stable")[:, : target.shape[1]]
    memories[target.memory][target.start :][: target.size] = result.ravel()
