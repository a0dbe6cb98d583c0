"""The flags that `playcall-server` and `trainer train --listen` share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _access(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Access")


def _limit(text: str) -> Any:
    return typer.Option(metavar="N", help=text, rich_help_panel="Limits")


WebSocketListen = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Where games connect by WebSocket. Off by default.")
]
TlsCert = Annotated[Path | None, _access("FILE", "The server's PEM certificate chain.")]
TlsKey = Annotated[Path | None, _access("FILE", "Its PEM private key.")]
TlsClientCa = Annotated[Path | None, _access("FILE", "Require client certificates signed by these authorities.")]
TokenFile = Annotated[Path | None, _access("FILE", "Require one of these bearer tokens, one on each line.")]
AllowAnonymous = Annotated[
    bool,
    typer.Option(
        "--allow-anonymous",
        help="Listen beyond loopback with no token or client certificate, so that anyone there may play.",
        rich_help_panel="Access",
    ),
]
AllowOrigin = Annotated[
    list[str] | None,
    _access("ORIGIN", "Let web pages of this origin, such as https://example.com, connect by WebSocket. Repeatable."),
]
MaxGames = Annotated[int, _limit("Maximum number of open games.")]
MaxStateBytes = Annotated[int, _limit("Maximum bytes of state over all open games.")]
MaxMessageBytes = Annotated[int, _limit("Maximum size of a request.")]
MaxQueuedSteps = Annotated[int, _limit("Maximum steps queued for one policy.")]
MaxCallsPerStream = Annotated[int, _limit("Maximum unanswered calls on a stream.")]
MaxPolicyBytes = Annotated[int, _limit("Maximum size of a policy file.")]
