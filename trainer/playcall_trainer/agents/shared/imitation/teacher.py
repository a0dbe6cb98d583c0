"""A policy file as the teacher. It says what it would have done at each step that the pupil has played.

Labelling the pupil's own steps, as in DAgger (Ross et al., 2011), also teaches it to recover from its own mistakes.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.spec import ACTION_MASK, Space
from playcall.games.episodes import describe_spaces
from playcall_trainer.agents.shared.imitation.examples import Examples, allowed_by
from playcall_trainer.experience.acting import as_tensors
from playcall_trainer.experience.trajectory import Trajectory
from playcall_trainer.export.graphs import open_policy_file, step_graph
from playcall_trainer.networks.actions import ActionCodec
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.tensors import select
from playcall_trainer.transfers import download, upload

# A column may never play again, so only this many memories are kept for each column of the widest round.
_SPARE_MEMORIES = 8


@dataclass(frozen=True)
class _Labelled:
    steps: Trajectory
    actions: Tensor
    weights: Tensor


@dataclass(frozen=True)
class _Memory:
    """What the teacher carries from one step of a column to the next."""

    state: ArrayDict
    reward: float


class Teacher:
    """Its calls in each round, in order:

    teacher.label(steps, columns, rewards)   # by the source, with the pupil's new steps
    teacher.draw()                           # `width` sequences of `length` of those steps
    teacher.end_round()                      # the next steps will replace them
    """

    def __init__(self, path: Path, policy: TorchPolicy, length: int, width: int, random: np.random.Generator) -> None:
        self._graph = open_policy_file(path)
        self._policy, self._length, self._width, self._random = policy, length, width, random
        spec, codec = self._graph.spec, policy.preprocessor.actions
        self._observation_names = _matched("observations", spec.observations, policy.preprocessor.observations)
        self._action_names = _matched("actions", spec.actions, codec.spaces)
        if len(spec.actions) != len(codec.spaces):
            raise _misfit("actions", spec.actions, codec.spaces)
        self._own_codec = ActionCodec(spec.actions)
        self._remembers_action = any(
            s.name == "last_action" and s.size == self._own_codec.feature_size for s in spec.state
        )
        self._sample = bool(spec.noise_size) and spec.about.get("sample") == "true"
        self._blank = _Memory({space.name: space.zeros(1)[0] for space in spec.state}, 0.0)
        self._memories: dict[int, _Memory] = {}
        """By the column's number, with the most recent last."""
        self._most_columns = 0
        self._labelled: list[_Labelled] = []
        self._stale = False

    @property
    def ready(self) -> bool:
        return bool(self._labelled)

    def label(self, steps: Trajectory, columns: Sequence[int], rewards: Array) -> None:
        spec, codec = self._graph.spec, self._policy.preprocessor.actions
        seen = {name: self._seen(steps, own) for name, own in self._observation_names.items()}
        seen = {space.name: seen[space.name].reshape(*rewards.shape, *space.shape) for space in spec.observations}
        if spec.state or spec.uses_reward:
            chosen = self._follow(steps, seen, columns, rewards)
        else:
            chosen, _ = self._step({name: _flat(rows) for name, rows in seen.items()}, rewards.ravel(), {})
        chosen = {own: chosen[name] for name, own in self._action_names.items()}
        actions = codec.from_game(as_tensors(chosen, self._policy.device)).unflatten(0, rewards.shape)
        weights = torch.ones_like(steps.rewards)
        if "mask" in steps.observations and codec.branches:
            weights = allowed_by(steps.observations["mask"], actions, codec).float()
        self._labelled = [*([] if self._stale else self._labelled), _Labelled(steps, actions, weights)]
        self._stale = False

    def draw(self) -> Examples:
        sizes = np.array([each.weights.numel() for each in self._labelled])
        labelled = self._labelled[self._random.choice(len(sizes), p=sizes / sizes.sum())]
        (length, width), device = labelled.weights.shape, self._policy.device
        firsts = self._random.integers(max(length - self._length, 0) + 1, size=self._width)
        times = upload(firsts + np.arange(self._length)[:, None], device)
        index = times.clamp(max=length - 1), upload(self._random.integers(width, size=self._width), device)
        steps = labelled.steps
        return Examples(
            select(steps.observations, index),
            select(steps.states, (times[0], index[1])),
            steps.starts[index],
            labelled.actions[index],
            labelled.weights[index] * (times < length),
        )

    def end_round(self) -> None:
        self._stale = True

    def state_dict(self) -> dict[str, Any]:
        memories = [
            (column, {name: torch.tensor(array) for name, array in each.state.items()}, each.reward)
            for column, each in self._memories.items()
        ]
        return {"memories": memories}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        shapes = {name: array.shape for name, array in self._blank.state.items()}
        self._memories = {
            column: _Memory({name: tensor.numpy() for name, tensor in own.items()}, reward)
            for column, own, reward in state["memories"]
            if {name: tuple(tensor.shape) for name, tensor in own.items()} == shapes
        }

    def _seen(self, steps: Trajectory, name: str) -> Array:
        """A member [T, B, ...] as the game gave it."""
        stacked = steps.observations
        return download(stacked["mask"] if name == ACTION_MASK else stacked[join("observation", name)][:, :, 0])

    def _step(self, observations: ArrayDict, rewards: Array, state: ArrayDict) -> tuple[ArrayDict, ArrayDict]:
        noise = self._random.random((len(rewards), self._graph.spec.noise_size), np.float32).clip(min=2.0**-24)
        return step_graph(self._graph, observations, rewards, state, self._sample, noise)[:2]

    def _follow(self, steps: Trajectory, seen: ArrayDict, columns: Sequence[int], rewards: Array) -> ArrayDict:
        """The actions [T * B, ...] of a teacher with a state, which goes through each column in order."""
        (length, width), spec, starts = rewards.shape, self._graph.spec, download(steps.starts)
        chosen = {
            space.name: space.zeros(length * width).reshape(length, width, *space.shape) for space in spec.actions
        }
        executed = self._action_features(steps.actions) if self._remembers_action else None
        for group in _without_repeats(columns):
            memories = [self._memories.pop(columns[at], self._blank) for at in group]
            state = {name: np.stack([each.state[name] for each in memories]) for name in self._blank.state}
            earned = np.array([each.reward for each in memories])
            for time in range(length):
                for array in (earned, *state.values()):
                    array[starts[time, group]] = 0
                actions, state = self._step({name: rows[time, group] for name, rows in seen.items()}, earned, state)
                for name, rows in actions.items():
                    chosen[name][time, group] = rows
                if executed is not None:
                    state["last_action"] = executed[time, group].reshape(state["last_action"].shape)
                earned = rewards[time, group]
            for row, at in enumerate(group):
                own = {name: np.array(rows[row]) for name, rows in state.items()}
                self._memories[columns[at]] = _Memory(own, float(earned[row]))
        self._most_columns = max(self._most_columns, width, 64)
        for column in list(self._memories)[: -_SPARE_MEMORIES * self._most_columns]:
            del self._memories[column]
        return {name: _flat(rows) for name, rows in chosen.items()}

    def _action_features(self, actions: Tensor) -> Array:
        """The pupil's actions [T, B, width], as the teacher's state holds a last action."""
        played = self._policy.preprocessor.actions.to_game(actions.flatten(0, 1))
        own = self._own_codec.from_game({name: played[theirs].cpu() for name, theirs in self._action_names.items()})
        return download(self._own_codec.features(own).unflatten(0, actions.shape[:2]))


