"""Tensors from callers as the arrays that a policy takes, and back."""

from collections.abc import Sequence

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import Space
from playcall.formats.tensors import decode, encode
from playcall.v1.tensor_pb2 import Tensor
from playcall_server.core.checks import failing_rows, label, name_rows


def read_members(role: str, tensors: Sequence[Tensor], spaces: tuple[Space, ...], games: int | None) -> ArrayDict:
    """Arrays of exactly the spaces' types and shapes, in their order. With no `games`, the first one sets how many."""
    named = {tensor.name: tensor for tensor in tensors}
    if len(spaces) == 1 and "" in named:
        named = {spaces[0].name: named[""]}
    members = {}
    for space in spaces:
        if space.name not in named or len(tensors) != len(spaces):
            sent, taken = [tensor.name for tensor in tensors], [space.name for space in spaces]
            raise BadInput(f"the {role} tensors are named {sent}, but the policy takes {taken}")
        members[space.name] = array = _read(role, named[space.name], space, games)
        games = len(array)
    return members


def write_members(members: ArrayDict, plain: bool) -> list[Tensor]:
    return [encode(name, array, plain=plain) for name, array in members.items()]


def _read(role: str, tensor: Tensor, space: Space, games: int | None) -> Array:
    try:
        array = decode(tensor)
    except BadInput as error:
        raise BadInput(f"{role} {error}") from None
    if games is None:
        games = max(1, array.size // space.size)
    shape = (games, *space.shape)
    if array.shape != shape:
        if not (tensor.values and not tensor.shape and array.size == games * space.size):
            raise BadInput(
                f"{label(role, space.name)} has shape {list(array.shape)}, "
                f"but the policy takes {list(shape)}, with one row per game"
            )
        array = array.reshape(shape)
    if array.dtype.kind == "b":
        # Any byte but zero is true, whereas a model would compute with the byte itself.
        array = array.view(np.uint8) != 0
    return array if array.dtype == space.dtype else _convert(role, array, space)


def _convert(role: str, array: Array, space: Space) -> Array:
    # A float that overflows becomes infinite, and is refused along with the rest of those.
    with np.errstate(over="ignore", invalid="ignore"):
        converted = array.astype(space.dtype)
    if space.dtype.kind != "f" and (rows := failing_rows(converted == array)):
        raise BadInput(
            f"{label(role, space.name)} has numbers in {name_rows(rows)} that {space.dtype} cannot hold exactly", rows
        )
    return converted
