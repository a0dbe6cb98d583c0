import json

from typer.testing import CliRunner

from playcall.cli import app


def release(*arguments):
    """Runs `playcall release` in this process."""
    return CliRunner().invoke(app, ["release", *map(str, arguments)], catch_exceptions=False)


def status(policies, name):
    return json.loads(release("status", policies, name, "--json").stdout)
