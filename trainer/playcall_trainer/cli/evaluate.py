"""`trainer eval`."""

import csv
import json
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Table
from rich.text import Text
from typer import Argument, Option

from playcall.errors import BadInput
from playcall.formats.text import printable
from playcall.games import capped, game_to_play, is_multi_agent, make_games
from playcall.games.episodes import Episodes, check_fit
from playcall.games.viewers import open_viewers
from playcall.terminal import AllowImport
from playcall_trainer.export.graphs import StepGraph, TorchGraph, open_policy_file
from playcall_trainer.files import spreadsheet_cell
from playcall_trainer.runs import evaluation
from playcall_trainer.runs.checkpoints import Checkpoint
from playcall_trainer.runs.folder import RunFolder, load_checkpoint
from playcall_trainer.runs.matches import evaluate_agents
from playcall_trainer.runs.recipe_files import read_document


class Which(StrEnum):
    BEST = "best"
    LAST = "last"
    ALL = "all"


def evaluate(
    source: Annotated[Path, Argument(help="A run's folder, a policy file or a checkpoint.")],
    checkpoint: Annotated[
        Which | None, Option(help="Which of a run's checkpoints.", show_default="its policy file")
    ] = None,
    episodes: Annotated[int, Option(min=1)] = 10,
    seed: Annotated[int, Option(min=0, max=2**31)] = 0,
    sample: Annotated[bool | None, Option("--sample/--greedy", show_default="as the recipe says")] = None,
    game: Annotated[
        str | None, Option(help="Another Gymnasium id to play, with the same options and wrappers.")
    ] = None,
    max_steps: Annotated[int | None, Option(min=1, help="Truncate each episode after this many steps.")] = None,
    video: Annotated[Path | None, Option(help="Record the first episode as .mp4 or .gif.")] = None,
    csv_file: Annotated[Path | None, Option("--csv", help="Write a row for each episode.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    allow_import: AllowImport = None,
) -> None:
    """Score a policy, with no server."""
    allowed = allow_import or []
    graphs = open_graphs(source, checkpoint, allowed)
    if video and len(graphs) > 1:
        raise BadInput("--video records one policy, so it cannot go with --checkpoint all")
    played = {}
    for name, graph in graphs.items():
        chosen = game_to_play(graph.spec.game, game, allowed_game_imports(source, allowed), "the policy")
        sampling = graph.spec.about.get("sample") == "true" if sample is None else sample
        if is_multi_agent(chosen.id):
            played[name] = evaluate_agents(graph, chosen, episodes, seed, sampling, max_steps, video)
            continue
        chosen = capped(chosen, max_steps)
        with closing(make_games(chosen, min(episodes, evaluation.MAX_COPIES), render=bool(video))) as games:
            check_fit(games, graph.spec)
            with open_viewers(games.frames_per_second, video=video) as viewers:
                played[name] = evaluation.evaluate(graph, games, episodes, seed, sampling, viewers)

    summaries = {name: evaluation.summarise(each) for name, each in played.items()}
    if as_json:
        best = max(summaries, key=lambda name: played[name].mean_return)
        print(json.dumps(summaries[best] | ({"checkpoints": summaries} if checkpoint is Which.ALL else {})))
    else:
        table = Table(f"{episodes} episodes", "mean", "95% interval", "deviation", "lowest", "highest", box=None)
        for name, summary in summaries.items():
            interval = "{:.4g} to {:.4g}".format(*summary["interval"]) if summary["interval"] else "-"
            spread = (f"{summary[key]:.4g}" for key in ("deviation", "minimum", "maximum"))
            table.add_row(Text(printable(name)), f"{summary['mean_return']:.4g}", interval, *spread)
        Console().print(table)
    if csv_file:
        _write_csv(csv_file, played)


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
        return {which or Which.BEST: _graph(folder.load_last() if which is Which.LAST else folder.load_best())}
    return {path.name: _graph(Checkpoint.load(path)) for path in folder.checkpoints()} | open_graphs(
        source, Which.BEST, allowed
    )


def allowed_game_imports(source: Path, allowed: list[str]) -> list[str] | None:
    """None for a run whose own recipe names its game. One that learnt from recordings has its game from them."""
    config = RunFolder(source).config
    return None if config.is_file() and read_document(config).get("game") else allowed


def _graph(checkpoint: Checkpoint) -> StepGraph:
    return TorchGraph(checkpoint.policy(), checkpoint.spec)


def _write_csv(path: Path, played: dict[str, Episodes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.writer(file)
        writer.writerow(["policy", "episode", "return", "length"])
        for name, each in played.items():
            writer.writerows(
                (spreadsheet_cell(name), number, *row)
                for number, row in enumerate(zip(each.returns, each.lengths, strict=True))
            )
