"""Scores of the multi-agent recipes: the exported policy plays greedily, through a real server."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from statistics import fmean

import playcall
from benchmarks.scores.opponents import ScriptedPlayer, covering_spread, perfect_tictactoe, tactical_connect_four
from benchmarks.scores.studies import Findings
from playcall.formats.spec import GameSpec
from playcall.games.adapters.multi_agent import make_multi_agent, two_teams
from playcall.games.multi_agent import GroupPlayer, Lineup, play_lineups, random_lineup
from playcall_trainer.evaluation.matches import scores_from_both_seats
from playcall_trainer.runs.storage.folder import RunFolder
from tests.support.servers import Server

_GAMES, _EPISODES = 1000, 200


def tictactoe(run: RunFolder, game: GameSpec | None = None) -> Findings:
    """The share of games that are lost to a perfect player. A policy that learnt remotely needs a `game`."""
    with _served(run, game) as (game, policy, random):
        perfect = dict.fromkeys(policy, ScriptedPlayer(perfect_tictactoe))
        return {"score": _share(0, game, policy, perfect), "random": _share(0, game, random, perfect)}


def connect_four(run: RunFolder) -> Findings:
    """The share of games that are won against a player who takes wins and blocks losses."""
    with _served(run) as (game, policy, random):
        tactical = dict.fromkeys(policy, ScriptedPlayer(tactical_connect_four))
        return {
            "score": _share(1, game, policy, tactical),
            "against random": _share(1, game, policy, random),
            "random against the script": _share(1, game, random, tactical),
        }


def spread(run: RunFolder) -> Findings:
    """How far the mean return is along the way from a random team's to a scripted one's."""
    with _served(run) as (game, policy, random):
        scripted = dict.fromkeys(policy, ScriptedPlayer(covering_spread))
        own, low, high = (
            fmean(episode.mean_return(team) for episode in play_lineups(game, [team] * _EPISODES, 0))
            for team in (policy, random, scripted)
        )
    return {"score": (own - low) / (high - low), "return": own, "random": low, "scripted": high}


@contextmanager
def _served(run: RunFolder, game: GameSpec | None = None) -> Iterator[tuple[GameSpec, Lineup, Lineup]]:
    """The game, and for all of its agents the policy and a random player."""
    with (
        Server(f"scored={run.policy}", "--device", "cpu") as server,
        playcall.connect(server.address) as client,
        client.group("scored") as group,
    ):
        game = game or group.policy.spec.game
        assert game, "a trained policy names its game"
        with closing(make_multi_agent(game)) as copy:
            yield game, dict.fromkeys(copy.agents, GroupPlayer(group)), random_lineup(copy, 1)


def _share(score: float, game: GameSpec, one: Lineup, other: Lineup) -> float:
    teams = two_teams(list(one), (), "")
    return scores_from_both_seats(game, teams, one, other, _GAMES, 0).count(score) / _GAMES
