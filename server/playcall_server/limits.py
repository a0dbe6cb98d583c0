"""How much a server takes on. Each field is set by the flag --max-FIELD."""

from dataclasses import asdict, dataclass

from playcall.errors import BadInput

# Protobuf cannot carry 2 GiB, and the transport's limit must fit above ours.
_LARGEST_MESSAGE_BYTES = 2**30
_TRANSPORT_MARGIN_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Limits:
    games: int = 200_000
    state_bytes: int = 4 * 2**30
    # gRPC's default of 4 MiB is only 148 stacks of Atari frames.
    message_bytes: int = 64 * 2**20
    queued_steps: int = 250_000
    calls_per_stream: int = 4096

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if value < 1:
                raise BadInput(f"--max-{name.replace('_', '-')} must be at least 1, not {value}")
        if self.message_bytes > _LARGEST_MESSAGE_BYTES:
            raise BadInput(f"--max-message-bytes must be at most {_LARGEST_MESSAGE_BYTES}, not {self.message_bytes}")

    @property
    def transport_bytes(self) -> int:
        """Above our own limit, because gRPC answers a larger message by ending its stream."""
        return self.message_bytes + _TRANSPORT_MARGIN_BYTES
