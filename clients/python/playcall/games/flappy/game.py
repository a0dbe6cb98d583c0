"""The flight as a Gymnasium game, and a scripted player."""

from typing import Any

import gymnasium
import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.games.flappy.flight import FLAP, GAP, SPACING, Flight
from playcall.games.flappy.physics import PhysicsRange
from playcall.games.flappy.picture import draw_flight
from playcall.games.options import number, whole_number

_BOUNDS = np.array([1, 10, 1, 4, 4], np.float32)


class Flappy(gymnasium.Env[Array, np.int64]):
    """The reward is 1 for a pipe cleared and -1 for a pipe hit, less a cost for distance from the gap. Action 1 flaps.

    An observation is the bird's height and velocity, the distance to the next pipe, and how far the next two gaps
    are above the bird. Gravity and speed are not shown.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 25}  # noqa: RUF012

    def __init__(
        self,
        gravity: Any = 1,
        speed: Any = 1,
        task: int | None = None,
        drift: int = 0,
        stray_cost: float = 0.1,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.Box(-_BOUNDS, _BOUNDS)
        self.action_space = gymnasium.spaces.Discrete(2)
        self._gravity, self._speed = PhysicsRange.of("gravity", gravity), PhysicsRange.of("speed", speed)
        self._stray_cost = number("stray_cost", stray_cost, 0)
        self._task = None if task is None else whole_number("task", task, 0)
        self._phase_per_step = 1 / drift if whole_number("drift", drift, 0) else 0
        if (drift or task is not None) and all(span.low == span.high for span in (self._gravity, self._speed)):
            raise BadInput('the options "task" and "drift" need a range [low, high] for "gravity" or "speed"')

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._flight = Flight(self.np_random)
        physics = self.np_random if self._task is None else np.random.default_rng(self._task)
        self._phases: list[float] = physics.random(2).tolist()
        self._time = 0
        return self._observe(), self._info(*self._physics())

    def step(self, action: np.int64) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        self._time += 1
        gravity, speed = self._physics()
        reward = self._flight.advance(bool(action), gravity, speed)
        # Random flapping pins the bird to the ceiling, where it would never learn that a pipe can be cleared.
        reward -= self._stray_cost * self._flight.distance_from_gap
        return self._observe(), reward, False, False, self._info(gravity, speed)

    def render(self) -> Any:
        return draw_flight(self._flight, *self._physics())

    def _physics(self) -> tuple[float, float]:
        drifted = self._time * self._phase_per_step
        return self._gravity.at(self._phases[0] + drifted), self._speed.at(self._phases[1] + drifted)

    def _observe(self) -> Array:
        flight = self._flight
        first, second = flight.ahead[0], flight.ahead[1]
        bird = 2 * flight.height - 1, flight.velocity / FLAP
        gaps = (first.gap_height - flight.height) / GAP, (second.gap_height - flight.height) / GAP
        return np.array([*bird, (first.position - flight.position) / SPACING, *gaps], np.float32)

    def _info(self, gravity: float, speed: float) -> dict[str, Any]:
        cleared, pipes = self._flight.cleared, self._flight.cleared + self._flight.crashed
        share = cleared / pipes if pipes else 0.0
        return {"pipes": pipes, "cleared": cleared, "cleared_share": share, "gravity": gravity, "speed": speed}


def scripted_action(observation: Array) -> int:
    """Flaps when one more step of falling would leave the bird too near the bottom of the next gap."""
    _, velocity, _, gap_above, _ = observation
    return int(gap_above - velocity * FLAP / GAP > 0.3)
