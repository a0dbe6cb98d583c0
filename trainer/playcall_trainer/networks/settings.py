"""The `network` section of a recipe, in the order that an observation passes through it."""

from typing import Any, Literal, Self

from pydantic import PositiveInt, field_validator, model_validator

from playcall_trainer.networks.encoders import Encoder
from playcall_trainer.networks.layers import Activation, Initialiser, LayerFactory
from playcall_trainer.networks.memories import MemorySettings
from playcall_trainer.settings import Settings


class NetworkSettings(Settings):
    frames: PositiveInt = 1
    """How many of the latest observations the encoder sees."""
    combine_frames: Literal["stack", "maximum"] = "stack"
    normalise: bool = True
    """Uses each element's running mean and standard deviation. If false, bytes are only scaled to [0, 1]."""
    encoder: Encoder | None = None
    """The default is convolutions for an image and nothing for anything else."""
    encoders: dict[str, Encoder] = {}
    """For single members of a dictionary observation, in place of `encoder`."""
    units: tuple[PositiveInt, ...] = (64, 64)
    """Layers over the joined outputs of the encoders."""
    last_action: bool = False
    last_reward: bool = False
    memory: tuple[tuple[MemorySettings, ...], ...] = ()
    """One memory, or a list of layers. A layer that is itself a list holds memories side by side."""
    head_units: tuple[PositiveInt, ...] = ()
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
