"""Refuses an environment that normalises with running statistics.

Each copy of such an environment learns its own statistics, and a new copy starts with none. A served policy would then
see different numbers from those that it was scored on, and scores would be in units that keep changing.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from playcall.errors import BadInput

# An environment may hold a list of millions of numbers. The first few items are enough to show what a list holds.
_ITEMS_READ = 64


def refuse_running_statistics(env: Any, game_id: str) -> None:
    """Looks through the wrappers of a Gymnasium or PettingZoo game, and through any games that it holds."""
    waiting, seen = [env], {id(env)}
    while waiting:
        layer = waiting.pop()
        for attribute, value in _held_by(layer):
            # Gymnasium, Stable-Baselines3 and the wrappers that are modelled on them each have a class of this name.
            if type(value).__name__ == "RunningMeanStd" and getattr(layer, "update_running_mean", True):
                key = (
                    "agent.rewards.normalise"
                    if attribute.lstrip("_").startswith(("ret", "rew"))
                    else "network.normalise"
                )
                raise BadInput(
                    f'in game "{game_id}", {type(layer).__name__} learns statistics that no checkpoint or policy file '
                    f'holds; drop it and set "{key}", which keeps them, '
                    "or give it fixed statistics and set its `update_running_mean` to False"
                )
            if _is_a_game(value) and id(value) not in seen:
                seen.add(id(value))
                waiting.append(value)


def _held_by(layer: Any) -> Iterator[tuple[str, Any]]:
    for attribute, value in getattr(layer, "__dict__", {}).items():
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]
        yield from ((attribute, item) for item in islice(items, _ITEMS_READ))


def _is_a_game(value: Any) -> bool:
    return hasattr(type(value), "reset") and hasattr(type(value), "step")
