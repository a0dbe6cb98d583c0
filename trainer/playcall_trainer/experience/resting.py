"""Experience from a vector whose copies rest for a step between episodes. That step is not experience."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.games import TimeStep
from playcall_trainer.experience.acting import Explorer, Step
from playcall_trainer.experience.games import GameSource
from playcall_trainer.experience.lockstep import Played
from playcall_trainer.experience.replay.ring import rows_at
from playcall_trainer.experience.trajectory import FinalObservations, Rollout, Segment, Transition
from playcall_trainer.tensors import concatenate, map_tensors
from playcall_trainer.transfers import download, upload


class RestingVectorSource(GameSource):
    """The loop plays a rest as the last step of its episode, so the policy meets the final observation with the
    episode's own state. Each real step's successor is then simply the next row.
    """

    def step(self, explore: Explorer) -> Transition:
        raise BadInput(
            "this vector resets a copy on the step after its episode, which an algorithm that takes single steps "
            "cannot leave out; give it the autoreset mode SAME_STEP or DISABLED"
        )

    def segments(self, explore: Explorer, length: int) -> list[Segment]:
        played, resting = self._play_through_rests(self._acting.begin(explore, length * self.count), length)
        return [Segment(trajectory=played.trajectory, finals=None, timestep=self._timesteps[-1], resting=resting)]

    @torch.no_grad()
    def rollout(self, explore: Explorer, length: int, on_step: Callable[[Transition], None] | None = None) -> Rollout:
        """Plays until every copy has taken `length` real steps. The further steps of the others are not counted."""
        assert on_step is None, "a recipe allows no replay beside these rollouts"
        step, parts, real = self._acting.begin(explore, length * self.count), [], np.zeros(self.count, int)
        while real.min() < length:
            parts.append(self._play_through_rests(step, length - real.min()))
            real += (~parts[-1][1]).sum(0)
        self._uncount(int((real - length).sum()))
        played, resting = concatenate([part for part, _ in parts]), np.concatenate([rests for _, rests in parts])
        kept = resting.argsort(axis=0, kind="stable")[:length] * self.count + np.arange(self.count)

        def rows(slots: Array) -> Callable[[Tensor], Tensor]:
            index = upload(slots, self._device)
            return lambda tensor: rows_at(tensor.flatten(0, 1), index)

        inputs = concatenate([FinalObservations(played.trajectory.observations, played.trajectory.states), self.peek()])
        played = map_tensors(rows(kept), played)
        followed = np.vstack([download(played.trajectory.truncations[:-1]), np.ones(self.count, bool)])
        return self._rollout(played, map_tensors(rows(kept[followed][None] + self.count), inputs), explore)

    def _play_through_rests(self, step: Step, length: int) -> tuple[Played, Array]:
        """Returns every row, with the episodes' real ends marked, and which of the rows [T, B] are rests."""
        self._timesteps: list[TimeStep] = []
        first = self._resting
        played, _ = self._play(step, length)
        terminated, truncated = np.stack([(each.terminated, each.truncated) for each in self._timesteps], 1)
        resting = np.vstack([first, (terminated | truncated)[:-1]])
        discounts = played.trajectory.discounts.masked_fill(upload(terminated, self._device), 0)
        steps = replace(played.trajectory, discounts=discounts, truncations=upload(truncated, self._device))
        return replace(played, trajectory=steps), resting

    def _reset(self, seed: int) -> ArrayDict:
        self._resting = np.zeros(self.count, bool)
        self._last_infos: Sequence[dict[str, Any]] = ()
        return super()._reset(seed)

    def _execute(self, actions: ArrayDict) -> TimeStep:
        timestep = self.games.step(actions)
        self._timesteps.append(timestep)
        rested, self._resting = self._resting, timestep.ended
        self._uncount(int(np.count_nonzero(rested)))
        observations = {name: _tamed(array, timestep.terminated) for name, array in timestep.observations.items()}
        infos, self._last_infos = self._last_infos, timestep.infos
        return TimeStep(observations, np.where(rested, 0, timestep.rewards), rested, np.zeros_like(rested), {}, infos)

    def _uncount(self, steps: int) -> None:
        self.clock.steps -= steps
        self.steps_played -= steps


def _tamed(observations: Array, terminated: Array) -> Array:
    """A simulation may end because its numbers have blown up. No return reads a terminal observation."""
    if observations.dtype.kind == "f" and not np.isfinite(observations[terminated]).all():
        observations = observations.copy()
        observations[terminated] = 0
    return observations
