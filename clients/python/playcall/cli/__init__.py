"""The `playcall` command."""

import typer

from playcall.cli.bench import bench
from playcall.cli.play import play
from playcall.cli.policies import describe, list_policies

app = typer.Typer(
    name="playcall",
    help="Play games against the policies of a Playcall server.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(play)
app.command("list")(list_policies)
app.command()(describe)
app.command()(bench)
