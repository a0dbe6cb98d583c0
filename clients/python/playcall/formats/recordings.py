"""Recorded episodes, back to back in one .npz file: the server's own, or a user's arrays under their usual names."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.npz import read_npz
from playcall.formats.spec import ACTION_MASK, PolicySpec, Space

FORMAT_VERSION = 2

# The first of each is the name that Playcall writes.
_OBSERVATIONS = ("observations", "observation", "obs")
_ACTIONS = ("actions", "action", "acts")
_REWARDS = ("rewards", "reward", "rews")
_ENDS = ("terminated", "terminals", "terminations", "dones", "done")
_TRUNCATED = ("truncated", "truncations", "timeouts")
_NEXT_OBSERVATIONS = ("next_observations", "next_observation", "next_obs")
_MASKS = ("action_masks", ACTION_MASK)
# The fields with one entry for each episode, and the kinds of numpy type that each may have.
_EPISODE_FIELDS = {
    "keys": "U",
    "start_times": "f",
    "seeds": "u",
    "first_step_numbers": "u",
    "sampled": "b",
    "digests": "U",
}


@dataclass(frozen=True)
class Recording:
    """One row per step. The last row ends an episode."""

    observations: ArrayDict
    actions: ArrayDict
    rewards: Array | None
    """What each action earned."""
    terminated: Array
    truncated: Array
    """Cut short, by a time limit or by the end of the file. Never set together with `terminated`."""
    final_observations: ArrayDict
    """One row for each truncated step, or empty if they are not known."""
    spec: PolicySpec | None = None
    """Of the policy that played."""
    versions: Array | None = None
    demonstrated: Array | None = None
    """True where a person or a script chose the action."""

    keys: Array | None = None
    """The agent's key, as text. This field and those below have one entry for each episode."""
    start_times: Array | None = None
    """The Unix time of the episode's first step."""
    seeds: Array | None = None
    first_step_numbers: Array | None = None
    """With the seed, this gives the noise of each step."""
    sampled: Array | None = None
    """Whether the policy sampled its actions."""
    digests: Array | None = None
    """The SHA-256 digest of the policy file that played, in hexadecimal."""

    def save(self, file: BinaryIO) -> None:
        arrays = {
            "format_version": np.array(FORMAT_VERSION),
            "terminated": self.terminated,
            "truncated": self.truncated,
        }
        for prefix in ("observations", "actions", "final_observations"):
            arrays |= {join(prefix, name): array for name, array in getattr(self, prefix).items()}
        optional = {name: getattr(self, name) for name in ("rewards", "versions", "demonstrated", *_EPISODE_FIELDS)}
        optional["spec"] = self.spec and self.spec.to_json()
        arrays |= {name: np.asarray(value) for name, value in optional.items() if value is not None}
        np.savez(file, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls._from_arrays(read_npz(path))
        except BadInput as error:
            raise BadInput(f"{path}: {error}") from None

    def episodes(self) -> Iterator[Self]:
        start = cuts = 0
        known = {name: column for name in _EPISODE_FIELDS if (column := getattr(self, name)) is not None}
        for index, end in enumerate((np.flatnonzero(self.terminated | self.truncated) + 1).tolist()):
            steps, finals = slice(start, end), slice(cuts, cuts + self.truncated[end - 1])
            yield replace(
                self,
                observations=_rows(self.observations, steps),
                actions=_rows(self.actions, steps),
                rewards=None if self.rewards is None else self.rewards[steps],
                terminated=self.terminated[steps],
                truncated=self.truncated[steps],
                final_observations=_rows(self.final_observations, finals) if self.truncated[end - 1] else {},
                versions=None if self.versions is None else self.versions[steps],
                demonstrated=None if self.demonstrated is None else self.demonstrated[steps],
                **{name: column[index : index + 1] for name, column in known.items()},
            )
            start, cuts = end, finals.stop

    def fitted(self, observations: tuple[Space, ...], actions: tuple[Space, ...]) -> Self:
        """With the names, shapes and types of those spaces. Critic-only members that were not recorded are zeros."""
        own = self.spec.for_serving().critic_only if self.spec else ()
        unwanted = {space.name for space in own} - {space.name for space in observations}

        def fit(kind: str, members: ArrayDict) -> ArrayDict:
            count = len(next(iter(members.values())))
            absent = [space for space in observations if space.critic_only and space.name not in members]
            kept = {name: array for name, array in members.items() if name not in unwanted}
            return _fit(kind, kept | {space.name: space.zeros(count) for space in absent}, observations)

        finals = self.final_observations
        return replace(
            self,
            observations=fit("observations", self.observations),
            actions=_fit("actions", self.actions, actions),
            final_observations=fit("final observations", finals) if finals else {},
        )

    @classmethod
    def _from_arrays(cls, arrays: ArrayDict) -> Self:
        version = _members(arrays, ("format_version",)).get("", np.array(FORMAT_VERSION))
        if version.size != 1 or version.item() not in range(1, FORMAT_VERSION + 1):
            raise BadInput(f"it has format version {version}, but this Playcall reads 1 and 2")
        observations, actions = _members(arrays, _OBSERVATIONS), _members(arrays, _ACTIONS)
        if not (observations and actions):
            raise BadInput(f'it needs arrays named "observations" and "actions", but has {list(arrays)}')
        if (mask := _members(arrays, _MASKS).get("")) is not None:
            observations[ACTION_MASK] = mask
        following = _members(arrays, _NEXT_OBSERVATIONS)
        count = len(np.atleast_1d(next(iter(actions.values()))))
        for kind, members in (("observations", observations), ("actions", actions), ("next_observations", following)):
            for name, array in members.items():
                if array.shape[:1] != (count,) or not count:
                    raise BadInput(f'"{join(kind, name)}" has shape {list(array.shape)}, but there are {count} actions')

        terminated, truncated = _episode_ends(arrays, count)
        finals = _members(arrays, ("final_observations",))
        if not finals and following.keys() == observations.keys():
            finals = _rows(following, truncated)
        if any(array.shape[:1] != (truncated.sum(),) for array in finals.values()):
            raise BadInput(f'"final_observations" needs one row for each of the {truncated.sum()} truncated episodes')
        spec = PolicySpec.from_json(str(arrays["spec"])) if "spec" in arrays else None
        rewards, versions = _column(arrays, _REWARDS, count), _column(arrays, ("versions",), count)
        shown = _column(arrays, ("demonstrated",), count)
        demonstrated = None if shown is None else shown != 0
        # A user's own file may have arrays of these names that mean something else.
        known = _episode_fields(arrays, int((terminated | truncated).sum())) if "format_version" in arrays else {}
        return cls(observations, actions, rewards, terminated, truncated, finals, spec, versions, demonstrated, **known)


def _episode_fields(arrays: ArrayDict, episodes: int) -> ArrayDict:
    found = {name: arrays[name] for name in _EPISODE_FIELDS if name in arrays}
    for name, array in found.items():
        if array.shape != (episodes,):
            raise BadInput(f'"{name}" has shape {list(array.shape)}, but there are {episodes} episodes')
        if array.dtype.kind != _EPISODE_FIELDS[name] or (array.dtype.kind == "f" and not np.isfinite(array).all()):
            raise BadInput(f'"{name}" is damaged: it cannot hold these values of type {array.dtype}')
    return found


def _members(arrays: ArrayDict, prefixes: tuple[str, ...]) -> ArrayDict:
    parts = {key: key.replace("/", ".").partition(".") for key in arrays}
    prefix = next((prefix for prefix in prefixes if any(head.lower() == prefix for head, _, _ in parts.values())), None)
    members = {name: arrays[key] for key, (head, _, name) in parts.items() if head.lower() == prefix}
    for name, array in members.items():
        if array.dtype.kind not in "buif" or (array.dtype.kind == "f" and not np.isfinite(array).all()):
            raise BadInput(f'"{join(prefix or "", name)}" holds something other than finite numbers')
    return members


def _column(arrays: ArrayDict, names: tuple[str, ...], count: int) -> Array | None:
    column = _members(arrays, names).get("")
    if column is not None and column.size != count:
        raise BadInput(f'"{names[0]}" has {column.size} entries, but there are {count} actions')
    return None if column is None else column.reshape(count)


def _episode_ends(arrays: ArrayDict, count: int) -> tuple[Array, Array]:
    """Terminal steps and truncated ones. A "done" that is also a time limit is only that."""
    ends, limits, starts = (_column(arrays, names, count) for names in (_ENDS, _TRUNCATED, ("episode_starts",)))
    if ends is None and limits is None and starts is None:
        raise BadInput('it needs "dones", "terminated" or "episode_starts" to tell its episodes apart')
    truncated = np.zeros(count, bool) if limits is None else limits != 0
    terminated = np.zeros(count, bool) if ends is None else ends != 0
    if {"terminated", "terminations"}.isdisjoint(key.lower() for key in arrays):
        terminated &= ~truncated
    if starts is not None:
        # Where nothing else says how an episode ended, it is taken to have been terminal.
        unmarked = terminated if ends is None else truncated
        unmarked[:-1] |= (starts[1:] != 0) & ~truncated[:-1]
    truncated[-1] = True
    return terminated, truncated & ~terminated


def _rows(members: ArrayDict, rows: slice | Array) -> ArrayDict:
    return {name: array[rows] for name, array in members.items()}


def _fit(kind: str, members: ArrayDict, spaces: tuple[Space, ...]) -> ArrayDict:
    names = [space.name for space in spaces]
    missing, spare = set(names) - members.keys(), members.keys() - set(names)
    if len(missing) == len(spare) == 1 and "" in missing | spare and ACTION_MASK not in missing | spare:
        members = members | {missing.pop(): members[spare.pop()]}
    if missing or spare:
        raise BadInput(f"the recorded {kind} have the members {list(members)}, but the policy's have {names}")
    fitted = {}
    for space in spaces:
        array, where = members[space.name], f'the recorded {kind} "{space.name}"'.removesuffix(' ""')
        if [size for size in array.shape[1:] if size != 1] != [size for size in space.shape if size != 1]:
            raise BadInput(f"{where} have shape {list(array.shape[1:])} per step, not {list(space.shape)}")
        array = array.reshape(len(array), *space.shape)
        with np.errstate(all="ignore"):
            fitted[space.name] = converted = array.astype(space.dtype, copy=False)
        if not np.all(np.isfinite(converted) if space.dtype.kind == "f" else converted == array):
            raise BadInput(f"{where} have values that {space.dtype} cannot hold")
        if space.discrete and not np.all((space.bounds[0] <= array) & (array <= space.bounds[1])):
            raise BadInput(f"{where} have choices outside {min(space.low):g} to {max(space.high):g}")
    return fitted
