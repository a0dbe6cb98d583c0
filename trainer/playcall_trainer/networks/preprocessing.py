"""Everything before the first weight: frame stacking, the last action and reward, and normalisation.

A *stacked observation* holds the raw values of one step: `observation.NAME` as [..., frames, *shape] with the newest
frame first, and where they are used `mask`, `last_action` and `last_reward`. That is what experience stores. The
network's *inputs* are the same keys as floats, normalised by the current statistics. A list's count stays as it is.

Critic-only members may be left out of any call, and then only the actor can run.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from playcall.errors import BadInput
from playcall.formats.members import join
from playcall.formats.spec import ACTION_MASK, Space, without_counts
from playcall_trainer.networks.actions import ActionCodec
from playcall_trainer.networks.encoders import Encoder, default_encoder
from playcall_trainer.networks.entities import AttentionEncoder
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
        self.maximum = settings.combine_frames == "maximum" and not space.discrete
        frames = 1 if self.maximum else settings.frames
        # Binary arrays need no one-hot encoding, and keep their shape for convolutions.
        self.one_hot = space.discrete and (space.low, space.high, bool(space.shape)) != ((0,), (1,), True)
        self.shape = (frames, sum(space.choices)) if self.one_hot else (frames, *space.shape)
        self.encoder = self._choose_encoder(settings)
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

    def update_statistics(self, stacked: Tensors) -> None:
        if self.normaliser is not None:
            frames = stacked[self.key]
            newest = frames.amax(2, keepdim=True) if self.maximum else frames
            self.normaliser.update(newest[:, :, 0].flatten(0, 1))

    def _combined(self, frames: Tensor) -> Tensor:
        return frames.float().amax(2, keepdim=True) if self.maximum else frames.float()

    def _choose_encoder(self, settings: NetworkSettings) -> Encoder:
        own = settings.encoders.get(self.space.name)
        if isinstance(own, AttentionEncoder):
            raise BadInput(f'"network.encoders" gives attention to "{self.space.name}", which is not a list')
        general = None if isinstance(settings.encoder, AttentionEncoder) else settings.encoder
        return own or general or default_encoder(self.shape[1:], settings.image_layout)


class ListPreprocessor(MemberPreprocessor):
    """Turns a list's frames into floats [T, B, frames, rows, features]. All the rows share one normaliser."""

    encoder: AttentionEncoder

    def __init__(self, space: Space, settings: NetworkSettings) -> None:
        rows, *row_shape = space.shape
        size = space.size // rows
        self.row = replace(space, shape=tuple(row_shape), low=space.low[:size], high=space.high[:size], count="")
        # A row is not the same entity from one frame to the next, so a maximum over frames would mean nothing.
        super().__init__(self.row, settings.model_copy(update={"combine_frames": "stack"}))
        self.space, self.count_key = space, join("observation", space.count)
        self.shape = (settings.frames, rows, sum(self.row.choices) if self.one_hot else size)

    def forward(self, frames: Tensor) -> Tensor:
        values = super().forward(frames.flatten(2, 3))
        return values.reshape(*frames.shape[:2], *self.shape)

    def update_statistics(self, stacked: Tensors) -> None:
        if self.normaliser is not None:
            rows, counts = stacked[self.key][:, :, 0], stacked[self.count_key][:, :, :1]
            present = torch.arange(rows.shape[2], device=rows.device) < counts
            self.normaliser.update_where(rows.flatten(0, 2), present.flatten())

    def _choose_encoder(self, settings: NetworkSettings) -> AttentionEncoder:
        own = settings.encoders.get(self.space.name)
        if isinstance(own, AttentionEncoder):
            return own
        if own:
            raise BadInput(
                f'"network.encoders" gives {own.kind} to the list "{self.space.name}", which takes only attention'
            )
        return settings.encoder if isinstance(settings.encoder, AttentionEncoder) else AttentionEncoder()


class Preprocessor(nn.Module):
    def __init__(self, settings: NetworkSettings, observations: tuple[Space, ...], actions: tuple[Space, ...]) -> None:
        super().__init__()
        self.settings = settings
        self.observations = observations
        self.actions = ActionCodec(actions)
        seen = tuple(space for space in observations if space.name != ACTION_MASK)
        self.masked = len(seen) < len(observations)
        self._framed = [(space, join("observation", space.name), join("frames", space.name)) for space in seen]
        self.all_members = [
            (ListPreprocessor if space.count else MemberPreprocessor)(space, settings) for space in without_counts(seen)
        ]
        self.members = [member for member in self.all_members if not member.space.critic_only]
        """Those that the actor reads."""
        self.critic_only = tuple(space for space in observations if space.critic_only)
        self._registered = nn.ModuleList(self.all_members)

        if not self.members:
            raise BadInput(f'the game\'s observation has nothing in it but "{ACTION_MASK}"')
        names = [member.space.name for member in self.all_members]
        for name in settings.encoders.keys() - set(names):
            raise BadInput(f'"network.encoders" names "{name}", but the observation\'s members are {names}')
        if isinstance(settings.encoder, AttentionEncoder) and not any(space.count for space in seen):
            raise BadInput('"network.encoder" is attention, but the observation holds no list')

    @property
    def state_spaces(self) -> tuple[Space, ...]:
        past = self.settings.frames - 1
        spaces = [Space(state_key, s.dtype, (past, *s.shape)) for s, _, state_key in self._framed if past]
        if self.settings.last_action:
            spaces.append(Space("last_action", FLOAT, (self.actions.feature_size,)))
        return tuple(spaces)

    def preprocess(self, observations: Tensors, rewards: Tensor, state: Tensors) -> tuple[Tensors, Tensors]:
        """The stacked observations [1, B] of one step, and the frames to keep for the next."""
        stacked, kept = {}, {}
        for space, key, state_key in self._framed:
            if space.critic_only and space.name not in observations:
                continue
            frames = observations[space.name][:, None]
            if self.settings.frames > 1:
                frames = torch.cat([frames, state[state_key]], 1)
                kept[state_key] = frames[:, :-1]
            stacked[key] = frames[None]
        if self.masked:
            stacked["mask"] = observations[ACTION_MASK].reshape(1, -1, self.actions.choices).float() != 0
        if self.settings.last_action:
            stacked["last_action"] = state["last_action"][None]
        if self.settings.last_reward:
            stacked["last_reward"] = rewards[None, :, None]
        return stacked, kept

    def forward(self, stacked: Tensors) -> Tensors:
        """The network's inputs, from stacked observations."""
        inputs = stacked | {member.key: member(stacked[member.key]) for member in self._members_in(stacked)}
        if self.settings.last_reward:
            # Rewards have any scale, and symlog keeps a large one from swamping the other features.
            inputs["last_reward"] = stacked["last_reward"].sign() * (1 + stacked["last_reward"].abs()).log()
        return inputs

    def update_statistics(self, stacked: Tensors) -> None:
        for member in self._members_in(stacked):
            member.update_statistics(stacked)

    def _members_in(self, stacked: Tensors) -> list[MemberPreprocessor]:
        return [member for member in self.all_members if member.key in stacked] if self.critic_only else self.members
