"""`trainer eval`."""

import csv
import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from rich.console import Console
from rich.table import Table
from rich.text import Text
from typer import Argument, Option

from playcall.errors import BadInput
from playcall.formats.files import spreadsheet_cell
from playcall.formats.text import printable
from playcall.games import game_to_play, is_godot
from playcall.games.reports import report_lines
from playcall.terminal import AllowImport, game_options
from playcall_trainer.cli.launch_flags import Copies, Launch, LaunchTimeout
from playcall_trainer.evaluation.launched import score_launched
from playcall_trainer.evaluation.scoring import score_policy, score_together
from playcall_trainer.experience.actors.launcher import LaunchSettings
from playcall_trainer.experience.actors.remote import PLAYED_AS
from playcall_trainer.export.graphs import StepGraph, TorchGraph, open_policy_file
from playcall_trainer.recipe.files import read_document
from playcall_trainer.runs.storage.checkpoints import Checkpoint
from playcall_trainer.runs.storage.folder import RunFolder, allowed_imports, load_checkpoint

Summaries = dict[str, dict[str, Any]]
GameOptions = Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="An environment option. Repeatable.")]
Seed = Annotated[int, Option(min=0, max=2**31, help="The same seed gives the same episodes.")]


class Which(StrEnum):
    BEST = "best"
    LAST = "last"
    ALL = "all"


