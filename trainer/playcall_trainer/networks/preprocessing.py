"""Everything before the first weight: frame stacking, the last action and reward, and normalisation.

A *stacked observation* holds the raw values of one step: `observation.NAME` as [..., frames, *shape] with the newest
frame first, and where they are used `mask`, `last_action` and `last_reward`. That is what experience stores. The
network's *inputs* are the same keys as floats, normalised by the current statistics.
"""

import numpy as np
import torch
from torch import Tensor, nn

from playcall.errors import BadInput
from playcall.formats.members import join
from playcall.formats.spec import ACTION_MASK, Space
from playcall_trainer.networks.actions import ActionCodec
from playcall_trainer.networks.encoders import default_encoder
from playcall_trainer.networks.normaliser import Normaliser
from playcall_trainer.networks.settings import NetworkSettings
from playcall_trainer.tensors import Tensors

FLOAT = np.dtype(np.float32)

# A pixel that seldom changes would otherwise be magnified a thousandfold when it does.
_PIXEL_DAMPING = 10.0
_DAMPING = 1e-6
# Without a normaliser, a larger input could overflow the loss and end the run.
_LARGEST_INPUT = 1e6


class MemberPreprocessor(nn.Module):
    """Turns one member's stack of frames [T, B, frames, ...] into floats [T, B, *shape]."""

    values: Tensor
    owners: Tensor

    def __init__(self, space: Space, settings: NetworkSettings) -> None:
        super().__init__()
        self.space = space
        self.key = join("observation", space.name)
        self.state_key = join("frames", space.name)
        self.maximum = settings.combine_frames == "maximum" and not space.discrete
        frames = 1 if self.maximum else settings.frames
        # Binary arrays need no one-hot encoding, and keep their shape for convolutions.
        self.one_hot = space.discrete and (space.low, space.high, bool(space.shape)) != ((0,), (1,), True)
        self.shape = (frames, sum(space.choices)) if self.one_hot else (frames, *space.shape)
        self.encoder = (
            settings.encoders.get(space.name)
            or settings.encoder
            or default_encoder(self.shape[1:], settings.image_layout)
        )
        """The settings of the encoder that reads it."""
        self.normaliser = None
        if self.one_hot:
            lows = space.bounds[0].ravel()
            values = np.concatenate([low + np.arange(count) for low, count in zip(lows, space.choices, strict=True)])
            self.register_buffer("values", torch.tensor(values).long(), persistent=False)
            self.register_buffer("owners", torch.tensor(np.repeat(range(space.size), space.choices)), persistent=False)
        elif settings.normalise and not space.discrete:
            self.normaliser = Normaliser(space.shape, _PIXEL_DAMPING if self._is_bytes else _DAMPING)

    @property
    def _is_bytes(self) -> bool:
        return self.space.dtype == np.uint8 and self.space.high == (255,)

    def forward(self, frames: Tensor) -> Tensor:
        if self.one_hot:
            return (frames.reshape(*frames.shape[:3], -1).long()[..., self.owners] == self.values).float()
        values = self._combined(frames)
        if self.normaliser is not None:
            values = self.normaliser(values, in_place=self._is_bytes)  # Bytes were copied to become floats.
        elif self._is_bytes:
            values = values.div_(255)
        elif not self.space.discrete:
            values = values.clamp(-_LARGEST_INPUT, _LARGEST_INPUT)
        return values

    def update_statistics(self, frames: Tensor) -> None:
        if self.normaliser is not None:
            newest = frames.amax(2, keepdim=True) if self.maximum else frames
            self.normaliser.update(newest[:, :, 0].flatten(0, 1))

    def _combined(self, frames: Tensor) -> Tensor:
        return frames.float().amax(2, keepdim=True) if self.maximum else frames.float()


class Preprocessor(nn.Module):
    def __init__(self, settings: NetworkSettings, observations: tuple[Space, ...], actions: tuple[Space, ...]) -> None:
        super().__init__()
        self.settings = settings
        self.observations = observations
        self.actions = ActionCodec(actions)
        self.members = [MemberPreprocessor(space, settings) for space in observations if space.name != ACTION_MASK]
        self._registered = nn.ModuleList(self.members)
        self.masked = len(self.members) < len(observations)

        names = [member.space.name for member in self.members]
        if not names:
            raise BadInput(f'the game\'s observation has nothing in it but "{ACTION_MASK}"')
        for name in settings.encoders.keys() - set(names):
            raise BadInput(f'"network.encoders" names "{name}", but the observation\'s members are {names}')

    @property
    def state_spaces(self) -> tuple[Space, ...]:
        past = self.settings.frames - 1
        spaces = [Space(m.state_key, m.space.dtype, (past, *m.space.shape)) for m in self.members if past]
        if self.settings.last_action:
            spaces.append(Space("last_action", FLOAT, (self.actions.feature_size,)))
        return tuple(spaces)

    def preprocess(self, observations: Tensors, rewards: Tensor, state: Tensors) -> tuple[Tensors, Tensors]:
        """The stacked observations [1, B] of one step, and the frames to keep for the next."""
        stacked, kept = {}, {}
        for member in self.members:
            frames = observations[member.space.name][:, None]
            if self.settings.frames > 1:
                frames = torch.cat([frames, state[member.state_key]], 1)
                kept[member.state_key] = frames[:, :-1]
            stacked[member.key] = frames[None]
        if self.masked:
            stacked["mask"] = observations[ACTION_MASK].reshape(1, -1, self.actions.choices).float() != 0
        if self.settings.last_action:
            stacked["last_action"] = state["last_action"][None]
        if self.settings.last_reward:
            stacked["last_reward"] = rewards[None, :, None]
        return stacked, kept

    def forward(self, stacked: Tensors) -> Tensors:
        """The network's inputs, from stacked observations."""
        inputs = stacked | {member.key: member(stacked[member.key]) for member in self.members}
        if self.settings.last_reward:
            # Rewards have any scale, and symlog keeps a large one from swamping the other features.
            inputs["last_reward"] = stacked["last_reward"].sign() * (1 + stacked["last_reward"].abs()).log()
        return inputs

    def update_statistics(self, stacked: Tensors) -> None:
        for member in self.members:
            member.update_statistics(stacked[member.key])
