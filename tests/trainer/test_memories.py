import pytest
import torch
from torch.testing import assert_close

from playcall_trainer.networks.memories import build_memory
from playcall_trainer.networks.memories.lstm import Lstm
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.tensors import forget

MEMORIES = ["lstm", ["lstm", ["lstm", "lstm"]]]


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
        output, state = memory.unroll(inputs[time : time + 1], forget(state, starts[time]))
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
