"""The `playcall` command."""

import typer

from playcall.cli import release
from playcall.cli.bench import bench
from playcall.cli.connection import connected
from playcall.cli.play import play
from playcall.cli.policies import describe, list_policies
from playcall.cli.prices import prices
from playcall.cli.verify import verify
from playcall.terminal import version_option

app = typer.Typer(
    name="playcall",
    help="Inspect, try out and release the policies that a Playcall server runs.",
    callback=version_option,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(connected(play))
app.command("list")(connected(list_policies))
app.command()(connected(describe))
app.command()(connected(bench))
app.command()(connected(verify))
app.command()(prices)
app.add_typer(release.app, name="release")
