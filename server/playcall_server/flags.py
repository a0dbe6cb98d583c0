"""The flags that `playcall-server` and `trainer train --listen` share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _access(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Access")


def _limit(text: str) -> Any:
    return typer.Option(metavar="N", help=text, rich_help_panel="Limits")


WebSocketListen = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="The address for WebSocket clients. Off by default.")
]
TlsCert = Annotated[Path | None, _access("FILE", "Use TLS, with the certificate chain in this PEM file.")]
TlsKey = Annotated[Path | None, _access("FILE", "The private key for --tls-cert, as a PEM file.")]
TlsClientCa = Annotated[Path | None, _access("FILE", "Require client certificates signed by these authorities.")]
TokenFile = Annotated[Path | None, _access("FILE", "Require one of this file's bearer tokens, one per line.")]
AllowAnonymous = Annotated[
    bool,
    typer.Option(
        "--allow-anonymous",
        help="Allow a non-loopback address with no token or client certificate. Anyone who can reach it may play.",
        rich_help_panel="Access",
    ),
]
AllowOrigin = Annotated[
    list[str] | None,
    _access("ORIGIN", "Let web pages of this origin, such as https://example.com, connect by WebSocket. Repeatable."),
]
MaxGames = Annotated[int, _limit("Maximum number of open sessions. Each agent has one.")]
MaxStateBytes = Annotated[int, _limit("Maximum bytes of state over all open sessions.")]
MaxMessageBytes = Annotated[int, _limit("Maximum bytes in one request.")]
MaxQueuedSteps = Annotated[int, _limit("Maximum number of steps waiting for one policy.")]
MaxCallsPerStream = Annotated[int, _limit("Maximum number of unanswered calls on one stream.")]
MaxBufferBytes = Annotated[int, _limit("Maximum bytes of requests and replies in memory, over all connections.")]
MaxConnections = Annotated[int, _limit("Maximum number of connections to each port for games.")]
MaxRunBytes = Annotated[int, _limit("Maximum bytes of working memory for one loaded version.")]
MaxRunSeconds = Annotated[float, _limit("Maximum seconds for one run of a model.")]
MaxVersions = Annotated[int, _limit("Maximum number of loaded versions of one policy.")]
MaxPolicyBytes = Annotated[int, _limit("Maximum bytes in one policy file.")]
