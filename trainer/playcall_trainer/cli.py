"""The `trainer` command."""

import json
import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import pstdev
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games import make_games
from playcall.games.episodes import check_fit
from playcall.games.viewers import open_viewers
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.export.writing import export_policy
from playcall_trainer.runs import evaluation, training
from playcall_trainer.runs.checkpoints import Checkpoint
from playcall_trainer.runs.defaults import default_document
from playcall_trainer.runs.devices import Device, choose_device
from playcall_trainer.runs.folder import RunFolder
from playcall_trainer.runs.recipe_files import (
    bundled_recipes,
    find_recipe,
    load_recipe,
    parse_recipe,
    read_document,
)

app = typer.Typer(
    help="Learn game-playing agents and export them as policy files.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)


@app.command()
def train(
    recipe: Annotated[str | None, typer.Argument(help="A bundled recipe's name, or a YAML or JSON file.")] = None,
    game: Annotated[str | None, typer.Option(help="A Gymnasium id, or module:id. Needs no recipe.")] = None,
    agent: Annotated[
        str | None, typer.Option(help="The algorithm for --game without a recipe.", show_default="ppo")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The run's folder.", show_default="a new one in runs/")] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the recipe.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same run.")] = None,
    steps: Annotated[str | None, typer.Option(metavar="N", help="The most steps to take, such as 2e5.")] = None,
    device: Annotated[Device, typer.Option(help="Where the networks run.")] = Device.AUTO,
) -> None:
    """Train an agent and export it."""
    flags = {"game.id": game and json.dumps(game), "seed": seed, "steps": steps}
    changes = [*(assignments or ()), *(f"{key}={value}" for key, value in flags.items() if value is not None)]
    if recipe and agent:
        raise BadInput("a recipe names its own agent; --agent goes with --game alone")
    if recipe:
        name, settings = Path(recipe).stem, load_recipe(recipe, changes)
    elif game:
        options = parse_recipe({}, "--set", [each for each in changes if each.startswith("game.")]).game.options
        settings = parse_recipe(default_document(GameSpec(game, options), agent or "ppo"), "the recipe", changes)
        name = re.sub(r"\W+", "-", f"{game}-{settings.agent.kind}".lower())
    else:
        raise BadInput("name a recipe, or a game with --game; `trainer recipes` lists the recipes")

    folder = RunFolder(out) if out else RunFolder.unused(name)
    about = training.train(settings, folder, choose_device(device), console).about
    score = f", which scored {about['evaluation_return']}" if "evaluation_return" in about else ""
    console.print(f"Exported the weights of step {int(about['steps']):,}{score}, to {folder.policy}")


@app.command("eval")
def evaluate(
    policy: Annotated[Path, typer.Argument(help="A run's folder, or a policy file.")],
    episodes: Annotated[int, typer.Option(min=1)] = 10,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    sample: Annotated[
        bool | None, typer.Option("--sample/--greedy", help="How to choose actions.", show_default="as the recipe says")
    ] = None,
    game: Annotated[str | None, typer.Option(help="Another Gymnasium id to play, with the same options.")] = None,
    video: Annotated[Path | None, typer.Option(help="Record the first episode as .mp4 or .gif.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score an exported policy, with no server."""
    graph = open_policy_file(RunFolder(policy).policy if policy.is_dir() else policy)
    own = graph.spec.game
    if game:
        own = replace(own, id=game) if own else GameSpec(game)
    elif own is None:
        raise BadInput("the policy names no game; give one with --game")
    elif ":" in own.id and not policy.is_dir():
        raise BadInput(f"the policy's game would import a module; to allow that, pass --game {own.id}")
    if sample is None:
        sample = graph.spec.about.get("sample") == "true"

    with closing(make_games(own, min(episodes, evaluation.MOST_COPIES), render=video is not None)) as games:
        check_fit(games, graph.spec)
        with open_viewers(games.frames_per_second, video=video) as viewers:
            played = evaluation.evaluate(graph, games, episodes, seed, sample, viewers)
    returns = played.returns
    if as_json:
        print(json.dumps({"mean_return": played.mean_return, "returns": returns, "lengths": played.lengths}))
    else:
        print(
            f"Mean return {played.mean_return:.1f} over {episodes} episodes "
            f"(deviation {pstdev(returns):.1f}, from {min(returns):.1f} to {max(returns):.1f})"
        )


@app.command()
def export(
    source: Annotated[Path, typer.Argument(help="A checkpoint, or a run's folder for its best one.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The policy file to write.")],
) -> None:
    """Export a checkpoint as a policy file."""
    if source.is_dir():
        best = RunFolder(source).checkpoint("best")
        source = best if best.exists() else RunFolder(source).checkpoint("last")
    checkpoint = Checkpoint.load(source)
    export_policy(checkpoint.policy(), checkpoint.spec, output)
    console.print(f"Exported {source} to {output}")


@app.command()
def recipes(name: Annotated[str | None, typer.Argument(help="Print this recipe, to start from.")] = None) -> None:
    """List the bundled recipes, or print one."""
    if name:
        print(find_recipe(name).read_text(), end="")
        return
    table = Table("recipe", "description", box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for each, path in bundled_recipes().items():
        table.add_row(each, read_document(path)["description"])
    Console().print(table)
