"""Memories. To add one, write its file and name its settings in `MemorySettings`."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from playcall_trainer.networks.memories import gru, lstm, peephole_lstm, rnn, stack, window
from playcall_trainer.networks.memories.base import Memory
from playcall_trainer.networks.memories.combined import CombinedMemory

__all__ = ["Memory", "MemorySettings", "build_memory"]

MemorySettings = Annotated[
    window.WindowSettings
    | rnn.RnnSettings
    | gru.GruSettings
    | lstm.LstmSettings
    | peephole_lstm.PeepholeLstmSettings
    | stack.StackSettings,
    Field(discriminator="kind"),
]


def build_memory(layers: Sequence[Sequence[MemorySettings]], inputs: int, prefix: str) -> Memory:
    """The state of the nth memory is named `<prefix><kind>_<n>`."""
    combined = CombinedMemory(inputs)
    for layer in layers:
        numbered = enumerate(layer, start=len(combined.memories) + 1)
        combined.add_layer({f"{prefix}{each.kind}_{number}": each.build(combined.size) for number, each in numbered})
    return combined
