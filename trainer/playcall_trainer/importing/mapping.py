"""The mapping of a foreign graph: where each tensor comes from or goes to, and the policy's spec."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from playcall.errors import BadInput
from playcall.formats.spec import ACTION_MASK, PolicySpec, Space, has_mask
from playcall.formats.tensors import WIRE_TYPES
from playcall_trainer.importing.actions import ActionBinding, map_actions
from playcall_trainer.importing.hints import ImportHints
from playcall_trainer.importing.members import squeezed
from playcall_trainer.importing.model import ForeignModel, Port
from playcall_trainer.importing.observations import ObservationBinding, map_observations
from playcall_trainer.importing.roles import Roles, find_roles, stem


@dataclass(frozen=True)
class StateBinding:
    port: Port
    next_port: Port
    space: Space


@dataclass(frozen=True)
class TensorMapping:
    spec: PolicySpec
    observations: list[ObservationBinding]
    mask: Port | None
    invert_mask: bool
    reward: Port | None
    constants: dict[Port, float]
    states: list[StateBinding]
    actions: list[ActionBinding]
    extras: dict[Port, Space]

    @property
    def masked(self) -> bool:
        """Whether games send a mask, which is either fed to the graph or applied to its logits."""
        return has_mask(self.spec.observations)


def choose_mapping(
    original: ForeignModel, hints: ImportHints, game: PolicySpec | None, statistics: Path | None
) -> TensorMapping:
    """`game` is a spec with only a game and its spaces."""
    seen, taken = (game.observations, game.actions) if game else ((), ())
    roles = find_roles(original, hints, [space.name for space in seen], taken)
    actions = map_actions(original, roles.actions, hints, taken)
    choices = sum(sum(action.space.choices) for action in actions)
    masked = has_mask(seen) if game else bool(roles.mask or hints.add_mask)
    _check_mask(roles.mask, actions, choices, hints, masked)
    observations = map_observations(original, roles.observations, hints, seen, statistics, masked=masked)
    if not game:
        mask_spaces = [Space(ACTION_MASK, np.dtype(np.uint8), (choices,), (0.0,), (1.0,), True)] if masked else []
        seen = (*(observation.space for observation in observations), *mask_spaces)

    mask, constants = roles.mask if masked else None, dict(roles.constants)
    if roles.mask and not masked:
        # A game with no mask allows everything.
        constants[roles.mask] = float(not hints.invert_mask)
    states = _states(roles)
    extras = {port: _kept_space(port, name) for port, name in roles.extras.items()}
    spec = PolicySpec(
        observations=seen,
        actions=tuple(action.space for action in actions),
        state=tuple(state.space for state in states),
        outputs=tuple(extras.values()),
        uses_reward=roles.reward is not None,
        game=game.game if game else None,
    )
    return TensorMapping(spec, observations, mask, hints.invert_mask, roles.reward, constants, states, actions, extras)


def _check_mask(
    mask: Port | None, actions: list[ActionBinding], choices: int, hints: ImportHints, masked: bool
) -> None:
    if mask and mask.size != choices:
        raise BadInput(f"input {mask} cannot be the mask of {choices} choices")
    if hints.invert_mask and not mask:
        raise BadInput("--invert-mask needs an input that is the mask; name it with --mask")
    if hints.add_mask and not masked:
        raise BadInput(f'--add-mask needs a game that gives an "{ACTION_MASK}", or no --game')
    scored = [action.from_logits for action in actions if action.space.discrete]
    if masked and not mask and not (scored and all(scored)):
        raise BadInput(
            "the graph would ignore the action mask; name its input with --mask, or its scores with --logits"
        )


def _states(roles: Roles) -> list[StateBinding]:
    names = [stem(port.name) for port in roles.states]
    if len(set(names)) < len(names) or not all(name[:1].isalpha() for name in names):
        names = [f"memory_{number}" for number in range(len(names))]
    pairs = zip(roles.states.items(), names, strict=True)
    return [StateBinding(port, next_port, _kept_space(port, name)) for (port, next_port), name in pairs]


def _kept_space(port: Port, name: str) -> Space:
    """Drops axes of size 1, so that it does not matter which of them is the batch."""
    if port.dtype not in WIRE_TYPES and port.dtype.kind != "f":
        raise BadInput(f"{port} holds {port.dtype}, which a policy cannot keep or send")
    return Space(name, port.dtype if port.dtype in WIRE_TYPES else np.dtype(np.float32), squeezed(port.shape))
