"""What the two drivers share of gRPC: the channel's settings, and its failures as Playcall's."""

import threading
from dataclasses import dataclass
from numbers import Real

import grpc

from playcall import errors

DEFAULT_ADDRESS = "localhost:50051"
DEFAULT_TIMEOUT = 30.0
_CONNECT_TIMEOUT = 5.0

CHANNEL_OPTIONS = (
    # The server states its own limit, and calls are split to fit that.
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    # gRPC's own first pause is a second, which is longer than a server takes to start.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 250),
    # Without this a new client would inherit another's failed connection, and its pause.
    ("grpc.use_local_subchannel_pool", 1),
)


@dataclass(frozen=True)
class Endpoint:
    """Where a server is, and how long to wait for it."""

    address: str
    timeout: float
    wait: float

    def __post_init__(self) -> None:
        if not (isinstance(self.address, str) and self.address) or self.address.startswith(("http://", "https://")):
            raise errors.BadInput(f'an address has the form "{DEFAULT_ADDRESS}", not {self.address!r}')
        _seconds("timeout", self.timeout)
        _seconds("wait", self.wait)

    @property
    def connect_timeout(self) -> float:
        return self.wait or min(self.timeout, _CONNECT_TIMEOUT)

    def patience(self, timeout: float | None) -> float:
        """How many seconds a call may take."""
        return _seconds("timeout", self.timeout if timeout is None else timeout)

    def timed_out(self, seconds: float) -> errors.TimedOut:
        return errors.TimedOut(f"the server at {self.address} did not answer within {seconds:g} s")

    def absent(self) -> errors.Unavailable:
        return errors.Unavailable(f"no Playcall server answers at {self.address}; start one with `playcall-server`")

    def lost(self, cause: str | None) -> errors.Unavailable:
        cause = cause or "the server ended the stream"
        return errors.Unavailable(f"the connection to {self.address} was lost, and its games with it: {cause}")

    def refusal(self, code: grpc.StatusCode, details: str | None) -> errors.PlaycallError:
        """The error of a failed unary call."""
        match code:
            case grpc.StatusCode.NOT_FOUND:
                return errors.UnknownPolicy(details or "no such policy")
            case grpc.StatusCode.INVALID_ARGUMENT:
                return errors.BadInput(details or "the request was refused")
            case grpc.StatusCode.DEADLINE_EXCEEDED:
                return errors.TimedOut(f"the server at {self.address} did not answer in time")
            case grpc.StatusCode.UNAVAILABLE | grpc.StatusCode.UNIMPLEMENTED:
                return self.absent()
        return errors.PlaycallError(f"the server at {self.address} answered {code.name}: {details}")


def _seconds(name: str, value: float) -> float:
    # Testing for a float first is much the quicker, and this runs at every step.
    if not (isinstance(value, (float, Real)) and value >= 0):
        raise errors.BadInput(f"`{name}` is a number of seconds, not {value!r}")
    return min(float(value), threading.TIMEOUT_MAX / 2)
