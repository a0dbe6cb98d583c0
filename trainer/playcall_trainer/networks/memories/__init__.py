"""Memories. To add one, write its file and name its settings in `MemorySettings`."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from playcall_trainer.custom import AS_ITS_OWN_CLASS, or_custom
from playcall_trainer.networks.memories import gru, lstm, peephole_lstm, rnn, stack, window
from playcall_trainer.networks.memories.base import Memory
from playcall_trainer.networks.memories.combined import CombinedMemory
from playcall_trainer.networks.memories.custom import CustomMemory

__all__ = ["Memory", "MemorySettings", "build_memory"]

MemorySettings = Annotated[
    window.WindowSettings
    | rnn.RnnSettings
    | gru.GruSettings
    | lstm.LstmSettings
    | peephole_lstm.PeepholeLstmSettings
    | stack.StackSettings,
    Field(discriminator="kind"),
    or_custom(CustomMemory.in_network),
    AS_ITS_OWN_CLASS,
]


def build_memory(layers: Sequence[Sequence[MemorySettings]], inputs: int, prefix: str) -> CombinedMemory:
    """The state of the nth memory is named `<prefix><kind>_<n>`. A user's own class goes by its name in lower case."""
    combined = CombinedMemory(inputs)
    for layer in layers:
        numbered = enumerate(layer, start=len(combined.memories) + 1)
        named = {f"{prefix}{each.kind.rpartition(':')[2].lower()}_{number}": each for number, each in numbered}
        combined.add_layer({name: each.build(combined.size) for name, each in named.items()})
    return combined
