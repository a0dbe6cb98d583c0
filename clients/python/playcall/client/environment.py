"""What a client reads from the environment, where `trainer train --launch` tells each copy of a game how to connect."""

import os
from itertools import count

from playcall.client.addresses import DEFAULT_ADDRESS
from playcall.errors import BadInput

# Far enough apart that one group's agents never reach the seeds of the next.
_SEED_STRIDE = 2**32


def default_address() -> str:
    return os.environ.get("PLAYCALL_SERVER") or os.environ.get("PLAYCALL_WEBSOCKET") or DEFAULT_ADDRESS


class DefaultSeeds:
    """Gives a seed from PLAYCALL_SEED to each agent, vector or group that has none of its own."""

    def __init__(self) -> None:
        self._taken = count()

    def next(self) -> int | None:
        if not (text := os.environ.get("PLAYCALL_SEED")):
            return None
        if not (text.isascii() and text.isdecimal() and len(text) <= 20 and int(text) < 2**64):
            raise BadInput(f"PLAYCALL_SEED is a whole number from 0 to {2**64 - 1}, not {text!r}")
        return (int(text) + next(self._taken) * _SEED_STRIDE) % 2**64
