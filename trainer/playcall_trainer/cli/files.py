"""The commands that only turn files into other files: `trainer recipes` and `plot`."""

from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Table
from rich.text import Text
from typer import Argument, Option

from playcall.errors import BadInput
from playcall_trainer.console import say
from playcall_trainer.evaluation.comparison import bootstrap_interval, final_scores, interquartile_mean
from playcall_trainer.evaluation.curves import draw_curves
from playcall_trainer.recipe.files import bundled_recipes, find_recipe, read_document
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.groups import group_by_recipe


def recipes(name: Annotated[str | None, Argument(help="A recipe to print, so that you can copy it.")] = None) -> None:
    """List the bundled recipes, or print one."""
    if name:
        print(find_recipe(name).read_text(), end="")
        return
    table = Table("recipe", "description", box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for each, path in bundled_recipes().items():
        table.add_row(each, read_document(path)["description"])
    Console().print(table)


def plot(
    runs: Annotated[list[Path], Argument(help="Run folders. Runs that differ only in their seed are grouped.")],
    output: Annotated[Path, Option("--output", "-o", help="A .png, .svg or .pdf file.")] = Path("curves.png"),
) -> None:
    """Draw the learning curves of runs, and compare their final scores."""
    if output.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise BadInput(f'curves are drawn as .png, .svg or .pdf, not as "{output.name}"')
    groups = group_by_recipe([RunFolder(path) for path in runs])
    draw_curves(groups, output)
    table = Table("runs", "seeds", "interquartile mean", "95% interval", box=None, pad_edge=False)
    for label, seeds in groups.items():
        scores = final_scores(seeds)
        mean = f"{interquartile_mean(scores):.4g}" if len(scores) else "-"
        interval = "{:.4g} to {:.4g}".format(*bootstrap_interval(scores)) if len(scores) > 1 else "-"
        table.add_row(Text(label), str(len(scores)), mean, interval)
    Console().print(table)
    say(f"Drew {output}")
