"""The arguments that several commands take."""

from typing import Annotated

import typer

PolicyName = Annotated[str, typer.Argument(metavar="POLICY", help='"pong" for the current version, or "pong@3".')]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
