"""The `network` section of a recipe, in the order that an observation passes through it."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from playcall_trainer.networks.encoders import Encoder, ImageLayout
from playcall_trainer.networks.layers import Activation, Initialiser, LayerFactory
from playcall_trainer.networks.memories import MemorySettings
from playcall_trainer.settings import Settings, Size, Units


class NetworkSettings(Settings):
    frames: Size = 1
    """How many of the latest observations the encoder sees."""
    combine_frames: Literal["stack", "maximum"] = "stack"
    normalise: bool = True
    """Uses each element's running mean and standard deviation. If false, bytes are only scaled to [0, 1]."""
    image_layout: ImageLayout = None
    """Which end of an image is its channels. None is the rule of version 1 recipes."""
    encoder: Encoder | None = None
    """The default is convolutions for an image, attention for a list, and nothing for anything else."""
    encoders: dict[str, Encoder] = {}
    """For single members of a dictionary observation, in place of `encoder`."""
    units: Units = (64, 64)
    """Layers over the joined outputs of the encoders."""
    last_action: bool = False
    last_reward: bool = False
    memory: tuple[Annotated[tuple[MemorySettings, ...], Field(max_length=16)], ...] = Field(default=(), max_length=16)
    """One memory, or a list of layers. A layer that is itself a list holds memories side by side."""
    head_units: Units = ()
    """Layers after the memory."""
    activation: Activation = "tanh"
    initialiser: Initialiser = "orthogonal"
    noisy: bool = False
    """Explore through learnt noise in the linear layers, drawn anew each round. The export has none."""

    @field_validator("memory", mode="before")
    @classmethod
    def _as_layers(cls, given: Any) -> Any:
        def listed(value: Any) -> Any:
            return value if isinstance(value, list | tuple) else [value]

        layers = [] if given is None else [listed(layer) for layer in listed(given)]
        return [[{"kind": each} if isinstance(each, str) else each for each in layer] for layer in layers if layer]

    @model_validator(mode="after")
    def _maximum_needs_frames(self) -> Self:
        if self.combine_frames == "maximum" and self.frames == 1:
            raise ValueError('the maximum of one frame is that frame; raise "frames"')
        return self

    @property
    def layers(self) -> LayerFactory:
        return LayerFactory(self.activation, self.initialiser, self.noisy)
