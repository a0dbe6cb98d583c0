"""Other people's games, with their rules and rewards unchanged, and their observations presented in another way."""

import contextlib
import io
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

_MOST_OBJECTS = 16
_KINDS = ("ball", "box", "key")


class Objects(gymnasium.ObservationWrapper[Any, Any, Any]):
    """A BabyAI room with 1 to 16 objects. Each is a row: how far ahead and to the right, its kind, and if it is red.

    With `padded`, the rows are in one array of fixed size, with a further column that marks those in use.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], padded: bool = False) -> None:
        super().__init__(env)
        self._padded, size = padded, 3 + len(_KINDS)
        row = spaces.Box(-np.inf, np.inf, (size,))
        self.observation_space = (
            spaces.Box(-np.inf, np.inf, (_MOST_OBJECTS, size + 1)) if padded else spaces.Sequence(row)
        )

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        self.env.set_wrapper_attr("num_dists", int(np.random.default_rng(seed).integers(_MOST_OBJECTS)))
        with contextlib.redirect_stdout(io.StringIO()):  # BabyAI prints every room that it rejects.
            return super().reset(seed=seed, options=options)

    def observation(self, observation: Any) -> Any:
        game: Any = self.unwrapped
        (x, y), (forward_x, forward_y), rows = map(int, game.agent_pos), game.dir_vec.tolist(), []
        for cell, thing in enumerate(game.grid.grid):
            if thing is not None and thing.type in _KINDS:
                east, south = cell % game.width - x, cell // game.width - y
                place = east * forward_x + south * forward_y, south * forward_x - east * forward_y
                rows.append([*place, *(thing.type == kind for kind in _KINDS), thing.color == "red"])
        if not self._padded:
            return tuple(np.array(rows, np.float32))
        padded = np.zeros((_MOST_OBJECTS, 4 + len(_KINDS)), np.float32)
        for index, row in enumerate(rows):
            padded[index] = [*row, 1]
        return padded


class Sensors(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Splits a vector into named members, each of which has the elements at the given positions."""

    def __init__(self, env: gymnasium.Env[Any, Any], **members: list[int]) -> None:
        super().__init__(env)
        self._members = members
        self.observation_space = spaces.Dict(
            {name: spaces.Box(-np.inf, np.inf, (len(at),)) for name, at in members.items()}
        )

    def observation(self, observation: Any) -> Any:
        return {name: observation[at] for name, at in self._members.items()}


class WithState(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Puts a POPGym game's true state beside what its sensors give."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        self._state = env.get_wrapper_attr("get_state")
        self.observation_space = spaces.Dict(sensors=env.observation_space, state=env.get_wrapper_attr("state_space"))

    def observation(self, observation: Any) -> Any:
        return {"sensors": observation, "state": self._state()}
