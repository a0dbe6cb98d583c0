"""Several games played side by side as one."""

from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.formats.spec import ACTION_MASK, GameSpec
from playcall.games.adapters.building import Env, make_one
from playcall.games.adapters.masks import MASK_METHOD
from playcall.games.options import bad_option
from playcall.games.periods import Periods

Named = dict[str, Any]


class Composite(gymnasium.Env[Named, Named]):
    """Observations and actions are dictionaries by member game. The composite resets its members itself.

    A member *rests* for the step after its episode: it shows its final observation, and its action is ignored.
    The reward is the sum of the members' rewards in their first episodes. It is truncated once all have finished one.
    `info["members"]` has each one's own `reward`, `terminated` and `resting`, and `info[NAME]` its first return so far.
    The members' masks are in `info["action_mask"]`, by name.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012

    def __init__(self, games: Any = None, render_mode: str | None = None) -> None:
        games = {"cartpole": "CartPole-v1", "acrobot": "Acrobot-v1"} if games is None else games
        if not isinstance(games, dict) or not games or "members" in games:
            raise bad_option("games", 'a dictionary of games, under any names but "members"', games)
        self.render_mode = render_mode
        self._games = {name: make_one(_spec(game), render=render_mode is not None) for name, game in games.items()}
        for name, game in self._games.items():
            if (
                isinstance(game.observation_space, gymnasium.spaces.Dict)
                and ACTION_MASK in game.observation_space.spaces
            ):
                raise BadInput(f'"{name}" has an action mask in its observation; a member must give it in its info')
        self.observation_space = gymnasium.spaces.Dict({n: game.observation_space for n, game in self._games.items()})
        self.action_space = gymnasium.spaces.Dict({name: game.action_space for name, game in self._games.items()})

    def reset(self, *, seed: int | None = None, options: Named | None = None) -> tuple[Named, Named]:
        super().reset(seed=seed)
        self._resting: set[str] = set()
        self._finished: set[str] = set()
        self._returns = dict.fromkeys(self._games, 0.0)
        self._masks: Named = {}
        return {name: self._start(name) for name in self._games}, self._mask_info()

    def step(self, action: Named) -> tuple[Named, float, bool, bool, Named]:
        observations, members, total = {}, {}, 0.0
        for name, game in self._games.items():
            if name in self._resting:
                self._resting.remove(name)
                observations[name] = self._start(name)
                members[name] = {"reward": 0.0, "terminated": False, "resting": True}
                continue
            observations[name], reward, terminated, truncated, info = game.step(action[name])
            self._masks[name] = None if terminated or truncated else _mask_of(game, info)
            members[name] = {"reward": float(reward), "terminated": bool(terminated), "resting": False}
            if name not in self._finished:
                total += float(reward)
                self._returns[name] += float(reward)
            if terminated or truncated:
                self._resting.add(name)
                self._finished.add(name)
        info = {"members": members} | self._returns | self._mask_info()
        return observations, total, False, len(self._finished) == len(self._games), info

    def render(self) -> Any:
        frames: list[Array] = [np.asarray(game.render()) for game in self._games.values()]
        height = max(map(len, frames))
        return np.hstack([np.pad(frame, ((0, height - len(frame)), (0, 0), (0, 0)), "edge") for frame in frames])

    def close(self) -> None:
        for game in self._games.values():
            game.close()

    def describe_periods(self) -> Periods | None:
        """Returns the periods of the first member that has any, without that member's own options."""
        return next((replace(periods, options={}) for periods in self._periods().values()), None)

    def use_period(self, period: Any, length: int | None = None) -> None:
        for name in self._periods():
            self._games[name].get_wrapper_attr("use_period")(period, length)

    def _periods(self) -> dict[str, Periods]:
        return {
            name: periods
            for name, game in self._games.items()
            if game.has_wrapper_attr("describe_periods") and (periods := game.get_wrapper_attr("describe_periods")())
        }

    def _start(self, name: str) -> Any:
        observation, info = self._games[name].reset(seed=int(self.np_random.integers(2**31)))
        self._masks[name] = _mask_of(self._games[name], info)
        return observation

    def _mask_info(self) -> Named:
        masks = {name: mask for name, mask in self._masks.items() if mask is not None}
        return {ACTION_MASK: masks} if masks else {}


def _mask_of(game: Env, info: Named | None) -> Any:
    return game.get_wrapper_attr(MASK_METHOD)() if game.has_wrapper_attr(MASK_METHOD) else (info or {}).get(ACTION_MASK)


def _spec(game: Any) -> GameSpec:
    match {"id": game} if isinstance(game, str) else game:
        # A policy file names its game's options, and must not be able to import a module through them.
        case {"id": str(game_id), **rest} if ":" not in game_id and rest.keys() <= {"options"}:
            if isinstance(options := rest.get("options", {}), dict):
                return GameSpec(game_id, options)
    raise bad_option("games", "a registered id, or {id, options}, for each member", game)
