"""From PySC2 to Gymnasium, for maps on which one group of units is sent to points on the screen."""

from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.games.options import bad_option, whole_number
from playcall.games.starcraft.screen import ScreenGame

try:
    from pysc2_evolved.env import sc2_env
    from pysc2_evolved.lib.actions import FUNCTIONS
    from pysc2_evolved.lib.sc_process import SC2LaunchError
    from pysc2_evolved.maps.lib import NoMapError
except ModuleNotFoundError as error:
    raise BadInput(
        f"StarCraft II needs the package pysc2-evolved and its dependencies, but {error.name} is not installed; "
        "playcall/Beacon-v0 is a simulator that needs neither"
    ) from None

# A mini-game's own timer ends it as a defeat would, with a discount of 0. Only the map and the clock tell them apart.
_ENDED_ONLY_BY_TIME = {"BuildMarines", "CollectMineralsAndGas", "CollectMineralShards", "MoveToBeacon"}
_SECONDS = {"DefeatRoaches": 120, "DefeatZerglingsAndBanelings": 120, "FindAndDefeatZerglings": 180}
_FRAMES_PER_SECOND = 16


class StarCraft(ScreenGame):
    """The game is launched by the first reset, and takes a seed only then."""

    def __init__(
        self, map_name: str = "MoveToBeacon", size: int = 28, skip: int = 8, render_mode: str | None = None
    ) -> None:
        if not isinstance(map_name, str):
            raise bad_option("map_name", "the name of a map", map_name)
        super().__init__(map_name, size, render_mode)
        self._map_name, self._skip = map_name, whole_number("skip", skip, 1)
        self._game: Any = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._game = self._game or self._launch(seed)
        self._score, self._target = 0.0, None
        (self._latest,) = self._game.reset()
        self._send(FUNCTIONS.select_army, "select")
        return self.screen(), {}

    def step(self, action: np.int64) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        row, column = self._target = divmod(int(action), self.size)
        self._send(FUNCTIONS.Move_screen, "now", (column, row))
        ended = self._latest.last()
        truncated = ended and self._out_of_time()
        return self.screen(), float(self._latest.reward), ended and not truncated, truncated, {}

    def screen(self) -> Array:
        return np.array(self._latest.observation.feature_screen.player_relative, np.uint8)[None]

    def close(self) -> None:
        if self._game:
            self._game.close()
            self._game = None

    def _out_of_time(self) -> bool:
        if self._latest.discount != 0 or self._map_name in _ENDED_ONLY_BY_TIME:
            return True
        seconds = int(self._latest.observation.game_loop[0]) / _FRAMES_PER_SECOND
        # The timer may fire within the last second.
        return self._map_name in _SECONDS and seconds >= _SECONDS[self._map_name] - 1

    def _send(self, function: Any, *arguments: Any) -> None:
        available = function.id in self._latest.observation.available_actions
        (self._latest,) = self._game.step([function(*arguments) if available else FUNCTIONS.no_op()])
        self._score += float(self._latest.reward)

    def _launch(self, seed: int | None) -> Any:
        dimensions = sc2_env.Dimensions(screen=self.size, minimap=self.size)
        try:
            return sc2_env.SC2Env(
                map_name=self._map_name,
                players=[sc2_env.Agent(sc2_env.Race.terran)],  # type: ignore[no-untyped-call]
                agent_interface_format=sc2_env.AgentInterfaceFormat(feature_dimensions=dimensions),
                step_mul=self._skip,
                random_seed=None if seed is None else seed % 2**32,
            )
        except FileNotFoundError as error:
            raise BadInput(
                f"StarCraft II cannot be started: {error.filename} is missing; set SC2PATH to the game's folder"
            ) from error
        except (SC2LaunchError, NoMapError, ValueError) as error:
            raise BadInput(f"StarCraft II cannot be started: {' '.join(str(error).split())}") from error
