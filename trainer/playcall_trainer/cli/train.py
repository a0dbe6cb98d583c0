"""`trainer train` and `trainer sweep`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from playcall_trainer.runs import api
from playcall_trainer.runs.defaults import as_its_version_means
from playcall_trainer.runs.devices import DeviceChoice, choose_device
from playcall_trainer.runs.interrupts import exit_when_interrupted
from playcall_trainer.runs.recipe_files import assigned, find_recipe, parse_assignments, parse_recipe, read_document
from playcall_trainer.text import printable

RECIPE_HELP = "A bundled recipe's name, or a YAML or JSON file."
Assignments = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a key of the recipe.")]
DeviceOption = Annotated[DeviceChoice, Option(help="Where the networks run.")]


def train(
    recipe: Annotated[str | None, Argument(help=RECIPE_HELP)] = None,
    game: Annotated[str | None, Option(help="A Gymnasium id, or module:id. Needs no recipe.")] = None,
    source: Annotated[str | None, Option("--from", help="Recorded episodes: a file, a folder or minari:ID.")] = None,
    follow: Annotated[bool, Option("--follow", help="Keep reading new episodes, and publishing.")] = False,
    agent: Annotated[str | None, Option(help="With no recipe.", show_default="ppo, or bc with --from")] = None,
    out: Annotated[Path | None, Option(help="The run's folder.", show_default="a new one in runs/")] = None,
    assignments: Assignments = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same run.")] = None,
    steps: Annotated[str | None, Option(metavar="N", help="The maximum number of steps, such as 2e5.")] = None,
    device: DeviceOption = DeviceChoice.AUTO,
    resume: Annotated[bool, Option("--resume", help="Continue from the run's last checkpoint, if it has one.")] = False,
    publish: Annotated[
        str | None, Option(metavar="POLICIES", help="Add the policy as a new version to this folder or bucket URL.")
    ] = None,
    name: Annotated[str | None, Option(help="The name to publish under.", show_default="the recipe's")] = None,
) -> None:
    """Train an agent and export it."""
    flags = [f"steps={steps}"] * (steps is not None) + ["episodes.follow=true"] * follow
    with exit_when_interrupted():
        api.train(
            recipe,
            game=game,
            episodes=source,
            agent=agent,
            out=out,
            seed=seed,
            set=parse_assignments([*(assignments or ()), *flags]),
            device=device,
            resume=resume,
            publish=publish,
            name=name,
            verbose=True,
        )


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
    chosen_device = choose_device(device, parse_recipe(as_its_version_means(document, path.name), path.name))
    best = Sweep(path.name, document, folder, storage, chosen_device).run(trials, jobs)
    print(printable(f"Trial {best.number} is the best, with {best.value:g}. Its recipe is {folder / 'best.yaml'}"))
