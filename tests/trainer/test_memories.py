import math

import pytest
import torch
from torch.testing import assert_close

from playcall_trainer.networks.memories import build_memory
from playcall_trainer.networks.memories.gru import Gru
from playcall_trainer.networks.memories.lstm import Lstm
from playcall_trainer.networks.memories.peephole_lstm import PeepholeLstm
from playcall_trainer.networks.memories.stack import Stack
from playcall_trainer.networks.memories.window import Window
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.tensors import reset_state

MEMORIES = ["window", "rnn", "gru", "lstm", "peephole_lstm", "stack", ["gru", ["lstm", "stack"], "window"]]


def random_state(memory, games):
    return {name: torch.randn(games, *shape) for name, shape in memory.state_shapes.items()}


@pytest.mark.parametrize("layers", MEMORIES, ids=str)
def test_a_whole_sequence_equals_single_steps_across_episode_starts(layers):
    memory = build_memory(NetworkSettings(memory=layers).memory, 3, "")
    inputs, starts = torch.randn(12, 7, 3, requires_grad=True), torch.rand(12, 7) < 0.3
    starts[:, 0], starts[:, 1] = True, False
    first = state = random_state(memory, 7)
    stepped = []
    for time in range(12):
        output, state = memory.unroll(inputs[time : time + 1], reset_state(state, starts[time]))
        stepped.append(output)

    whole, last = memory.unroll(inputs, first, starts)
    assert_close((whole, last), (torch.cat(stepped), state))
    learnt = [inputs, *memory.parameters()]
    gradients = [torch.autograd.grad(outputs.square().sum(), learnt) for outputs in (whole, torch.cat(stepped))]
    assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_the_lstm_agrees_with_torchs_own():
    memory, inputs = Lstm(3, 5), torch.randn(4, 3)
    state = random_state(memory, 4)
    hidden, cell = memory.cell(inputs, (state["hidden"], state["cell"]))
    assert_close(memory.step(inputs, state), (hidden, {"hidden": hidden, "cell": cell}))


def test_the_gru_agrees_with_torchs_own():
    memory, inputs = Gru(3, 5), torch.randn(4, 3)
    state = random_state(memory, 4)
    assert_close(memory.step(inputs, state)[0], memory.cell(inputs, state["hidden"]))


def test_the_peephole_cell_by_hand():
    memory, third = PeepholeLstm(1, 1), math.log(3)
    with torch.no_grad():
        memory.gates.weight.zero_()
        memory.gates.bias.copy_(torch.tensor([0, 0, math.atanh(0.5), 0]))
        memory.peepholes.copy_(torch.tensor([[third / 2], [-third / 2], [third / 0.875]]))
    # The old cell of 2 opens the input gate to 3/4 and the forget gate to 1/4. The new cell opens the output to 3/4.
    output, state = memory.step(torch.ones(1, 1), {"hidden": torch.ones(1, 1), "cell": torch.tensor([[2.0]])})
    assert state["cell"].item() == pytest.approx(2 / 4 + 3 / 4 * 0.5)
    assert output.item() == pytest.approx(3 / 4 * math.tanh(0.875))


@pytest.mark.parametrize(
    ("controls", "items"),
    [([1, 0, 0], [10, 1, 2]), ([0, 1, 0], [2, 4, 0]), ([0, 0, 1], [1, 2, 4]), ([0.5, 0.25, 0.25], [5.75, 2, 2])],
)
def test_the_stack_by_hand(controls, items):
    memory = Stack(1, depth=3)
    with torch.no_grad():
        memory.controls.weight.zero_()
        memory.controls.bias.copy_(torch.tensor(controls).log())
    output, state = memory.step(torch.tensor([[10.0]]), {"items": torch.tensor([[[1.0], [2.0], [4.0]]])})
    assert state["items"].flatten().tolist() == pytest.approx(items)
    assert output.item() == pytest.approx(items[0])


def test_the_window_is_newest_first_with_zeros_before_the_episode():
    inputs, starts = torch.arange(1.0, 6).view(5, 1, 1), torch.tensor([1, 0, 0, 0, 1]).bool()[:, None]
    outputs, _ = Window(1, length=3).unroll(inputs, {"past": torch.ones(1, 2, 1)}, starts)
    assert outputs[:, 0].tolist() == [[1, 0, 0], [2, 1, 0], [3, 2, 1], [4, 3, 2], [5, 0, 0]]
