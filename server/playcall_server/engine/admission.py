"""How much a server takes on."""

from collections.abc import Collection
from dataclasses import asdict, dataclass

from playcall.errors import BadInput, OverLimit
from playcall_server.engine.policy import ServedPolicy

# Protobuf cannot carry 2 GiB, and a transport's limit must fit above ours.
_LARGEST_MESSAGE_BYTES = 2**30
_TRANSPORT_MARGIN_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Limits:
    """Each field is set by the flag --max-FIELD."""

    games: int = 200_000
    state_bytes: int = 4 * 2**30
    # gRPC's default of 4 MiB is only 148 stacks of Atari frames.
    message_bytes: int = 64 * 2**20
    queued_steps: int = 250_000
    calls_per_stream: int = 4096
    buffer_bytes: int = 2**30
    connections: int = 8192

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if value < 1:
                raise BadInput(f"--max-{name.replace('_', '-')} must be at least 1, not {value}")
        if self.message_bytes > _LARGEST_MESSAGE_BYTES:
            raise BadInput(f"--max-message-bytes must be at most {_LARGEST_MESSAGE_BYTES}, not {self.message_bytes}")

    @property
    def transport_bytes(self) -> int:
        """Above our own limit, because a transport answers a larger message by ending its stream."""
        return self.message_bytes + _TRANSPORT_MARGIN_BYTES

    @property
    def rows(self) -> int:
        """No call with more games could be taken."""
        return max(self.games, self.queued_steps)

    def check_room(self, policies: Collection[ServedPolicy], policy: ServedPolicy, games: int) -> None:
        """Whether that many more games of `policy` may open beside those of all the `policies`."""
        if (already := sum(len(other.games) for other in policies)) + games > self.games:
            raise OverLimit(f"cannot open {games} more with {already} games open; raise --max-games from {self.games}")
        held = sum(len(other.games) * other.bytes_per_game for other in policies)
        if held + (needed := games * policy.bytes_per_game) > self.state_bytes:
            raise OverLimit(
                f"these games need {needed} bytes of state with {held} in use; "
                f"raise --max-state-bytes from {self.state_bytes}"
            )

    def check_queue(self, policy: str, queued: int, steps: int) -> None:
        if queued + steps > self.queued_steps:
            raise OverLimit(
                f'cannot queue {steps} more steps with {queued} waiting for "{policy}"; '
                f"raise --max-queued-steps from {self.queued_steps}"
            )

    def check_copies(self, policy: str, held: int, needed: int) -> None:
        """Open games bound the state in ordinary steps. Nothing else bounds Act, repeats or plain replies."""
        if held + needed > self.state_bytes:
            raise OverLimit(
                f'this call needs {needed} bytes of state with {held} in calls that wait for "{policy}"; '
                f"send fewer games, or raise --max-state-bytes from {self.state_bytes}"
            )

    def check_message(self, size: int, unanswered: int = 0) -> None:
        """`unanswered` counts the calls on the message's stream, itself included."""
        if size > self.message_bytes:
            raise OverLimit(
                f"the message has {size} bytes; "
                f"send fewer games, or raise --max-message-bytes from {self.message_bytes}"
            )
        if unanswered > self.calls_per_stream:
            raise OverLimit(
                f"this stream has too many calls unanswered; raise --max-calls-per-stream from {self.calls_per_stream}"
            )


def check_reply(size: int) -> None:
    if size > _LARGEST_MESSAGE_BYTES:
        raise OverLimit(
            f"the reply would need {size} bytes, over the limit of {_LARGEST_MESSAGE_BYTES}; send fewer games"
        )
