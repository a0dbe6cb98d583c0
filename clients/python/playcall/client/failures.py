"""Why a connection failed, in the same words over gRPC and over WebSocket."""

import ssl

import grpc

from playcall.client.access import Access
from playcall.client.addresses import is_websocket
from playcall.client.core.connection import ConnectionLost, NoServer
from playcall.errors import AccessDenied, PlaycallError

_OTHER_NAME = "has a certificate for another name; give the name that it holds as the TLS server name"
# gRPC reports every failure to connect as UNAVAILABLE, so only the TLS library's words tell them apart.
_TLS_FAULTS = {
    "Hostname Verification": _OTHER_NAME,
    "is not in peer certificate": _OTHER_NAME,
    "Hostname mismatch": _OTHER_NAME,
    "IP address mismatch": _OTHER_NAME,
    "CERTIFICATE_VERIFY_FAILED": "has a certificate that has expired or is not trusted; check the TLS authority",
    "WRONG_VERSION_NUMBER": "does not use TLS",
    "RECORD_LAYER_FAILURE": "does not use TLS",
}
_HANG_UPS = ("Socket closed", "reset by peer", "Broken pipe")
_DENIALS = (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED)
_TOKEN_REFUSED = 4401
_OR_FULL = "it may also be at its --max-connections"


class ConnectionFailures:
    def __init__(self, address: str, access: Access) -> None:
        self._address, self._access = address, access
        self._server = f"the server at {address}"

    def lost(self, cause: object) -> PlaycallError:
        return ConnectionLost(f"the connection to {self._address} was lost: {cause}")

    def of_grpc_stream(self, code: grpc.StatusCode, details: str | None) -> PlaycallError:
        details = details or ""
        if code in _DENIALS:
            return self._token_refused()
        if code == grpc.StatusCode.UNIMPLEMENTED:
            return NoServer(f"{self._server} is not Playcall's")
        if not details.startswith("failed to connect"):
            return self.lost(details)
        hung_up = any(words in details for words in _HANG_UPS)
        if hung_up and "handshake" not in details.lower():
            return self.hung_up(encrypted=self._access.tls is not None)
        if fault := self._of_tls(details):
            return fault
        if hung_up:
            return ConnectionLost(f"{self._server} hung up in the TLS handshake; it may not use TLS, and {_OR_FULL}")
        return NoServer(f"nothing answers at {self._address}")

    def of_socket(self, error: BaseException) -> PlaycallError:
        """A failure to connect, or in the TLS handshake."""
        if isinstance(error, PlaycallError):
            return error
        if isinstance(error, ssl.SSLError) and (fault := self._of_tls(str(error))):
            return fault
        if isinstance(error, ssl.SSLEOFError | ConnectionResetError):
            advice = f"if it does not use TLS, write ws://; {_OR_FULL}"
            return ConnectionLost(f"{self._server} hung up in the TLS handshake; {advice}")
        return NoServer(f"nothing answers at {self._address}")

    def of_upgrade(self, status: int | None) -> PlaycallError:
        """`status` is that of the answer to the WebSocket handshake, or None if it was not HTTP."""
        if status == 401:
            return self._token_refused()
        if status == 403:
            return AccessDenied(f"{self._server} refused the connection with HTTP 403")
        if status == 503:
            return ConnectionLost(
                f"{self._server} answered with HTTP 503; it is unavailable, or at its --max-connections"
            )
        answer = f"answered with HTTP {status}" if status else "does not speak WebSocket"
        return ConnectionLost(f"{self._server} {answer}; give the address of its --websocket-listen")

    def of_close_frame(self, code: int, reason: str) -> PlaycallError:
        if code == _TOKEN_REFUSED:
            return self._token_refused()
        return self.lost(f"it was closed with code {code} {reason}".rstrip())

    def hung_up(self, *, encrypted: bool) -> PlaycallError:
        """A TLS server that dislikes its caller may say nothing more than this."""
        if not encrypted:
            otherwise = ", and otherwise give the address of its --websocket-listen" * is_websocket(self._address)
            advice = f"if it uses TLS, this client must too{otherwise}; {_OR_FULL}"
            return ConnectionLost(f"{self._server} hung up at once; {advice}")
        return AccessDenied(f"{self._server} hung up after the TLS handshake: it {self._certificate_fault()}")

    def _of_tls(self, details: str) -> PlaycallError | None:
        for words, fault in _TLS_FAULTS.items():
            if words in details:
                return AccessDenied(f"{self._server} {fault}")
        if "_ALERT_" in details:
            return AccessDenied(f"{self._server} refused the TLS handshake: it {self._certificate_fault()}")
        return None

    def _certificate_fault(self) -> str:
        tls = self._access.tls
        return "refused this client's certificate" if tls and tls.cert else "needs a client certificate"

    def _token_refused(self) -> PlaycallError:
        return AccessDenied(f"{self._server} {'refused the token' if self._access.has_token else 'needs a token'}")
