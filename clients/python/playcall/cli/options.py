"""The arguments that several commands take."""

from typing import Annotated

import typer

WAIT = 3.0

PolicyName = Annotated[str, typer.Argument(metavar="POLICY", help='"pong" for the current version, or "pong@3".')]
Server = Annotated[str, typer.Option(metavar="ADDRESS", help="The server's host and port.")]
Wait = Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for a server that is starting.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
