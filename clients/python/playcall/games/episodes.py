"""Plays whole episodes for a score, whether the player is local or remote."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import PolicySpec, Space
from playcall.games.adapters.contract import GameContract
from playcall.games.adapters.vector import Games, TimeStep
from playcall.games.periods import Period, period_of

Player = Callable[[ArrayDict, Array, Array], ArrayDict]
"""From observations, the rewards of the previous actions and episode starts, to actions."""

Viewer = Callable[[Array], None]


@dataclass(frozen=True)
class Episodes:
    returns: list[float]
    lengths: list[int]
    last_infos: list[dict[str, Any]] = field(default_factory=list)
    """The `info` of each episode's last step."""
    period: Period | None = None
    """The period that was played, in a game that replays recorded data."""

    @property
    def mean_return(self) -> float:
        return float(np.mean(self.returns))


def play_episodes(
    games: Games,
    player: Player,
    episodes: int,
    seed: int,
    viewers: Sequence[Viewer] = (),
    on_step: Callable[[TimeStep], None] | None = None,
) -> Episodes:
    """Assigns the episodes to the copies beforehand: taking the first to finish would favour short ones.

    Viewers are shown each frame of the first copy's first episode, once the player has seen it, and the frame
    that it ends on. `on_step` receives each whole time step, for a player that reports truncations.
    """
    observations = games.reset(seed)
    rewards, starts = np.zeros(games.count), np.ones(games.count, bool)
    playing, resting = np.arange(games.count), np.zeros(games.count, bool)
    returns, lengths = np.zeros(games.count), np.zeros(games.count, int)
    finished: dict[int, tuple[float, int, dict[str, Any]]] = {}
    while len(finished) < episodes:
        actions = player(observations, rewards, starts)
        watched = bool(viewers) and playing[0] == 0
        if watched:
            _show(games.frame(), viewers)
        time_step = games.step(actions)
        if watched and time_step.ended[0] and games.final_frame is not None:
            _show(games.final_frame, viewers)
        if on_step:
            on_step(time_step)
        observations, rewards, ended = time_step.observations, time_step.rewards, time_step.ended
        returns += np.where(resting, 0, rewards)
        lengths += ~resting
        starts, resting = (resting, ended) if time_step.rests else (ended, resting)
        for row in np.flatnonzero(ended).tolist():
            if playing[row] < episodes:
                info = time_step.infos[row] if time_step.infos else {}
                finished[int(playing[row])] = float(returns[row]), int(lengths[row]), info
            playing[row] += games.count
            returns[row] = lengths[row] = 0
    totals, steps, infos = zip(*(finished[episode] for episode in range(episodes)), strict=True)
    return Episodes(list(totals), list(steps), list(infos), period_of(games))


def _show(frame: Array, viewers: Sequence[Viewer]) -> None:
    for viewer in viewers:
        viewer(frame)


def check_fit(games: Games | GameContract, spec: PolicySpec) -> None:
    """Refuses a game whose observations or actions are not the policy's. Critic-only members do not count."""
    served = spec.for_serving()
    ignored = {space.name for space in served.critic_only}
    for kind, of_game, of_policy in (
        ("observations", tuple(s for s in games.observations if s.name not in ignored), served.observations),
        ("actions", games.actions, spec.actions),
    ):
        if describe_spaces(of_game) != describe_spaces(of_policy):
            raise BadInput(
                f"the game's {kind} are {describe_spaces(of_game)}, but the policy's are {describe_spaces(of_policy)}"
            )


def describe_spaces(spaces: tuple[Space, ...]) -> str:
    def describe(space: Space) -> str:
        choices = f" of {sum(space.choices)} choices" if space.discrete else ""
        return f"{space.name} {list(space.shape)}{choices}".strip()

    return ", ".join(sorted(map(describe, spaces)))
