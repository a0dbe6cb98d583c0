"""Bounds what a recipe can make the trainer allocate. docs/operations.md lists every limit."""

from collections.abc import Iterator
from typing import Any

import psutil
import torch
import yaml
from pydantic import BaseModel

from playcall.errors import BadInput
from playcall.formats.spec import bytes_of
from playcall_trainer import ranks
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.recipe.schema import Recipe

MAX_BYTES = 2**20
MAX_DEPTH = 32
_MAX_VALUES = 200_000
_MAX_BITS = 128


def check_size(document: Any, source: str) -> None:
    """Of Python values or of YAML nodes. An alias counts as all that it stands for, so a cycle is too deep."""
    waiting, seen = [(document, 0)], 0
    while waiting:
        value, depth = waiting.pop()
        children = _children(value)
        seen += len(children)
        if depth > MAX_DEPTH:
            raise too_deep(source)
        if seen > _MAX_VALUES:
            raise BadInput(f"{source} holds more than the limit of {_MAX_VALUES:,} values, with its aliases expanded")
        if isinstance(value, int) and value.bit_length() > _MAX_BITS:
            raise BadInput(f"{source} holds a whole number over the limit of {_MAX_BITS} bits")
        if isinstance(value, str | yaml.ScalarNode):
            seen += len(value if isinstance(value, str) else value.value) // 100
        waiting += [(child, depth + 1) for child in children]


def too_deep(source: str) -> BadInput:
    return BadInput(f"{source} is nested deeper than the limit of {MAX_DEPTH} levels")


def _children(value: Any) -> list[Any]:
    match value:
        case dict():
            return [*value, *value.values()]
        case yaml.MappingNode():
            return [node for pair in value.value for node in pair]
        case yaml.SequenceNode():
            return list(value.value)
    return list(value) if isinstance(value, list | tuple | set) else []


def check_memory(recipe: Recipe, policy: TorchPolicy) -> None:
    """Refuses a replay buffer, a rollout or a batch that could not fit on the device even alone."""
    on_gpu = policy.device.type == "cuda"
    available = (
        torch.cuda.get_device_properties(policy.device).total_memory if on_gpu else psutil.virtual_memory().total
    )
    for key, size in _sizes(recipe, policy):
        if size > available:
            raise BadInput(
                f'"{key}" needs {size / 2**30:,.1f} GiB or more with these games and this network, and the limit is '
                f"the {available / 2**30:,.1f} GiB that this {'GPU' if on_gpu else 'machine'} has"
            )


def _sizes(recipe: Recipe, policy: TorchPolicy) -> Iterator[tuple[str, int]]:
    """Lower bounds, in bytes."""
    observations, frames = policy.preprocessor.observations, recipe.network.frames
    frame = bytes_of(observations)
    inputs = 4 * frames * sum(space.size for space in observations)
    state = 4 * sum(space.size for space in policy.state_spaces if space.name in policy.network.state_shapes)
    games = (recipe.episodes or recipe.game or recipe.remote).copies // ranks.count()
    n_step = getattr(recipe.agent, "n_step", None) or 1
    if recipe.imitate:
        yield "imitate.batch", recipe.imitate.batch * inputs
    for key, part in _parts("agent", recipe.agent):
        sizes = {name: value for name, value in part if isinstance(value, int)}
        rows = sizes.get("sequence_length", 1) + sizes.get("burn_in", 0) if policy.recurrent else 1
        yield f"{key}.capacity", sizes.get("capacity", 0) * (frame + state)
        yield f"{key}.rollout", sizes.get("rollout", 0) * games * (frames * frame + state)
        yield f"{key}.batch", sizes.get("batch", 0) * (rows * inputs + 8 * n_step)


def _parts(key: str, settings: BaseModel) -> Iterator[tuple[str, BaseModel]]:
    yield key, settings
    for name, value in settings:
        if isinstance(value, BaseModel):
            yield from _parts(f"{key}.{name}", value)
