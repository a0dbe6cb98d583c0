"""What the two drivers share of gRPC: a connection's settings, and its failures as Playcall's."""

import threading
from collections.abc import Sequence
from numbers import Real
from typing import Any

import grpc

from playcall import errors
from playcall.access import Access, File, Tls
from playcall.addresses import Addresses, is_host_and_port
from playcall.core.fleet import Absent, Fleet, Target
from playcall.core.session import Lost

DEFAULT_TIMEOUT = 30.0
# Below the timeout, so that a caller hears why no server answers.
DEFAULT_FAILOVER_TIMEOUT = 20.0
DEFAULT_HANG_TIMEOUT = 5.0

_CHANNEL_OPTIONS = (
    # The server states its own limit, and calls are split to fit that.
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    # Each stream gets a new connection, which a load balancer can send to another replica.
    ("grpc.use_local_subchannel_pool", 1),
    # Failover does the retrying, so gRPC's own would only add work to every message.
    ("grpc.enable_retries", 0),
    ("grpc.enable_channelz", 0),
)
_DENIALS = (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED)
# gRPC reports every failure to connect as UNAVAILABLE, so only its words tell them apart.
_TLS_FAULTS = {
    "Hostname Verification": "has a certificate for another name; give the name that it holds as the TLS server name",
    "CERTIFICATE_VERIFY_FAILED": "has a certificate that has expired or is not trusted; check the TLS authority",
    "WRONG_VERSION_NUMBER": "does not use TLS",
    "_ALERT_": "refused the TLS handshake; check this client's certificate",
}
_HANG_UPS = ("Socket closed", "reset by peer", "Broken pipe")


class Settings:
    """The arguments of `connect`, checked."""

    def __init__(
        self,
        address: str | Sequence[str],
        timeout: float,
        wait: float,
        failover_timeout: float,
        hang_timeout: float,
        tls: bool | Tls,
        token: str | None,
        token_file: File | None,
    ) -> None:
        self.addresses = Addresses(address)
        self.access = Access(Tls() if tls is True else tls or None, token, token_file)
        self.wait = _seconds("wait", wait)
        self._timeout = _seconds("timeout", timeout)
        self._failover_timeout = _seconds("failover_timeout", failover_timeout)
        self.hang_timeout = _seconds("hang_timeout", hang_timeout)

    def fleet(self) -> Fleet:
        return Fleet(str(self.addresses), self._failover_timeout, self.hang_timeout)

    def patience(self, timeout: float | None) -> float:
        """How many seconds a call may take."""
        return self._timeout if timeout is None else _seconds("timeout", timeout)

    @property
    def connect_timeout(self) -> float:
        return self.wait + self.hang_timeout + self._timeout

    def channel_options(self, target: Target) -> list[tuple[str, Any]]:
        options: list[tuple[str, Any]] = [*_CHANNEL_OPTIONS]
        server_name = self.access.tls.server_name if self.access.tls else None
        if server_name or target.address != target.name:
            options.append(("grpc.default_authority", server_name or target.name))
        if is_host_and_port(target.address):
            # A name has become its records by now, which `no_proxy` would no longer match.
            options.append(("grpc.enable_http_proxy", 0))
        return options

    def timed_out(self, seconds: float) -> errors.TimedOut:
        return errors.TimedOut(f"the server at {self.addresses} did not answer within {seconds:g} s")

    def stream_failure(self, address: str, code: grpc.StatusCode, details: str | None) -> errors.PlaycallError:
        server, details = f"the server at {address}", details or ""
        if code in _DENIALS:
            fault = "refused the token" if self.access.token or self.access.token_file else "needs a token"
            return errors.AccessDenied(f"{server} {fault}")
        if code == grpc.StatusCode.UNIMPLEMENTED:
            return Absent(f"{server} is not Playcall's")
        if not details.startswith("failed to connect"):
            return Lost(f"the connection to {address} was lost: {details}")
        for words, fault in _TLS_FAULTS.items():
            if words in details:
                return errors.AccessDenied(f"{server} {fault}")
        if any(words in details for words in _HANG_UPS) and "handshake" not in details.lower():
            # A TLS server that dislikes its caller says nothing more than this.
            if self.access.tls is None:
                return Lost(f"{server} hung up at once; if it uses TLS, this client must too")
            fault = "refused this client's certificate" if self.access.tls.cert else "needs a client certificate"
            return errors.AccessDenied(f"{server} hung up after the TLS handshake: it {fault}")
        return Absent(f"nothing answers at {address}")

    def query_failure(self, address: str, code: grpc.StatusCode, details: str | None) -> errors.PlaycallError:
        match code:
            case grpc.StatusCode.NOT_FOUND:
                return errors.UnknownPolicy(details or "no such policy")
            case grpc.StatusCode.INVALID_ARGUMENT:
                return errors.BadInput(details or "the request was refused")
            case grpc.StatusCode.RESOURCE_EXHAUSTED:
                return errors.OverLimit(details or "the server is at a limit")
        return self.stream_failure(address, code, details)


def _seconds(name: str, value: float) -> float:
    # Testing for a float first is much the quicker, and this can run at every step.
    if not (isinstance(value, (float, Real)) and value >= 0):
        raise errors.BadInput(f"`{name}` is a number of seconds, not {value!r}")
    return min(float(value), threading.TIMEOUT_MAX / 4)
