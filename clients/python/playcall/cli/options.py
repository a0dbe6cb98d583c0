"""The arguments that several commands take."""

from typing import Annotated

import typer

PolicyName = Annotated[
    str,
    typer.Argument(metavar="POLICY", help='A name such as "pong", or "pong@3" for version 3.'),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
