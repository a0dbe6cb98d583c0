"""Removes work from a program."""

from dataclasses import replace

import numpy as np

from playcall_trainer.compiler.expressions import Call, Tensor
from playcall_trainer.compiler.program import Assign, Dense, Instruction, Program

_ACTIVATIONS = ("relu", "tanh", "sigmoid")


def optimised(program: Program) -> Program:
    return _without_unused(_with_fused_activations(_without_unused(program)))


def _without_unused(program: Program) -> Program:
    needed = {memory: np.zeros(length, bool) for memory, length in program.lengths.items()}
    for tensor in program.outputs.values():
        needed[tensor.memory][tensor.addresses] = True
    kept = []
    for instruction in reversed(program.instructions):
        if needed[instruction.target.memory][instruction.target.addresses].any():
            kept.append(instruction)
            for tensor in instruction.reads():
                needed[tensor.memory][tensor.addresses] = True
    used = {instruction.layer for instruction in kept if isinstance(instruction, Dense)}
    return replace(
        program,
        instructions=kept[::-1],
        layers={number: layer for number, layer in program.layers.items() if number in used},
        constants=[each for each in program.constants if needed[each[0].memory][each[0].addresses].any()],
    )


def _with_fused_activations(program: Program) -> Program:
    """A layer applies its activation itself, if nothing else reads its result. That saves GDScript a loop."""
    readers = {memory: np.zeros(length, int) for memory, length in program.lengths.items()}
    for tensor in (*program.outputs.values(), *(tensor for each in program.instructions for tensor in each.reads())):
        readers[tensor.memory][tensor.addresses] += 1
    instructions: list[Instruction] = []
    for instruction in program.instructions:
        match instructions[-1:], instruction:
            case [Dense(activation=None) as layer], Assign(target, Call(function, (Tensor() as x,))) if (
                function in _ACTIVATIONS
                and x.memory is target.memory is layer.target.memory
                and x.size == target.size
                and np.array_equal(x.addresses.ravel(), layer.target.addresses.ravel())
                and readers[x.memory][x.addresses].max() == 1
            ):
                instructions[-1] = replace(layer, target=target.reshape(*layer.target.shape), activation=function)
            case _:
                instructions.append(instruction)
    return replace(program, instructions=instructions)