def _matched(kind: str, teacher: tuple[Space, ...], pupil: tuple[Space, ...]) -> dict[str, str]:
    """The pupil's name for each of the teacher's members. If each has only one beside a mask, its name may differ."""
    by_name = {space.name: space for space in pupil}
    own, theirs = ([space.name for space in each if space.name != ACTION_MASK] for each in (teacher, pupil))
    names = {space.name: space.name for space in teacher} | (
        {own[0]: theirs[0]} if len(own) == len(theirs) == 1 else {}
    )
    for space in teacher:
        other = by_name.get(names[space.name])
        if other is None or other.size != space.size or (kind == "actions" and _choices(other) != _choices(space)):
            raise _misfit(kind, teacher, pupil)
    return names


def _choices(space: Space) -> list[list[float]]:
    """The lowest and the highest choice of each element, if it is discrete."""
    return [bound.ravel().tolist() for bound in space.bounds] if space.discrete else []


def _misfit(kind: str, teacher: tuple[Space, ...], pupil: tuple[Space, ...]) -> BadInput:
    return BadInput(f"its {kind} are {describe_spaces(teacher)}, but the game's are {describe_spaces(pupil)}")


def _without_repeats(columns: Sequence[int]) -> list[list[int]]:
    """The positions of the columns, in groups: the first with each number, then the second with each, and so on."""
    seen: Counter[int] = Counter()
    groups: defaultdict[int, list[int]] = defaultdict(list)
    for at, column in enumerate(columns):
        groups[seen[column]].append(at)
        seen[column] += 1
    return list(groups.values())


def _flat(steps: Array) -> Array:
    return steps.reshape(-1, *steps.shape[2:])
