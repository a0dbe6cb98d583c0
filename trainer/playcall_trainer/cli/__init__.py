"""The `trainer` command."""

import typer

from playcall.terminal import version_option
from playcall_trainer.cli import adapt, compiling, evaluate, explain, export, files, importing, match, train

app = typer.Typer(
    help="Train policies that play games, and export them as ONNX policy files.",
    callback=version_option,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(train.train)
app.command("eval")(evaluate.evaluate)
app.command()(match.match)
app.command()(export.export)
app.command("compile")(compiling.compile_source)
app.command("import")(importing.import_model)
app.command()(explain.explain)
app.command()(files.recipes)
app.command()(files.plot)
app.command()(train.sweep)
app.command()(adapt.adapt)
