"""`trainer train` and `trainer sweep`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from playcall.formats.text import printable
from playcall_server import flags
from playcall_server.host import Limits
from playcall_trainer.cli.launch_flags import Copies, Launch, LaunchTimeout
from playcall_trainer.experience.actors.launcher import LaunchSettings
from playcall_trainer.experience.actors.remote_games import GRACE_SECONDS
from playcall_trainer.recipe.files import assigned, find_recipe, parse_assignments, read_document, resolve_recipe
from playcall_trainer.runs import api
from playcall_trainer.runs.arguments import naming_flags
from playcall_trainer.runs.devices import DeviceChoice, choose_device
from playcall_trainer.runs.interrupts import exit_when_interrupted

RECIPE_HELP = "A bundled recipe's name, or a YAML or JSON file."
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key of the recipe, such as agent.discount=0.9. Repeatable."),
]
DeviceOption = Annotated[DeviceChoice, Option(help="Where the networks run.")]


def train(
    recipe: Annotated[str | None, Argument(help=RECIPE_HELP)] = None,
    game: Annotated[
        str | None,
        Option(
            help="The environment: a Gymnasium id, module:id, pettingzoo:MODULE or godot:PATH. No recipe is needed."
        ),
    ] = None,
    source: Annotated[
        str | None, Option("--from", help="Learn from recorded episodes: a file, a folder or minari:ID.")
    ] = None,
    follow: Annotated[
        bool, Option("--follow", help="With --from, keep learning from new recordings as they appear.")
    ] = False,
    agent: Annotated[
        str | None, Option(help="The algorithm, when no recipe is named.", show_default="ppo, or bc with --from")
    ] = None,
    out: Annotated[
        Path | None, Option(help="The folder for the run's results.", show_default="a new one in runs/")
    ] = None,
    assignments: Assignments = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same run.")] = None,
    steps: Annotated[str | None, Option(metavar="N", help="The maximum number of steps, such as 2e5.")] = None,
    device: DeviceOption = DeviceChoice.AUTO,
    resume: Annotated[bool, Option("--resume", help="Continue from the run's last checkpoint, if it has one.")] = False,
    publish: Annotated[
        str | None,
        Option(metavar="POLICIES", help="Add the trained policy to this folder or bucket URL, as a new version."),
    ] = None,
    live: Annotated[
        bool, Option("--live", help="Make each published version the stable one, even if that replaces another run's.")
    ] = False,
    name: Annotated[
        str | None,
        Option(
            help="The name that the policy is published under, and that remote games ask for.",
            show_default="the recipe's",
        ),
    ] = None,
    launch: Launch = None,
    copies: Copies = None,
    launch_timeout: LaunchTimeout = None,
    listen: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Learn from remote games, which connect to this address by gRPC.")
    ] = None,
    websocket_listen: flags.WebSocketListen = None,
    grace_period: Annotated[
        float,
        Option(metavar="SECONDS", min=0, max=1e6, help="After training, keep listening this long to tell games so."),
    ] = GRACE_SECONDS,
    tls_cert: flags.TlsCert = None,
    tls_key: flags.TlsKey = None,
    tls_client_ca: flags.TlsClientCa = None,
    token_file: flags.TokenFile = None,
    allow_anonymous: flags.AllowAnonymous = False,
    allow_origin: flags.AllowOrigin = None,
    max_games: flags.MaxGames = Limits.games,
    max_state_bytes: flags.MaxStateBytes = Limits.state_bytes,
    max_message_bytes: flags.MaxMessageBytes = Limits.message_bytes,
    max_queued_steps: flags.MaxQueuedSteps = Limits.queued_steps,
    max_calls_per_stream: flags.MaxCallsPerStream = Limits.calls_per_stream,
    max_buffer_bytes: flags.MaxBufferBytes = Limits.buffer_bytes,
    max_connections: flags.MaxConnections = Limits.connections,
) -> None:
    """Train a policy, and export it as a policy file."""
    changes = [f"steps={steps}"] * (steps is not None)
    with exit_when_interrupted(), naming_flags():
        api.train(
            recipe,
            game=game,
            episodes=source,
            follow=follow,
            agent=agent,
            out=out,
            seed=seed,
            set=parse_assignments([*(assignments or ()), *changes]),
            device=device,
            resume=resume,
            publish=publish,
            live=live,
            name=name,
            launch=launch,
            copies=copies,
            launch_timeout=launch_timeout,
            listen=listen,
            websocket_listen=websocket_listen,
            grace_period=grace_period,
            tls_cert=tls_cert,
            tls_key=tls_key,
            tls_client_ca=tls_client_ca,
            token_file=token_file,
            allow_anonymous=allow_anonymous,
            allow_origin=allow_origin or (),
            max_games=max_games,
            max_state_bytes=max_state_bytes,
            max_message_bytes=max_message_bytes,
            max_queued_steps=max_queued_steps,
            max_calls_per_stream=max_calls_per_stream,
            max_buffer_bytes=max_buffer_bytes,
            max_connections=max_connections,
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
    jobs: Annotated[int, Option(min=1, help="How many trials to run at once, each in its own process.")] = 1,
    storage: Annotated[
        str | None, Option(metavar="URL", help="An Optuna database, through which several machines share a sweep.")
    ] = None,
    device: DeviceOption = DeviceChoice.AUTO,
    launch: Launch = None,
    copies: Copies = None,
    launch_timeout: LaunchTimeout = None,
    name: Annotated[
        str | None, Option(help="The name that launched games ask for.", show_default="the recipe's")
    ] = None,
) -> None:
    """Search for the best values of the keys in the recipe's `sweep.space`, and write the best recipe."""
    from playcall_trainer.runs.sweeps import Sweep  # Optuna is slow to import, and only this command needs it.

    path = find_recipe(recipe)
    folder = out or Path("runs", f"{path.stem}-sweep")
    document = assigned(read_document(path), assignments or ())
    chosen_device = choose_device(device, resolve_recipe(document, path.name))
    launching = LaunchSettings.parse(launch, copies, launch_timeout)
    best = Sweep(path.name, document, folder, storage, chosen_device, launching, name or path.stem).run(trials, jobs)
    print(printable(f"Trial {best.number} is the best, with {best.value:g}. Its recipe is {folder / 'best.yaml'}"))
