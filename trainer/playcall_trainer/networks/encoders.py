"""Encoders: from one observation member's stack of normalised frames [N, frames, ...], to features [N, size]."""

import math
from typing import Annotated, Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from playcall.errors import BadInput
from playcall.games.adapters.user_code import construct
from playcall_trainer.custom import AS_ITS_OWN_CLASS, CustomSettings, or_custom
from playcall_trainer.networks.entities import AttentionEncoder
from playcall_trainer.networks.layers import Chain, LayerFactory
from playcall_trainer.settings import Settings, Size, Units

Shape = tuple[int, ...]
ImageLayout = Literal["auto", "channels_first", "channels_last"] | None


class Convolution(Settings):
    channels: Size
    kernel: Size = 3
    stride: Size = 1
    padding: int = Field(default=0, ge=0, le=2**20)
    dilation: Size = 1
    batch_norm: bool = False

    def output_size(self, side: int) -> int:
        return (side + 2 * self.padding - self.dilation * (self.kernel - 1) - 1) // self.stride + 1


class MlpEncoder(Settings):
    kind: Literal["mlp"] = "mlp"
    units: Units = ()

    def build(self, shape: Shape, layers: LayerFactory, layout: ImageLayout = None) -> tuple[nn.Module, int]:
        mlp, size = layers.mlp(math.prod(shape), self.units)
        return Chain(nn.Flatten(), mlp), size


class ConvolutionalEncoder(Settings):
    kind: Literal["conv2d", "conv1d"] = "conv2d"
    """conv2d takes images with channels first, last or absent. conv1d takes [time] or [time, channels]."""
    layers: tuple[Convolution, ...] = Field(min_length=1, max_length=256)
    units: Units = ()

    def build(self, shape: Shape, layers: LayerFactory, layout: ImageLayout = None) -> tuple[nn.Module, int]:
        arrange = AsImage(shape, layout) if self.kind == "conv2d" else AsSeries(shape)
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
            modules.append(layers.activate(in_place=True))
            channels = layer.channels
        mlp, size = layers.mlp(channels * math.prod(sides), self.units)
        return Chain(*modules, _FlattenChannelsLast(), mlp), size


class CustomEncoder(CustomSettings):
    """`Class(shape, **options)` is a module from [B, *shape] to [B, features]."""

    def build(self, shape: Shape, layers: LayerFactory, layout: ImageLayout = None) -> tuple[nn.Module, int]:
        # Only a stack of several frames has an axis for them.
        own_shape = shape[1:] if shape[0] == 1 and len(shape) > 1 else shape
        module = construct(self.kind, self._key, nn.Module, {"shape": own_shape}, self.options).eval()
        self.require_signature(module.forward, "forward", "observations")
        with torch.no_grad():
            found = module(torch.zeros(2, *own_shape))
        if not (isinstance(found, Tensor) and found.ndim == 2 and len(found) == 2 and found.dtype == torch.float32):
            gave = f"{found.dtype} {list(found.shape)}" if isinstance(found, Tensor) else f"a {type(found).__name__}"
            raise BadInput(
                f'"{self._key}": {self.kind} must give float32 [batch, features], but for {[2, *own_shape]} gave {gave}'
            )
        return _Reshaped(own_shape, module), found.shape[1]


class _Reshaped(nn.Module):
    def __init__(self, shape: Shape, module: nn.Module) -> None:
        super().__init__()
        self.shape, self.module = shape, module

    def forward(self, frames: Tensor) -> Tensor:
        features: Tensor = self.module(frames.reshape(-1, *self.shape))
        return features


Encoder = Annotated[
    MlpEncoder | ConvolutionalEncoder | AttentionEncoder,
    Field(discriminator="kind"),
    or_custom(CustomEncoder.in_network),
    AS_ITS_OWN_CLASS,
]


def is_image(shape: Shape, layout: ImageLayout) -> bool:
    """Whether one frame of this shape is worth convolving."""
    return len(shape) >= 3 and _image_side(shape, layout) >= 5


def is_large_image(shape: Shape, layout: ImageLayout) -> bool:
    """Whether it is a screen, which strided convolutions shrink, rather than a board or a grid."""
    return is_image(shape, layout) and _image_side(shape, layout) >= 20


def default_encoder(shape: Shape, layout: ImageLayout = None) -> MlpEncoder | ConvolutionalEncoder:
    """Convolutions that suit the size of an image, and plain flattening for anything else."""
    if not is_image(shape, layout):
        return MlpEncoder()
    if _image_side(shape, layout) >= 64:
        plan = [(32, 8, 4), (64, 4, 2), (64, 3, 1)]  # Mnih et al., 2015
    elif is_large_image(shape, layout):
        plan = [(16, 4, 2), (32, 4, 2)]
    else:
        plan = [(16, 3, 1), (32, 3, 1)]
    return ConvolutionalEncoder(layers=tuple(Convolution(channels=c, kernel=k, stride=s) for c, k, s in plan))


def has_channels_last(shape: Shape, layout: ImageLayout) -> bool:
    """Two equal axes are the sides, and otherwise the smaller end is the channels. None heeds only the last two."""
    if len(shape) < 3 or layout in ("channels_first", "channels_last"):
        return len(shape) >= 3 and layout == "channels_last"
    first, middle, last = shape[-3:]
    return last != middle and (last < first or (layout == "auto" and first == middle))


def _image_side(shape: Shape, layout: ImageLayout) -> int:
    return min(shape[-3:-1] if has_channels_last(shape, layout) else shape[-2:])


class AsImage(nn.Module):
    """To [N, frames * channels, height, width]."""

    def __init__(self, shape: Shape, layout: ImageLayout) -> None:
        super().__init__()
        if len(shape) < 3:
            raise BadInput(f"a conv2d encoder needs an image, not an observation of shape {list(shape[1:])}")
        self.channels_last = has_channels_last(shape[1:], layout)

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
