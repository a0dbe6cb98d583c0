"""Lets a torch policy play the agents of a multi-agent game."""

import math
from collections import OrderedDict
from collections.abc import Iterable, Sequence

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.spec import Space
from playcall_trainer.experience.actors.actor import Actor
from playcall_trainer.experience.actors.sequences import AgentStep, SequenceQueue

_LAST_STEPS_KEPT = 1024


class AgentStates:
    """A policy's state for each agent, by key. An agent that has none is at the start of its episode."""

    def __init__(self, spaces: tuple[Space, ...]) -> None:
        self._initial = {space.name: space.zeros(1)[0] for space in spaces}
        self._states: dict[int, ArrayDict] = {}

    def starts(self, keys: Sequence[int]) -> list[bool]:
        return [key not in self._states for key in keys]

    def gather(self, keys: Sequence[int]) -> ArrayDict:
        return {name: np.array([self._states.get(key, self._initial)[name] for key in keys]) for name in self._initial}

    def store(self, keys: Sequence[int], state: ArrayDict) -> None:
        if not state:
            self._states.update(dict.fromkeys(keys, state))
            return
        for row, key in enumerate(keys):
            self._states[key] = {name: array[row, ...] for name, array in state.items()}

    def pop(self, key: int) -> ArrayDict:
        return self._states.pop(key)


class ActorPlayer:
    """With a `queue`, what it plays is learnt from."""

    def __init__(self, actor: Actor, queue: SequenceQueue | None = None) -> None:
        self._actor, self._queue = actor, queue
        self._states = AgentStates(actor.policy.state_spaces)
        self._last_steps: OrderedDict[int, AgentStep] = OrderedDict()

    def act(self, keys: Sequence[int], observations: ArrayDict, rewards: Sequence[float]) -> ArrayDict:
        _require_finite(observations, rewards)
        step, acted = self._actor.act(observations, rewards, self._states.gather(keys))
        if self._queue:
            self._queue.add(keys, self._states.starts(keys), rewards, step)
        self._states.store(keys, acted.state)
        return acted.actions

    def finish(self, key: int, reward: float, final_observation: ArrayDict | None) -> None:
        _require_finite(final_observation or {}, [reward])
        state = self._states.pop(key)
        if self._queue:
            final = self._actor.final_inputs(final_observation, reward, state) if final_observation else None
            if last := self._queue.finish(key, reward, final):
                self._last_steps[key] = last
                if len(self._last_steps) > _LAST_STEPS_KEPT:
                    self._last_steps.popitem(last=False)

    def add_late_reward(self, key: int, reward: float) -> None:
        """For an agent that has been finished."""
        _require_finite({}, [reward])
        if self._queue and key in self._last_steps:
            self._last_steps[key] = self._queue.add_late_reward(self._last_steps[key], reward)

    def forget(self, keys: Iterable[int]) -> None:
        """These finished agents can earn no more."""
        for key in keys:
            self._last_steps.pop(key, None)


def _require_finite(observations: ArrayDict, rewards: Sequence[float]) -> None:
    faulty = [join("observation", name) for name, array in observations.items() if not _is_finite(array)]
    if faulty or not all(map(math.isfinite, rewards)):
        raise BadInput(f"the game's {(*faulty, 'reward')[0]} had a NaN or an infinity in it")


def _is_finite(array: Array) -> bool:
    return array.dtype.kind != "f" or bool(np.isfinite(array).all())
