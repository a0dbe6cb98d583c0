"""Scores policies on a remote game, by starting copies of it and answering them as a server would."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import ArrayDict, join
from playcall.formats.noise import noise
from playcall.games.episodes import Episodes
from playcall.games.multi_agent import MAX_STEPS
from playcall_server.host import ListenSettings, ModelInputs, ModelOutputs, OpenGame, Security
from playcall_trainer.console import warn
from playcall_trainer.evaluation.episodes import summarise
from playcall_trainer.experience.actors.launcher import LaunchSettings
from playcall_trainer.experience.actors.opponent import opponent_of
from playcall_trainer.experience.actors.remote_games import EndpointSettings, RemoteGames
from playcall_trainer.export.graphs import StepGraph, step_graph

_POLL_SECONDS = 0.05
_MOST_UNFINISHED = 1000
_FREE_PORT = "127.0.0.1:0"


def score_launched(
    graphs: Mapping[str, StepGraph],
    launch: LaunchSettings,
    parameters: Mapping[str, Any],
    episodes: int,
    seed: int,
    sample: bool | None,
    max_steps: int | None = None,
) -> dict[str, dict[str, Any]]:
    """A summary for each of the `graphs`, which are by the names that the game asks for.

    Each policy also plays as its own NAME-opponent, by sampling, and those episodes are not scored.
    """
    for key, value in parameters.items():
        if not (isinstance(value, int | float) and np.isfinite(float(value))):
            raise BadInput(f'a launched game takes only numbers as its options, but "{key}" is {value!r}')
    ports = ListenSettings.parse(_FREE_PORT, _FREE_PORT, Security())
    games = RemoteGames(EndpointSettings(ports, grace_period=0, launch=launch), parameters=parameters)
    scorers = {name: _Scorer(games, episodes, max_steps) for name in graphs}
    served = {opponent_of(name): (_GraphModel(graphs[name], True, seed + 1), _Scorer(games, 0)) for name in graphs}
    served |= {name: (_GraphModel(graphs[name], sample, seed), scorers[name]) for name in graphs}
    with closing(games):
        games.add(served)
        with games.gate.lock:
            while unfinished := [name for name, scorer in scorers.items() if len(scorer.played.returns) < episodes]:
                games.play(lambda: seed)
                games.gate.lock.wait(_POLL_SECONDS)
                for name in unfinished:
                    scorers[name].check(name, launch.timeout)
        games.finish()
    if not max_steps and any(scorer.cut_off for scorer in scorers.values()):
        warn(f"episodes were still going after {MAX_STEPS:,} steps, and were scored up to there")
    return {name: scorer.summary() for name, scorer in scorers.items()}


class _GraphModel:
    """It samples as the caller says, and not as the game asks."""

    device = "cpu"

    def __init__(self, graph: StepGraph, sample: bool | None, seed: int) -> None:
        self.spec, self.digest = graph.spec, hashlib.sha256(graph.spec.to_json().encode()).digest()
        self._graph, self._sample = graph, graph.spec.scored_by_sampling if sample is None else sample
        self._seed, self._steps = seed, 0

    def expected_seconds(self, games: int) -> float:
        return 0.0

    def run(self, inputs: ModelInputs) -> ModelOutputs:
        count = len(inputs.rewards)
        numbers, self._steps = np.arange(count, dtype=np.uint64) + self._steps + 1, self._steps + count
        uniform = noise(np.full(count, self._seed), numbers, self.spec.noise_size)
        actions, state, results = step_graph(
            self._graph, inputs.observations, np.asarray(inputs.rewards), inputs.state, self._sample, uniform
        )
        outputs = {space.name: results[join("output", space.name)] for space in self.spec.outputs}
        return ModelOutputs(actions, state, outputs)


@dataclass
class _OpenEpisode:
    length: int
    last_step: float


class _Scorer:
    """Counts the first episodes to begin, since the first to end would be the shortest.

    One that is abandoned or demonstrated gives its place to the next that begins.
    """

    def __init__(self, games: RemoteGames, episodes: int, max_steps: int | None = None) -> None:
        self.played = Episodes([], [])
        self.cut_off = False
        self._lock, self._wanted, self._max_steps = games.gate.lock, episodes, max_steps or MAX_STEPS
        self._games = games
        self._open: dict[OpenGame, _OpenEpisode] = {}
        self._abandoned = self._demonstrated = 0
        self._any_step = False

    def on_step(
        self, games: Sequence[OpenGame], starts: Sequence[int], inputs: ModelInputs, outputs: ModelOutputs
    ) -> None:
        with self._lock:
            now, self._any_step = time.monotonic(), True
            for row in starts:
                if len(self._open) + len(self.played.returns) < self._wanted:
                    self._open[games[row]] = _OpenEpisode(0, now)
            for game in filter(self._open.__contains__, games):
                episode = self._open[game]
                if episode.length == self._max_steps:
                    self.cut_off = True
                    self._end(game, {})
                else:
                    episode.length, episode.last_step = episode.length + 1, now

    def on_episode_end(
        self,
        games: Sequence[OpenGame],
        rewards: Sequence[float],
        final_observations: Mapping[int, ArrayDict],
        statistics: Mapping[int, Mapping[str, float]],
    ) -> None:
        with self._lock:
            for row, game in enumerate(games):
                if game in self._open:
                    self._end(game, statistics.get(row, {}))

    def on_close(self, games: Sequence[OpenGame]) -> None:
        with self._lock:
            self._abandoned += sum(self._open.pop(game, None) is not None for game in games)

    on_resume = on_close

    def check(self, name: str, timeout: float) -> None:
        """Gives up on agents that have stopped stepping, and on a game that will never give the episodes."""
        self.on_close([game for game, episode in self._open.items() if time.monotonic() - episode.last_step > timeout])
        if not self.played.returns and self._abandoned + self._demonstrated >= _MOST_UNFINISHED:
            cause = "were demonstrated" if self._demonstrated > self._abandoned else "were never finished"
            raise BadInput(f'the first {_MOST_UNFINISHED:,} episodes of "{name}" {cause}, so they give no score')
        if not self._any_step and (launcher := self._games.launcher) and launcher.seconds_played > 2 * timeout:
            raise BadInput(f'the game is playing, but no agent asked for "{name}" within {2 * timeout:g} s')

    def summary(self) -> dict[str, Any]:
        infos = self.played.last_infos
        names = dict.fromkeys(name for info in infos for name in info)
        means = {name: fmean(info[name] for info in infos if name in info) for name in names}
        return summarise(self.played) | {"stats": means}

    def _end(self, game: OpenGame, statistics: Mapping[str, float]) -> None:
        episode = self._open.pop(game)
        if game.demonstrated:
            self._demonstrated += 1
            return
        self.played.returns.append(game.episode_return)
        self.played.lengths.append(episode.length)
        self.played.last_infos.append(dict(statistics))