def evaluate(
    source: Annotated[Path, Argument(help="A run's folder, a policy file or a checkpoint.")],
    checkpoint: Annotated[
        Which | None, Option(help="Which of the run's checkpoints to score.", show_default="its policy file")
    ] = None,
    episodes: Annotated[int, Option(min=1, help="How many episodes to play.")] = 10,
    seed: Seed = 0,
    sample: Annotated[
        bool | None,
        Option("--sample/--greedy", help="Sample actions, or take the best.", show_default="as the recipe says"),
    ] = None,
    game: Annotated[
        str | None, Option(help="Play this environment instead, with the same options and wrappers.")
    ] = None,
    game_option: GameOptions = None,
    max_steps: Annotated[int | None, Option(min=1, help="Truncate each episode after this many steps.")] = None,
    video: Annotated[Path | None, Option(help="Record the first episode as .mp4 or .gif.")] = None,
    csv_file: Annotated[Path | None, Option("--csv", help="Write a CSV file with a row for each episode.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    allow_import: AllowImport = None,
    launch: Launch = None,
    copies: Copies = None,
    launch_timeout: LaunchTimeout = None,
    name: Annotated[
        str | None, Option(help="The name that a launched game asks for.", show_default="the one it was trained under")
    ] = None,
) -> None:
    """Score a policy by playing episodes in this process, without a server."""
    allowed, options = allowed_imports(source, allow_import or ()), game_options(game_option or ())
    launching = LaunchSettings.parse(launch, copies, launch_timeout)
    if launching and (game or video):
        raise BadInput("--launch starts a game of its own, so it goes with neither --game nor --video")
    if name and not launching:
        raise BadInput("--name is the name that a launched game asks for, so it needs --launch")
    roles, summaries = _roles(source), {}
    local_roles = bool(roles and read_document(RunFolder(source).config).get("game"))
    if local_roles and (launching or video or checkpoint is Which.ALL):
        raise BadInput(f"{source} holds several policies, so it takes no --launch, --video or --checkpoint all")
    if roles and not local_roles and (not launching or name or checkpoint is Which.ALL):
        raise BadInput(f"{source} holds several policies; pass --launch, and neither --name nor --checkpoint all")
    graphs = _by_name_asked_for(roles, checkpoint, allowed) if roles else open_graphs(source, checkpoint, allowed)
    if video and len(graphs) > 1:
        raise BadInput("--video records one policy, so it cannot go with --checkpoint all")
    if local_roles:
        chosen = game_to_play(next(iter(graphs.values())).spec.game, game, allowed, "the policy")
        summaries = score_together(graphs, chosen, options, episodes, seed, sample, max_steps)
    elif launching and roles:
        summaries = score_launched(graphs, launching, options, episodes, seed, sample, max_steps)
    elif launching:
        # The game's other roles are played by the policies that were trained beside this one.
        run = source.resolve() if source.is_dir() else source.resolve().parent
        others = _by_name_asked_for(_roles(run.parent), None, allowed)
        for title, graph in graphs.items():
            asked = name or graph.spec.about.get(PLAYED_AS) or source.resolve().stem
            scores = score_launched(others | {asked: graph}, launching, options, episodes, seed, sample, max_steps)
            summaries[title] = scores[asked]
    else:
        for title, graph in graphs.items():
            if PLAYED_AS in graph.spec.about and not game:
                raise BadInput("the policy was trained on a remote game; give that game's command with --launch")
            chosen = game_to_play(graph.spec.game, game, allowed, "the policy")
            sampling = graph.spec.scored_by_sampling if sample is None else sample
            summaries[title] = score_policy(graph, chosen, options, episodes, seed, sampling, max_steps, video)

    if as_json and roles:
        print(json.dumps({"policies": summaries}))
    elif as_json:
        # Choosing the highest score on held-out data would turn that data into a second validation period.
        held_out = "period" in summaries.get(Which.BEST, ())
        best = Which.BEST if held_out else max(summaries, key=lambda name: summaries[name]["mean_return"])
        print(json.dumps(summaries[best] | ({"checkpoints": summaries} if checkpoint is Which.ALL else {})))
    else:
        _print(summaries, episodes)
    if csv_file:
        _write_csv(csv_file, summaries)


def _roles(folder: Path) -> list[Path]:
    """The folders of a remote or a Godot game's several policies, if this one holds such a run."""
    config = RunFolder(folder).config
    document = read_document(config) if config.is_file() else {}
    game, policies = document.get("game"), document.get("policies")
    if isinstance(game, dict) and is_godot(str(game.get("id"))):
        policies = game.get("policies")
    return [each for each in sorted(folder.iterdir()) if each.name in policies] if isinstance(policies, dict) else []


def _by_name_asked_for(roles: list[Path], which: Which | None, allowed: list[str]) -> dict[str, StepGraph]:
    graphs = {role.name: graph for role in roles for graph in open_graphs(role, which, allowed).values()}
    return {graph.spec.about.get(PLAYED_AS, role): graph for role, graph in graphs.items()}


def _print(summaries: Summaries, episodes: int) -> None:
    one_path = any("period" in summary for summary in summaries.values())
    spread = () if one_path else ("95% interval", "deviation", "lowest", "highest")
    table = Table(f"{episodes} episodes", "mean", *spread, box=None)
    for name, summary in summaries.items():
        interval = "{:.4g} to {:.4g}".format(*summary["interval"]) if summary["interval"] else "-"
        cells = () if one_path else (interval, *(f"{summary[key]:.4g}" for key in ("deviation", "minimum", "maximum")))
        table.add_row(Text(printable(name)), f"{summary['mean_return']:.4g}", *cells)
    Console().print(table)
    for name, summary in summaries.items():
        means = [f"{key}: {mean:.4g}" for key, mean in summary.get("stats", {}).items()]
        if lines := report_lines(summary) + means:
            heading = [f"{name}:"] if len(summaries) > 1 else []
            print("", *map(printable, heading + lines), sep="\n")


def open_graphs(source: Path, which: Which | None, allowed: list[str]) -> dict[str, StepGraph]:
    folder = RunFolder(source)
    if not source.is_dir():
        if which:
            raise BadInput(f"--checkpoint chooses within a run's folder, which {source} is not")
        graph = _graph(load_checkpoint(source, allowed)) if source.suffix == ".pt" else open_policy_file(source)
        return {source.name: graph}
    if which is None and folder.policy.exists():
        return {folder.policy.name: open_policy_file(folder.policy)}
    if which is not Which.ALL:
        return {
            which or Which.BEST: _graph(folder.load_last(allowed) if which is Which.LAST else folder.load_best(allowed))
        }
    return {path.name: _graph(folder.load(path, allowed)) for path in folder.checkpoints()} | open_graphs(
        source, Which.BEST, allowed
    )


def _graph(checkpoint: Checkpoint) -> StepGraph:
    return TorchGraph(checkpoint.policy(), checkpoint.spec)


def _write_csv(path: Path, summaries: Summaries) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.writer(file)
        writer.writerow(["policy", "episode", "return", "length"])
        for name, each in summaries.items():
            writer.writerows(
                (spreadsheet_cell(name), number, *row)
                for number, row in enumerate(zip(each["returns"], each["lengths"], strict=True))
            )
