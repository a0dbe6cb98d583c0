"""The arguments of `connect`, checked."""

import threading
from collections.abc import Sequence
from numbers import Real
from typing import Any

from playcall.client.access import Access, File, Tls
from playcall.client.addresses import Addresses, is_loopback
from playcall.client.environment import default_address
from playcall.errors import BadInput

DEFAULT_TIMEOUT = 30.0
# Below the timeout, so that a caller hears why no server answers.
DEFAULT_FAILOVER_TIMEOUT = 20.0
DEFAULT_HANG_TIMEOUT = 5.0


class ClientSettings:
    def __init__(
        self,
        address: str | Sequence[str] | None,
        timeout: float = DEFAULT_TIMEOUT,
        wait: float = 0.0,
        failover_timeout: float = DEFAULT_FAILOVER_TIMEOUT,
        hang_timeout: float = DEFAULT_HANG_TIMEOUT,
        tls: bool | Tls = False,
        token: str | None = None,
        token_file: File | None = None,
        allow_plaintext_token: bool = False,
    ) -> None:
        self.addresses = Addresses(default_address() if address is None else address)
        self.access = Access(Tls() if tls is True else tls or None, token, token_file)
        self.wait = seconds("wait", wait)
        self.timeout = seconds("timeout", timeout)
        self.failover_timeout = seconds("failover_timeout", failover_timeout)
        self.hang_timeout = seconds("hang_timeout", hang_timeout)
        self.connect_timeout = self.wait + self.hang_timeout + self.timeout
        if not isinstance(allow_plaintext_token, bool):
            raise BadInput(f"`allow_plaintext_token` is True or False, not {allow_plaintext_token!r}")
        for name in self.addresses.names:
            if tls and name.lower().startswith("ws://"):
                raise BadInput(f"{name} is not encrypted, but TLS was asked for; write the address with wss://")
            encrypted = tls or name.lower().startswith("wss://")
            if self.access.has_token and not (encrypted or is_loopback(name) or allow_plaintext_token):
                raise BadInput(
                    f"the token would travel unencrypted to {name}; use TLS, or on a network that you trust, "
                    "pass `allow_plaintext_token=True` (--allow-plaintext-token)"
                )


def seconds(name: str, value: Any) -> float:
    # Testing for a float first is much the quicker, and this can run at every step.
    if not (isinstance(value, (float, Real)) and float(value) >= 0):
        raise BadInput(f"`{name}` is a number of seconds, not {value!r}")
    return min(float(value), threading.TIMEOUT_MAX / 4)
