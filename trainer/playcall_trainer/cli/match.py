"""`trainer match`."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Table
from rich.text import Text
from typer import Argument, Option

from playcall.errors import BadInput
from playcall.formats.text import printable
from playcall.games import game_to_play, is_godot, is_multi_agent
from playcall.games.fitting import as_trained
from playcall.games.multi_agent import RANDOM
from playcall.terminal import AllowImport, game_options
from playcall_trainer.cli.evaluate import GameOptions, Seed, open_graphs
from playcall_trainer.evaluation.matches import play_match
from playcall_trainer.runs.storage.folder import allowed_imports


def match(
    players: Annotated[
        list[str], Argument(metavar="PLAYER...", help="Policy files, run folders, checkpoints, or `random`.")
    ],
    game: Annotated[
        str | None, Option(metavar="pettingzoo:MODULE", help="The environment.", show_default="the first policy's")
    ] = None,
    game_option: GameOptions = None,
    games: Annotated[int, Option(min=2, help="Episodes for each pair of players, who alternate sides.")] = 200,
    seed: Seed = 0,
    sample: Annotated[bool, Option("--sample/--greedy", help="Sample, so that episodes vary, or be greedy.")] = True,
    team: Annotated[
        list[str] | None, Option(metavar="AGENTS", help="An agent of the first team; * is a wildcard. Repeatable.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    allow_import: AllowImport = None,
) -> None:
    """Play policies against each other in a multi-agent environment, and give them Elo ratings."""
    if len(set(players)) < max(len(players), 2):
        raise BadInput("a match needs two or more players, each named once")
    allowed = allow_import or []
    graphs = {
        name: None if name == RANDOM else next(iter(open_graphs(Path(name), None, allowed).values()))
        for name in players
    }
    name, spec = next((name, graph.spec) for name, graph in graphs.items() if graph)
    own = spec.game
    chosen = game_to_play(own, game, allowed_imports(Path(name), allowed), name)
    if is_godot(chosen.id):
        raise BadInput("a Godot RL Agents game cannot change its players between episodes, so it cannot hold a match")
    if not is_multi_agent(chosen.id):
        raise BadInput(f'a match needs a game of several agents, pettingzoo:MODULE, and "{chosen.id}" has one')
    options = (chosen.options if own and own.id == chosen.id else {}) | game_options(game_option or ())
    with redirect_stdout(sys.stderr):
        result = play_match(graphs, as_trained(replace(chosen, options=options), spec), games, seed, sample, team or ())
    if as_json:
        print(json.dumps(result))
        return

    counts = "wins", "draws", "losses"
    pairs, ratings = (
        Table("player", "opponent", *counts, box=None),
        Table("player", *counts, "Elo", "95% interval", box=None),
    )
    for pair in result["pairs"]:
        pairs.add_row(*(Text(printable(str(value))) for value in pair.values()))
    for player in result["players"]:
        cells = (Text(printable(str(player[key]))) for key in ("player", *counts, "rating"))
        ratings.add_row(*cells, "{} to {}".format(*player["interval"]))
    for column in (*pairs.columns, *ratings.columns):
        column.overflow = "fold"
    Console().print(pairs, "", ratings)
