"""`trainer adapt`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from playcall.errors import BadInput
from playcall.games.adapters.user_code import require_allowed, require_named
from playcall.terminal import AllowImport, game_options
from playcall_trainer.agents.maml import MamlSettings
from playcall_trainer.cli.train import DeviceOption
from playcall_trainer.console import say
from playcall_trainer.export.writing import export_policy
from playcall_trainer.runs import adaptation
from playcall_trainer.runs.devices import DeviceChoice, choose_device
from playcall_trainer.runs.storage.folder import RunFolder, allowed_imports, load_checkpoint


def adapt(
    source: Annotated[Path, Argument(help="A checkpoint, or a run's folder to use its best checkpoint.")],
    output: Annotated[Path, Option("--output", "-o", help="The policy file to write.")],
    game_option: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="An environment option that defines the task. Repeatable.")
    ] = None,
    shots: Annotated[
        int | None, Option(min=0, help="How many updates to make.", show_default="as in training, or 1")
    ] = None,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same result.")] = 0,
    device: DeviceOption = DeviceChoice.AUTO,
    allow_import: AllowImport = None,
) -> None:
    """Adapt a MAML, PPO or A2C policy to a new task with a few updates, and export the result."""
    if not game_option:
        raise BadInput("name the new task with --game-option, such as --game-option task=7")
    allowed = allowed_imports(source, allow_import or ())
    checkpoint = load_checkpoint(source, allowed)
    if checkpoint.recipe.game:
        require_named(checkpoint.recipe.game.id, allowed, str(source))
        require_allowed([checkpoint.recipe.game.id], allowed, str(source))
    if source.is_dir() and not checkpoint.reward_statistics:
        checkpoint = replace(checkpoint, reward_statistics=RunFolder(source).load_last(allowed).reward_statistics)
    if shots is None:
        agent = checkpoint.recipe.agent
        shots = max(agent.shots if isinstance(agent, MamlSettings) else 1, 1)
    chosen_device = choose_device(device, checkpoint.recipe)
    export_policy(*adaptation.adapt(checkpoint, game_options(game_option), shots, seed, chosen_device), output)
    say(f"Adapted the weights of step {checkpoint.steps:,} with {shots} more updates, and wrote {output}")
