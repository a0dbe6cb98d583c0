"""The policy NAME-opponent, as which a listening trainer answers with its past selves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import PolicySpec, Space
from playcall_server.host import ModelInputs, ModelOutputs, OpenGame
from playcall_trainer.experience.actors.actor import Actor
from playcall_trainer.experience.actors.endpoint import Gate, RemoteModel
from playcall_trainer.experience.actors.pool import Pool

_PLAYER = Space("opponent.number", np.dtype(np.int32))
"""A part of each session's state, so that one past self plays its whole episode. It is zero at the first step."""
_LATEST = -1


def opponent_of(name: str) -> str:
    return f"{name}-opponent"


class OpponentModel(RemoteModel):
    """Each new episode is played by the present weights, or by the past self that was chosen last."""

    def __init__(
        self, name: str, spec: PolicySpec, actor: Actor, gate: Gate, pool: Pool, latest_share: float, seed: int
    ) -> None:
        super().__init__(name, replace(spec, state=(*spec.state, _PLAYER)), actor, gate)
        self._pool, self._latest_share, self._random = pool, latest_share, np.random.default_rng(seed)
        self._chosen = _LATEST

    def choose_past_self(self) -> None:
        """One meets all of a round's new episodes, so that its steps make one batch."""
        members = self._pool.members
        self._chosen = members[self._random.integers(len(members))].number

    def _act(self, inputs: ModelInputs) -> ModelOutputs:
        state = dict(inputs.state)
        numbers = state.pop(_PLAYER.name).copy()
        starts = np.flatnonzero(numbers == 0)
        numbers[starts] = np.where(self._random.random(len(starts)) < self._latest_share, _LATEST, self._chosen)
        actors = {each.number: each.actor for each in self._pool.members}
        rewards, outputs = np.asarray(inputs.rewards), ModelOutputs({}, {_PLAYER.name: numbers}, {})
        for number in np.unique(numbers).tolist():
            rows = np.flatnonzero(numbers == number)
            actor = actors.get(number, self.actor)  # A past self may have left the pool in mid-episode.
            _, acted = actor.act(_rows(inputs.observations, rows), rewards[rows].tolist(), _rows(state, rows))
            _put(outputs.actions, acted.actions, rows, len(numbers))
            _put(outputs.state, acted.state, rows, len(numbers))
            _put(outputs.outputs, acted.outputs, rows, len(numbers))
        return outputs


class MatchObserver:
    """Hears how the opponents' episodes end. None of their steps is learnt from."""

    def __init__(self, pool: Pool, gate: Gate) -> None:
        self._pool, self._gate = pool, gate
        self.matches: list[tuple[float, float]] = []
        """The rating of a past self, and the learner's score against it: 1 for a win, and 0.5 for a draw."""

    def on_step(
        self, games: Sequence[OpenGame], starts: Sequence[int], inputs: ModelInputs, outputs: ModelOutputs
    ) -> None:
        pass

    def on_episode_end(
        self,
        games: Sequence[OpenGame],
        rewards: Sequence[float],
        final_observations: Mapping[int, ArrayDict],
        statistics: Mapping[int, Mapping[str, float]],
    ) -> None:
        ratings = {each.number: each.rating for each in self._pool.members}
        with self._gate.lock:
            for game in games:
                if (number := int(game.state[_PLAYER.name])) in ratings and not game.demonstrated:
                    self.matches.append((ratings[number], float(1 - np.sign(game.episode_return)) / 2))

    def on_close(self, games: Sequence[OpenGame]) -> None:
        pass

    on_resume = on_close


def _rows(arrays: ArrayDict, rows: Array) -> ArrayDict:
    return {name: array[rows] for name, array in arrays.items()}


def _put(whole: ArrayDict, part: ArrayDict, rows: Array, count: int) -> None:
    for name, array in part.items():
        whole.setdefault(name, np.empty((count, *array.shape[1:]), array.dtype))[rows] = array
