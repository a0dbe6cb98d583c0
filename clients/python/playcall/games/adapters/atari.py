"""Atari games on the Arcade Learning Environment's own vector environment, one frame per step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import ale_py
import gymnasium
import numpy as np
from ale_py.vector_env import AtariVectorEnv

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import GameSpec
from playcall.games.adapters.spaces import flatten_space
from playcall.games.adapters.vector import TimeStep

ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)

_SCREEN = (210, 160)
_SCREEN_RATE = 60
_LARGEST = {"size": 1024, "skip": 1024, "noops": 2**20, "max_frames": 2**31 - 1}


def is_atari(game_id: str) -> bool:
    spec = gymnasium.registry.get(game_id)
    return spec is not None and spec.entry_point == "ale_py.env:AtariEnv"


@dataclass(frozen=True)
class AtariOptions:
    """An observation is [1, size, size] in grey and [1, size, size, 3] in colour. Rewards are always raw."""

    sticky: float
    """The chance that the console repeats its previous action. The default is the id's own: 0.25 for ALE/*-v5."""
    size: int = 84
    colour: bool = False
    skip: int = 4
    """Console frames per step. The observation is the maximum of the last two."""
    noops: int = 30
    """An episode starts after a random wait of up to this many frames."""
    fire_on_reset: bool = False
    full_action_space: bool = False
    max_frames: int = 108_000
    episodic_life: bool = False
    """Learning treats a lost life as terminal. Episodes, and so scores, stay whole games."""

    @classmethod
    def of(cls, game: GameSpec) -> Self:
        defaults = cls(sticky=float(gymnasium.registry[game.id].kwargs.get("repeat_action_probability", 0)))
        known = [option.name for option in fields(cls)]
        for name, value in game.options.items():
            if name not in known:
                raise BadInput(f'Atari games have no option "{name}"; they have {", ".join(known)}')
            if isinstance(getattr(defaults, name), bool):
                fits, wanted = isinstance(value, bool), "true or false"
            elif name == "sticky":
                fits, wanted = isinstance(value, int | float) and 0 <= value <= 1, "a chance from 0 to 1"
            else:
                least = 0 if name == "noops" else 1
                fits = type(value) is int and least <= value <= _LARGEST[name]
                wanted = f"a whole number from {least} to {_LARGEST[name]:,}"
            if not fits:
                raise BadInput(f'the Atari option "{name}" takes {wanted}, not {value!r}')
        return replace(defaults, **game.options)


class AtariGames:
    def __init__(self, game: GameSpec, count: int, *, render: bool = False) -> None:
        rom = gymnasium.registry[game.id].kwargs["game"]
        options = AtariOptions.of(game)
        if game.wrappers:
            raise BadInput('Atari games run in native code, so they take options but no "game.wrappers"')
        self.spec, self.count = game, count
        self._episodic_life, self._lives = options.episodic_life, np.zeros(count, int)
        self.final_frame: Array | None = None
        self._emulators = _make_emulators(rom, count, options, (options.size, options.size))
        # The vector environment cannot draw, so a full-size emulator replays the first copy's actions.
        self._renderer = _make_emulators(rom, 1, replace(options, colour=True), _SCREEN) if render else None
        self._screen: Any = None
        self.observations = flatten_space(self._emulators.single_observation_space)
        self.actions = flatten_space(self._emulators.single_action_space)
        self.frames_per_second = _SCREEN_RATE / options.skip

    def reset(self, seed: int) -> ArrayDict:
        seed %= 2**31 - self.count  # The emulator's seeds are int32.
        if self._renderer:
            self._screen = self._renderer.reset(seed=seed)[0]
        frames, info = self._emulators.reset(seed=seed)
        self._lives = info["lives"]
        return {"": frames}

    def step(self, actions: ArrayDict) -> TimeStep:
        if self._renderer:
            self._screen, _, over, timed_out, info = self._renderer.step(np.array(actions[""][:1]))
            if over[0] or timed_out[0]:
                self.final_frame = info["final_obs"][0, 0]
        frames, rewards, terminated, truncated, info = self._emulators.step(np.array(actions[""]))
        truncated = truncated & ~terminated
        finals = {"": info["final_obs"][truncated]} if truncated.any() else {}
        life_lost = self._episodic_life and (info["lives"] < self._lives) & ~(terminated | truncated)
        self._lives = info["lives"]
        return TimeStep({"": frames}, rewards.astype(float), terminated, truncated, finals, life_lost=life_lost)

    def set_reset_options(self, options: Mapping[str, Any]) -> bool:
        raise BadInput('Atari games run in native code, so they take no "curriculum"')

    def call(self, method: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
        raise BadInput(f'Atari games run in native code, so they have no method "{method}"')

    def frame(self) -> Array:
        return np.asarray(self._screen[0, 0])

    def save(self) -> Any:
        return None

    def restore(self, saved: Any) -> bool:
        """The vector environment gives no access to its emulators' state."""
        return False

    def close(self) -> None:
        self._emulators.close()
        if self._renderer:
            self._renderer.close()


def _make_emulators(rom: str, count: int, options: AtariOptions, size: tuple[int, int]) -> AtariVectorEnv:
    return AtariVectorEnv(
        rom,
        count,
        autoreset_mode=gymnasium.vector.AutoresetMode.SAME_STEP,
        img_height=size[0],
        img_width=size[1],
        grayscale=not options.colour,
        stack_num=1,
        frameskip=options.skip,
        maxpool=options.skip > 1,
        noop_max=options.noops,
        repeat_action_probability=options.sticky,
        full_action_space=options.full_action_space,
        max_num_frames_per_episode=options.max_frames,
        use_fire_reset=options.fire_on_reset,
        reward_clipping=False,
    )
