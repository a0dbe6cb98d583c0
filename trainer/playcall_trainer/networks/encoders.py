"""Encoders: from one observation member's stack of normalised frames [N, frames, ...], to features [N, size]."""

import math
from typing import Annotated, Literal

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor, nn

from playcall.errors import BadInput
from playcall_trainer.networks.layers import Chain, LayerFactory
from playcall_trainer.settings import Settings

Shape = tuple[int, ...]


class Convolution(Settings):
    channels: PositiveInt
    kernel: PositiveInt = 3
    stride: PositiveInt = 1
    padding: NonNegativeInt = 0
    dilation: PositiveInt = 1
    batch_norm: bool = False

    def output_size(self, side: int) -> int:
        return (side + 2 * self.padding - self.dilation * (self.kernel - 1) - 1) // self.stride + 1


class MlpEncoder(Settings):
    kind: Literal["mlp"] = "mlp"
    units: tuple[PositiveInt, ...] = ()

    def build(self, shape: Shape, layers: LayerFactory) -> tuple[nn.Module, int]:
        mlp, size = layers.mlp(math.prod(shape), self.units)
        return Chain(nn.Flatten(), mlp), size


class ConvolutionalEncoder(Settings):
    kind: Literal["conv2d", "conv1d"] = "conv2d"
    """conv2d takes images with channels first, last or absent. conv1d takes [time] or [time, channels]."""
    layers: tuple[Convolution, ...] = Field(min_length=1)
    units: tuple[PositiveInt, ...] = ()

    def build(self, shape: Shape, layers: LayerFactory) -> tuple[nn.Module, int]:
        arrange = AsImage(shape) if self.kind == "conv2d" else AsSeries(shape)
        convolve, norm = (nn.Conv2d, nn.BatchNorm2d) if self.kind == "conv2d" else (nn.Conv1d, nn.BatchNorm1d)
        channels, *sides = arrange(torch.zeros(1, *shape)).shape[1:]
        modules: list[nn.Module] = [arrange]
        for layer in self.layers:
            sides = [layer.output_size(side) for side in sides]
            if min(sides) < 1:
                raise BadInput(f"the encoder's convolutions leave nothing of an observation of shape {list(shape[1:])}")
            module = convolve(channels, layer.channels, layer.kernel, layer.stride, layer.padding, layer.dilation)
            modules.append(layers.initialise(module))
            if layer.batch_norm:
                modules.append(norm(layer.channels))
            modules.append(layers.activate())
            channels = layer.channels
        mlp, size = layers.mlp(channels * math.prod(sides), self.units)
        return Chain(*modules, _FlattenChannelsLast(), mlp), size


Encoder = Annotated[MlpEncoder | ConvolutionalEncoder, Field(discriminator="kind")]


def is_image(shape: Shape) -> bool:
    """Whether one frame of this shape is worth convolving."""
    return len(shape) >= 3 and _image_side(shape) >= 5


def default_encoder(shape: Shape) -> MlpEncoder | ConvolutionalEncoder:
    """Convolutions that suit the size of an image, and plain flattening for anything else."""
    if not is_image(shape):
        return MlpEncoder()
    side = _image_side(shape)
    if side >= 64:
        plan = [(32, 8, 4), (64, 4, 2), (64, 3, 1)]  # Mnih et al., 2015
    elif side >= 20:
        plan = [(16, 4, 2), (32, 4, 2)]
    else:
        plan = [(16, 3, 1), (32, 3, 1)]
    return ConvolutionalEncoder(layers=tuple(Convolution(channels=c, kernel=k, stride=s) for c, k, s in plan))


def _has_channels_last(shape: Shape) -> bool:
    """The smaller end is the channel axis, unless the last two axes are equal, as a board's are."""
    return len(shape) >= 3 and shape[-1] < shape[-3] and shape[-1] != shape[-2]


def _image_side(shape: Shape) -> int:
    return min(shape[-3:-1] if _has_channels_last(shape) else shape[-2:])


class AsImage(nn.Module):
    """To [N, frames * channels, height, width]."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        if len(shape) < 3:
            raise BadInput(f"a conv2d encoder needs an image, not an observation of shape {list(shape[1:])}")
        self.channels_last = _has_channels_last(shape[1:])

    def forward(self, frames: Tensor) -> Tensor:
        images = (frames.movedim(-1, -3) if self.channels_last else frames).flatten(1, -3)
        # Convolutions train nearly twice as fast in this layout. ONNX has no layouts.
        return images if torch.compiler.is_exporting() else images.contiguous(memory_format=torch.channels_last)


class AsSeries(nn.Module):
    """To [N, frames * channels, time]."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        if len(shape) < 2:
            raise BadInput("a conv1d encoder needs a series, not a single number")

    def forward(self, frames: Tensor) -> Tensor:
        return frames.movedim(2, -1).flatten(1, -2)


class _FlattenChannelsLast(nn.Module):
    """Flattens in the order that the convolutions already keep in memory, which saves a copy."""

    def forward(self, maps: Tensor) -> Tensor:
        return maps.movedim(1, -1).flatten(1)
