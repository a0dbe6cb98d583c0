"""The score that a finished policy is reported with, by `trainer eval` and `TrainingResult.evaluate`."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from playcall.formats.spec import GameSpec
from playcall.games import capped, has_several_players, make_games
from playcall.games.adapters.multi_agent import make_multi_agent
from playcall.games.episodes import check_fit
from playcall.games.fitting import as_trained
from playcall.games.multi_agent import agents_of, play_lineups, random_lineup, returns_of
from playcall.games.periods import select_period
from playcall.games.reports import report
from playcall.games.viewers import open_viewers
from playcall_trainer.evaluation.episodes import MAX_COPIES, evaluate, summarise
from playcall_trainer.evaluation.matches import GraphPlayer, evaluate_agents
from playcall_trainer.export.graphs import StepGraph


def score_policy(
    graph: StepGraph,
    game: GameSpec,
    options: Mapping[str, Any],
    episodes: int,
    seed: int,
    sample: bool,
    max_steps: int | None = None,
    video: Path | None = None,
) -> dict[str, Any]:
    """`options` override the game's own. A game of recorded data plays its test period, unless they name another."""
    game = as_trained(replace(game, options=game.options | dict(options)), graph.spec)
    if has_several_players(game):
        return summarise(evaluate_agents(graph, game, episodes, seed, sample, max_steps, video))
    with closing(make_games(capped(game, max_steps), min(episodes, MAX_COPIES), render=bool(video))) as games:
        check_fit(games, graph.spec)
        select_period(games, "test", options)
        with open_viewers(games.frames_per_second, video=video) as viewers:
            played = evaluate(graph, games, episodes, seed, sample, viewers)
    return summarise(played) | report(played, graph.spec, game)


def score_together(
    graphs: Mapping[str, StepGraph],
    game: GameSpec,
    options: Mapping[str, Any],
    episodes: int,
    seed: int,
    sample: bool | None,
    max_steps: int | None = None,
) -> dict[str, dict[str, Any]]:
    """The score of each policy of a multi-agent game, when each plays its own agents in the same episodes."""
    game = replace(game, options=game.options | dict(options))
    with closing(make_multi_agent(game)) as copy:
        agents, lineup = (
            {name: agents_of(copy, graph.spec) for name, graph in graphs.items()},
            random_lineup(copy, seed),
        )
    for number, (name, graph) in enumerate(graphs.items()):
        sampling = graph.spec.scored_by_sampling if sample is None else sample
        lineup |= dict.fromkeys(agents[name], GraphPlayer(graph, seed + number * 2**32, sampling))
    played = play_lineups(game, [lineup] * episodes, seed, copies=MAX_COPIES, max_steps=max_steps)
    return {name: summarise(returns_of(played, own)) for name, own in agents.items()}
