"""Scores policies in multi-agent games: alone, or against each other."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import combinations, count
from pathlib import Path
from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import ArrayDict
from playcall.formats.noise import noise
from playcall.formats.spec import GameSpec
from playcall.games.adapters.multi_agent import AgentId, make_multi_agent, two_teams
from playcall.games.episodes import Episodes, check_fit
from playcall.games.multi_agent import RANDOM, AgentPlayer, Lineup, agents_of, play_lineups, random_lineup, returns_of
from playcall.games.viewers import open_viewers
from playcall_trainer.console import warn
from playcall_trainer.evaluation.episodes import MAX_COPIES
from playcall_trainer.experience.actors.players import AgentStates
from playcall_trainer.export.graphs import StepGraph, step_graph
from playcall_trainer.objectives.ratings import fit_ratings, plausible_ratings


class GraphPlayer:
    """Samples as a group does, and so as `playcall play` does: the nth agent has the seed `seed + n`."""

    def __init__(self, graph: StepGraph, seed: int, sample: bool) -> None:
        self._graph, self._sample, self._next_seeds = graph, sample, count(seed)
        self._seeds: dict[int, int] = {}
        self._step_numbers = Counter[int]()
        self._states = AgentStates(graph.spec.state)

    def act(self, keys: Sequence[int], observations: ArrayDict, rewards: Sequence[float]) -> ArrayDict:
        self._seeds |= {key: next(self._next_seeds) for key in keys if key not in self._seeds}
        self._step_numbers.update(keys)
        seeds, step_numbers = [self._seeds[key] for key in keys], [self._step_numbers[key] for key in keys]
        drawn = noise(seeds, step_numbers, self._graph.spec.noise_size)
        state = self._states.gather(keys)
        actions, state, _ = step_graph(self._graph, observations, np.array(rewards), state, self._sample, drawn)
        self._states.store(keys, state)
        return actions

    def finish(self, key: int, reward: float, final_observation: ArrayDict | None) -> None:
        self._states.pop(key)
        del self._seeds[key], self._step_numbers[key]


def evaluate_agents(
    graph: StepGraph,
    game: GameSpec,
    episodes: int,
    seed: int,
    sample: bool,
    max_steps: int | None = None,
    video: Path | None = None,
) -> Episodes:
    """An episode's return is the mean over the policy's agents."""
    with closing(make_multi_agent(game)) as copy:
        own, lineup = agents_of(copy, graph.spec), random_lineup(copy, seed)
    if others := [str(agent) for agent in lineup if agent not in own]:
        warn(f"this policy does not play {', '.join(others)}, so they act at random")
    lineup |= dict.fromkeys(own, GraphPlayer(graph, seed, sample))
    with open_viewers(copy.frames_per_second, video=video) as viewers:
        played = play_lineups(game, [lineup] * episodes, seed, copies=MAX_COPIES, max_steps=max_steps, viewers=viewers)
    return returns_of(played, own)


def play_match(
    graphs: Mapping[str, StepGraph | None], game: GameSpec, games: int, seed: int, sample: bool, team: Sequence[str]
) -> dict[str, Any]:
    """Each pair plays `games`, taking the seats in turn. None is the random player. Gives what --json prints."""
    names, lineups = list(graphs), list[Lineup]()
    with closing(make_multi_agent(game)) as copy:
        teams = two_teams(copy.agents, team, "--team")
        for number, (name, graph) in enumerate(graphs.items()):
            if graph is None:
                lineups.append(random_lineup(copy, seed + number))
                continue
            for agent, contract in copy.contracts.items():
                try:
                    check_fit(contract, graph.spec)
                except BadInput as error:
                    raise BadInput(f"{name} cannot play {agent}, and a match is from both seats: {error}") from None
            lineups.append(dict.fromkeys(copy.agents, GraphPlayer(graph, seed + number * 2**32, sample)))

    wins, draws = np.zeros((2, len(names), len(names)))
    pairs = []
    for one, other in combinations(range(len(names)), 2):
        scores = scores_from_both_seats(game, teams, lineups[one], lineups[other], games, seed)
        counts = {"wins": scores.count(1), "draws": scores.count(0.5), "losses": scores.count(0)}
        wins[one, other], wins[other, one] = counts["wins"], counts["losses"]
        draws[one, other] = draws[other, one] = counts["draws"]
        pairs.append({"player": names[one], "opponent": names[other]} | counts)

    ratings, resampled = fit_ratings(wins + draws / 2), plausible_ratings(wins, draws)
    if RANDOM in names:
        ratings, resampled = (each - each[..., [names.index(RANDOM)]] for each in (ratings, resampled))
    intervals = np.percentile(resampled, [2.5, 97.5], axis=0).T
    players = [
        {
            "player": name,
            "wins": int(wins[row].sum()),
            "draws": int(draws[row].sum()),
            "losses": int(wins[:, row].sum()),
            "rating": round(ratings[row]),
            "interval": list(map(round, intervals[row].tolist())),
        }
        for row, name in enumerate(names)
    ]
    return {"game": game.id, "players": sorted(players, key=lambda each: -each["rating"]), "pairs": pairs}


def scores_from_both_seats(
    game: GameSpec, teams: tuple[list[AgentId], list[AgentId]], one: Lineup, other: Lineup, games: int, seed: int
) -> list[float]:
    """What `one` scores in each game: 1 for a win, and 0.5 for a draw."""
    seats: list[dict[AgentId, AgentPlayer]] = [{**other, **{agent: one[agent] for agent in team}} for team in teams]
    played = play_lineups(game, [seats[number % 2] for number in range(games)], seed)
    return [episode.outcome(teams[episode.number % 2], teams[1 - episode.number % 2]) for episode in played]
