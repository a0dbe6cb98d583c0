"""Reads a game's spaces and observations. Anything that breaks the protocol raises ValueError with the cause."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from playcall.formats.members import Array
from playcall.games.adapters.godot.launching import has_display

_CHANNELS = (1, 2, 3, 4)


@dataclass(frozen=True)
class Role:
    """The agents that share a policy have one of these."""

    policy: str
    observations: spaces.Dict
    actions: spaces.Dict


def read_roles(info: Mapping[str, Any]) -> tuple[Role, ...]:
    """Each agent's role, from `env_info`. Agents that share a name but not their spaces get numbered names."""
    count = info.get("n_agents")
    if not (isinstance(count, int) and 0 < count <= 2**20):
        raise ValueError(f'gave {count!r} as "n_agents"')
    # An older add-on sends one space for all the agents, and no names.
    given = {"agent_policy_names": ["shared_policy"] * count} | {
        key: [value] * count if isinstance(value, dict) else value for key, value in info.items()
    }
    columns = [for_each_agent(given, key, count) for key in ("agent_policy_names", "observation_space", "action_space")]
    known: dict[str, Role] = {}
    roles = []
    for name, seen, chosen in zip(*columns, strict=True):
        if (key := repr((name, seen, chosen))) not in known:
            policy = _unused(re.sub(r"[^\w-]+", "-", str(name)).strip("-") or "shared_policy", known)
            known[key] = Role(policy, _space(seen, "observation"), _space(chosen, "action"))
        roles.append(known[key])
    return tuple(roles)


def agent_names(roles: tuple[Role, ...]) -> list[str]:
    """Such as "player 0". A policy's name has no space, so the pattern "player *" matches its agents alone."""
    counts, names = Counter[str](), []
    for role in roles:
        names.append(f"{role.policy} {counts[role.policy]}")
        counts[role.policy] += 1
    return names


def idle_action(role: Role) -> dict[str, Any]:
    """The first choice, and no amount."""
    return {key: np.zeros(space.shape or (), space.dtype).tolist() for key, space in role.actions.items()}


def is_picture(key: str, space: spaces.Space[Any]) -> bool:
    return "2d" in key and isinstance(space, spaces.Box)


def for_each_agent(message: Mapping[str, Any], key: str, count: int) -> list[Any]:
    if not (isinstance(values := message.get(key), list) and len(values) == count):
        raise ValueError(f'did not give "{key}" for each of its {count} agents')
    return values


def read_numbers(values: list[Any], shape: tuple[int, ...], what: str, dtype: type = np.float32) -> Array:
    """One row for each agent."""
    try:
        with np.errstate(over="ignore"):
            rows: Array = np.array(values, dtype).reshape(len(values), *shape)
    except (TypeError, ValueError, OverflowError):
        sizes = {np.asarray(value, object).size for value in values} - {math.prod(shape)}
        found = f"{min(sizes)} values" if sizes else "something other than numbers"
        raise ValueError(f"gave {found} as {what}, whose size is {list(shape) or 1}") from None
    if not np.isfinite(rows).all():
        raise ValueError(f"gave a value that is not a finite number in {what}")
    return rows


def read_observations(observations: list[Any], space: spaces.Dict) -> dict[str, Array]:
    """Stacks those of the agents of one role."""
    arrays = {}
    for key, member in space.items():
        what, shape = f'the observation "{key}"', member.shape or ()
        if not all(isinstance(each, dict) and key in each for each in observations):
            raise ValueError(f"did not give {what}{_why_no_picture() if is_picture(key, member) else ''}")
        values = [each[key] for each in observations]
        if is_picture(key, member):
            arrays[key] = _pictures(values, shape, what)
        else:
            arrays[key] = read_numbers(values, shape, what, np.float32 if shape else np.int64)
    return arrays


def _pictures(values: list[Any], shape: tuple[int, ...], what: str) -> Array:
    try:
        rows = np.stack([np.frombuffer(bytes.fromhex(value), np.uint8) for value in values])
        if not (len(shape) == 3 and shape[0] in _CHANNELS and shape[2] not in _CHANNELS):
            return rows.reshape(len(rows), *shape)
        # The add-on's camera states its channels first, but sends Godot's image, in which they come last. The
        # Compatibility renderer adds an alpha channel, whatever was stated.
        has_alpha = shape[0] == 3 and rows.shape[1] == 4 * shape[1] * shape[2]
        pixels = rows.reshape(len(rows), *shape[1:], shape[0] + has_alpha)
        return np.ascontiguousarray(pixels[..., : shape[0]].transpose(0, 3, 1, 2))
    except (TypeError, ValueError):
        raise ValueError(f"did not give {what} as {math.prod(shape)} bytes in hexadecimal{_why_no_picture()}") from None


def _why_no_picture() -> str:
    return "" if has_display() else "; a camera draws nothing without a display, so run this command under xvfb-run"


def _space(members: Any, kind: str) -> spaces.Dict:
    if not (isinstance(members, dict) and members):
        raise ValueError(f"gave {members!r:.80} as an agent's {kind} space")
    return spaces.Dict([(key, _member(key, stated, kind)) for key, stated in members.items()])


def _member(key: str, stated: Any, kind: str) -> spaces.Space[Any]:
    given = stated if isinstance(stated, dict) else {}
    sizes: list[Any] = given["size"] if isinstance(given.get("size"), list) else [given.get("size")]
    if sizes and all(isinstance(size, int | float) and size >= 1 and size % 1 == 0 for size in sizes):
        shape = tuple(map(int, sizes))
        match kind, given.get("space" if kind == "observation" else "action_type"):
            case _, "discrete" if len(shape) == 1:
                return spaces.Discrete(shape[0])
            case "action", "continuous":
                return spaces.Box(-1, 1, shape)
            case "observation", "box":
                return spaces.Box(0, 255, shape, np.uint8) if "2d" in key else spaces.Box(-np.inf, np.inf, shape)
    raise ValueError(f'has the {kind} "{key}" in a space that Playcall does not know: {stated!r:.80}')


def _unused(name: str, known: Mapping[str, Role]) -> str:
    taken = {role.policy for role in known.values()}
    return next(each for each in (name, *(f"{name}-{n}" for n in range(2, len(taken) + 2))) if each not in taken)
