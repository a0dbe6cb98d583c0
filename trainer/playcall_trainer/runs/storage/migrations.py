"""Brings a checkpoint of an earlier format up to the current one."""

from typing import Any

from playcall.formats.spec import PolicySpec

_KEYS_OF_VERSION_1 = {
    "view": "observations",
    "cuts": "truncations",
    "whole": "complete",
    "_newest_whole": "_newest_complete",
    "_admitted": "_active",
}
_ACTOR_OF_VERSION_1 = {"finished": "episode_returns", "starts": "_starts", "shape_rewards": "reward_shaper"}


def from_version_1(contents: dict[str, Any]) -> dict[str, Any]:
    """Version 2 renamed attributes, and added the reward statistics that only a resumable checkpoint had held."""
    ranks = [_rank_from_version_1(state) for state in contents["ranks"]]
    return contents | {
        "weights": _renamed(contents["weights"]),
        "reward_statistics": ranks[0]["source"]["reward_shaper"] if ranks else {},
        "ranks": ranks,
    }


def from_version_2(contents: dict[str, Any]) -> dict[str, Any]:
    """Version 3 added whether the run has learnt, and the largest rewards, by which a reward shaper tells outliers."""
    has_learnt = int(PolicySpec.from_json(contents["spec"]).about["steps"]) > 0
    ranks = [state | {"run": state["run"] | {"has_learnt": has_learnt}} for state in contents["ranks"]]
    return contents | {
        "reward_statistics": _with_largest_rewards(contents["reward_statistics"]),
        "ranks": _with_largest_rewards(ranks),
    }


def _with_largest_rewards(state: Any) -> Any:
    if isinstance(state, list):
        return list(map(_with_largest_rewards, state))
    if not isinstance(state, dict):
        return state
    shapers = [key.removesuffix("running_returns") for key in map(str, state) if key.endswith("running_returns")]
    added = {f"{prefix}_extra_state": [0.0] * 5 for prefix in shapers}
    return {key: _with_largest_rewards(value) for key, value in state.items()} | added


def _rank_from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    state = state | {"agent": _renamed(state["agent"])}
    agent = state["agent"]
    agent["addons"] = {name: agent.pop(name) for name in ("self_imitation", "auxiliary") if name in agent}
    source = {_ACTOR_OF_VERSION_1.get(name, name): value for name, value in state.pop("actor").items()}
    state["source"] = source | {"games": state.pop("games")}
    return state


def _renamed(state: Any) -> Any:
    if not isinstance(state, dict):
        return state
    return {_renamed_key(key): _renamed(value) for key, value in state.items()}


def _renamed_key(key: str | int) -> str | int:
    if isinstance(key, int):
        return key
    if key.startswith("senses."):
        return key.replace("senses", "preprocessor", 1)
    return _KEYS_OF_VERSION_1.get(key, key)


MIGRATIONS = (from_version_1, from_version_2)
"""In order, from the first version on."""
