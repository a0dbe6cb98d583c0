"""Gives a new policy the weights of a checkpoint, so that it begins by acting exactly as that one did."""

from dataclasses import replace

from playcall.errors import BadInput
from playcall.formats.spec import ACTION_MASK, PolicySpec, Space
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.runs.storage.checkpoints import Checkpoint

# These change what a network computes, and leave no trace in the shapes of its weights.
_KEYS_WITHOUT_WEIGHTS = ("activation", "combine_frames")


def in_the_order_of(earlier: PolicySpec, spaces: PolicySpec) -> PolicySpec:
    """The same spaces, with their members in the order that the earlier weights read and write them.

    Games send and receive members by name, so the order matters only to the network and to an action mask.
    """
    ordered = replace(
        spaces,
        observations=_matched("observation", earlier.observations, spaces.observations),
        actions=_matched("action", earlier.actions, spaces.actions),
    )
    before, now = ([space.name for space in spec.actions if space.discrete] for spec in (ordered, spaces))
    if before != now and any(space.name == ACTION_MASK for space in spaces.observations):
        raise BadInput(
            f'the checkpoint reads "{ACTION_MASK}" in the order {before}, but this run has its actions in the order '
            f"{now}; list them in the checkpoint's order"
        )
    return ordered


def load_weights(checkpoint: Checkpoint, policy: TorchPolicy) -> None:
    """The policy must have the checkpoint's layers."""
    for key in _KEYS_WITHOUT_WEIGHTS:
        was, now = (getattr(network, key) for network in (checkpoint.recipe.network, policy.preprocessor.settings))
        if was != now:
            raise BadInput(f'"start_from" was trained with "network.{key}" as {was}, and this recipe has {now}')
    ours, theirs = (
        {name: list(tensor.shape) for name, tensor in weights.items()}
        for weights in (policy.state_dict(), checkpoint.weights)
    )
    for name in ours | theirs:
        if ours.get(name) != theirs.get(name):
            raise BadInput(
                f'"start_from" has another network: its {name} is {theirs.get(name, "absent")}, '
                f"and this recipe's is {ours.get(name, 'absent')}"
            )
    policy.load_state_dict(checkpoint.weights)


def _matched(kind: str, earlier: tuple[Space, ...], spaces: tuple[Space, ...]) -> tuple[Space, ...]:
    # A single member cannot be mistaken for another, whatever its name.
    by_name = {earlier[0].name: spaces[0]} if len(earlier) == len(spaces) == 1 else {s.name: s for s in spaces}
    names = [space.name for space in earlier]
    if set(names) != by_name.keys():
        raise BadInput(f"the checkpoint's {kind} has the members {names}, but this run's has {list(by_name)}")
    for was in earlier:
        if _layout(was) != _layout(now := by_name[was.name]):
            member = f'{kind} "{was.name}"' if was.name else kind
            raise BadInput(f"the checkpoint's {member} {_layout(was)}, but this run's {_layout(now)}")
    return tuple(by_name[name] for name in names)


def _layout(space: Space) -> str:
    return f"has {list(space.choices)} choices" if space.discrete else f"has the shape {list(space.shape)}"
