"""Observations that are pictures."""

import base64
import io
import math

import numpy as np
from PIL import Image

from playcall.formats.members import Array
from playcall.formats.spec import Space
from playcall_trainer.networks.encoders import has_channels_last

_LEAST_SIDE, _LARGEST_SIDE = 5, 160


def picture_axes(space: Space) -> tuple[int, int] | None:
    """The axes of its height and width, if the member is a picture."""
    rank = len(space.shape)
    if space.count or rank < 2:
        return None
    axes = (rank - 3, rank - 2) if has_channels_last(space.shape, "auto") else (rank - 2, rank - 1)
    return axes if min(space.shape[axis] for axis in axes) >= _LEAST_SIDE else None


def film_strip(space: Space, frames: Array) -> tuple[str, float]:
    """The frames one below the other, as a PNG's data URL, and a frame's width over its height.

    Three channels are colours, and any other number of them are summed.
    """
    axes = picture_axes(space)
    assert axes
    height, width = (space.shape[axis] for axis in axes)
    frames = np.moveaxis(frames, [axis + 1 for axis in axes], [1, 2]).reshape(len(frames), height, width, -1)
    step = math.ceil(max(height, width) / _LARGEST_SIDE)
    frames = frames[:, ::step, ::step].astype(np.float32)
    if frames.shape[3] != 3:
        # Each channel has its own weight, so that the kinds of thing in a grid of flags can be told apart.
        frames = frames @ np.linspace(1, 0.4, frames.shape[3], dtype=np.float32)
    low, high = frames.min(), frames.max()
    pixels = ((frames - low) / (high - low or 1) * 255).round().astype(np.uint8)
    Image.fromarray(np.concatenate(list(pixels))).save(file := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}", frames.shape[2] / frames.shape[1]
