"""`trainer train` and `trainer sweep`."""

import json
import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from playcall.errors import BadInput
from playcall_trainer import ranks
from playcall_trainer.runs import training
from playcall_trainer.runs.defaults import default_document
from playcall_trainer.runs.devices import DeviceChoice, choose_device
from playcall_trainer.runs.folder import RunFolder
from playcall_trainer.runs.publishing import Publisher
from playcall_trainer.runs.recipe import Recipe
from playcall_trainer.runs.recipe_files import assigned, find_recipe, load_recipe, parse_recipe, read_document

RECIPE_HELP = "A bundled recipe's name, or a YAML or JSON file."
Assignments = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a key of the recipe.")]
DeviceOption = Annotated[DeviceChoice, Option(help="Where the networks run.")]


def train(
    recipe: Annotated[str | None, Argument(help=RECIPE_HELP)] = None,
    game: Annotated[str | None, Option(help="A Gymnasium id, or module:id. Needs no recipe.")] = None,
    source: Annotated[Path | None, Option("--from", help="Recorded episodes: a file or a folder.")] = None,
    follow: Annotated[bool, Option("--follow", help="Keep reading new episodes, and publishing.")] = False,
    agent: Annotated[str | None, Option(help="With no recipe.", show_default="ppo, or bc with --from")] = None,
    out: Annotated[Path | None, Option(help="The run's folder.", show_default="a new one in runs/")] = None,
    assignments: Assignments = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same run.")] = None,
    steps: Annotated[str | None, Option(metavar="N", help="The maximum number of steps, such as 2e5.")] = None,
    device: DeviceOption = DeviceChoice.AUTO,
    resume: Annotated[bool, Option("--resume", help="Continue from the run's last checkpoint, if it has one.")] = False,
    publish: Annotated[Path | None, Option(metavar="POLICIES_DIR", help="Add the policy as a new version.")] = None,
    name: Annotated[str | None, Option(help="The name to publish under.", show_default="the recipe's")] = None,
) -> None:
    """Train an agent and export it."""
    flags = {
        "game.id": game and json.dumps(game),
        "episodes.path": source and json.dumps(str(source)),
        "episodes.follow": follow or None,
        "seed": seed,
        "steps": steps,
    }
    changes = [*(assignments or ()), *(f"{key}={value}" for key, value in flags.items() if value is not None)]
    if agent and (recipe or not (game or source)):
        raise BadInput("a recipe names its own agent; --agent goes with --game or --from alone")
    if name and not publish:
        raise BadInput("--name is the name to publish under, so it needs --publish")
    if resume and out and not (recipe or game or source):
        if not RunFolder(out).config.exists():
            raise BadInput(f"{out} holds no run to resume")
        if publish and not name:
            raise BadInput("with no recipe named, --publish needs a --name")
        recipe = str(RunFolder(out).config)
    title, settings = _choose_recipe(recipe, game, source, agent, changes)

    folder = RunFolder(out) if out else RunFolder.latest(title) if resume else RunFolder.unused(title)
    chosen_device = choose_device(device, settings.agent)
    with ranks.joined(chosen_device):
        publisher = Publisher(publish, name or title) if publish and ranks.rank() == 0 else None
        training.train(settings, folder, chosen_device, resume=resume, publisher=publisher)


def sweep(
    recipe: Annotated[str, Argument(help=RECIPE_HELP)],
    out: Annotated[
        Path | None, Option(help="The sweep's folder. Reuse it to continue.", show_default="runs/NAME-sweep")
    ] = None,
    assignments: Assignments = None,
    trials: Annotated[
        int | None, Option(min=1, help="The total number of trials.", show_default="the recipe's")
    ] = None,
    jobs: Annotated[int, Option(min=1, help="Trials at once, each in its own process.")] = 1,
    storage: Annotated[str | None, Option(metavar="URL", help="A database that machines share.")] = None,
    device: DeviceOption = DeviceChoice.AUTO,
) -> None:
    """Search the recipe's `sweep.space`, and write the best recipe."""
    from playcall_trainer.runs.sweeps import Sweep  # Optuna is slow to import, and only this command needs it.

    path = find_recipe(recipe)
    folder = out or Path("runs", f"{path.stem}-sweep")
    document = assigned(read_document(path), assignments or ())
    chosen_device = choose_device(device, parse_recipe(document, path.name).agent)
    best = Sweep(path.name, document, folder, storage, chosen_device).run(trials, jobs)
    print(f"Trial {best.number} is the best, with {best.value:g}. Its recipe is {folder / 'best.yaml'}")


def _choose_recipe(
    recipe: str | None, game: str | None, source: Path | None, agent: str | None, changes: list[str]
) -> tuple[str, Recipe]:
    """The recipe, and a name for its run."""
    if recipe:
        path = Path(recipe)
        return path.resolve().parent.name if path.name == "config.yaml" else path.stem, load_recipe(recipe, changes)
    if not (game or source):
        raise BadInput(
            "name a recipe, a game with --game, or episodes with --from; `trainer recipes` lists the recipes"
        )
    agent = agent or ("bc" if source else "ppo")
    bare = parse_recipe({"agent": {"kind": agent}}, "the recipe", changes)
    settings = parse_recipe(default_document(bare), "the recipe", changes)
    return re.sub(r"\W+", "-", f"{game or Path(source or '').resolve().stem}-{agent}".lower()), settings
