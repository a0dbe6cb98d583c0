"""Gives a new policy the weights and statistics of an earlier one, so that it begins by acting as that one did."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping

import torch
from torch import Tensor

from playcall.errors import BadInput
from playcall_trainer.networks.encoders import has_channels_last
from playcall_trainer.networks.heads import GaussianHead
from playcall_trainer.networks.normaliser import Normaliser
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.runs.patching.labels import Element, LabelledWeights, Labels, Weights, element_in

# These change what a network computes, and leave no trace in the shapes of its weights.
_KEYS_WITHOUT_WEIGHTS = ("activation", "combine_frames", "normalise")
# Enough to lose a tie with the old choices, whatever the rounding.
_NEW_CHOICE_MARGIN = 1e-3


def keeps_critic(earlier: TorchPolicy, policy: TorchPolicy) -> bool:
    """Whether both have a critic in the network, and it reads the same kind of trunk."""
    before, after = earlier.network, policy.network
    return bool(before.critics and after.critics) and (before.critic_trunk is None) == (after.critic_trunk is None)


@torch.no_grad()
def carry_over(
    earlier: TorchPolicy, policy: TorchPolicy, observations: Mapping[str, str], actions: Mapping[str, str]
) -> bool:
    """The mappings give the present names of the members that are kept. Returns whether any of the head was kept."""
    for key in _KEYS_WITHOUT_WEIGHTS:
        was, now = (getattr(each.preprocessor.settings, key) for each in (earlier, policy))
        if was != now:
            raise BadInput(f'"start_from" was trained with "network.{key}" as {was}, and this recipe has {now}')
    _carry_statistics(earlier, policy, observations)

    theirs, ours = LabelledWeights(earlier, observations, actions), LabelledWeights(policy)
    parts = {"trunk", "head", "critic"} if keeps_critic(earlier, policy) else {"trunk", "head"}
    for name, weights in (theirs | ours).items():
        if name in theirs and name in ours:
            if weights.part in parts:
                _copy(name, theirs[name], ours[name])
        elif weights.part == "trunk" and weights.member in _read_by_both(earlier, policy, observations):
            raise _another_network(name, theirs.get(name), ours.get(name))
    for head in ("head", "critics.q_values") if "critic" in parts else ("head",):
        if f"{head}.choices.weight" in theirs and f"{head}.choices.weight" in ours:
            _rank_new_choices(theirs, ours, f"{head}.choices")
    if all(any(isinstance(m, GaussianHead) for m in each.network.head.modules()) for each in (earlier, policy)):
        _keep_units(earlier, theirs, policy, ours)
    return any(weights.part == "head" and name in theirs for name, weights in ours.items())


@torch.no_grad()
def silence(policy: TorchPolicy, inputs: Collection[Element]) -> None:
    """Zeroes the weights that read these elements of the observation."""
    for weights in LabelledWeights(policy).values():
        read = [element_in(label) for label in weights.columns or ()]
        if columns := [column for column, element in enumerate(read) if element in inputs]:
            weights.tensor[:, columns] = 0


def _read_by_both(earlier: TorchPolicy, policy: TorchPolicy, names: Mapping[str, str]) -> set[str | None]:
    """The members whose encoders must be the same, and None for the layers that follow the encoders."""
    before = {names.get(member.space.name) for member in earlier.preprocessor.members}
    return {None, *(member.space.name for member in policy.preprocessor.members if member.space.name in before)}


def _copy(name: str, old: Weights, new: Weights) -> None:
    """A row that is new keeps its initial weights. A column that is new becomes zeros, and so has no effect."""
    labelled = [all(side is not None for side in pair) for pair in ((old.rows, new.rows), (old.columns, new.columns))]
    fixed = [
        [size for axis, size in enumerate(each.tensor.shape) if not (axis < 2 and labelled[axis])]
        for each in (old, new)
    ]
    if fixed[0] != fixed[1]:
        raise _another_network(name, old, new)
    if old.depends_on != new.depends_on:
        raise BadInput(f'"start_from" cannot keep {name}, because that class cannot follow this change of the spaces')
    values = old.tensor.to(new.tensor.device)
    if old.columns is not None and new.columns is not None:
        padded = torch.cat([values, values.new_zeros(len(values), 1, *values.shape[2:])], 1)
        values = padded[:, _places(old.columns, new.columns)]
    if old.rows is None or new.rows is None:
        new.tensor.copy_(values)
        return
    places = _places(old.rows, new.rows)
    kept = [row for row, place in enumerate(places) if place >= 0]
    new.tensor[kept] = values[[places[row] for row in kept]]


def _places(old: Labels, new: Labels) -> list[int]:
    """The position of each new label among the old ones, or -1."""
    found = {label: place for place, label in enumerate(old)}
    return [found.get(label, -1) for label in new]


def _rank_new_choices(theirs: LabelledWeights, ours: LabelledWeights, layer: str) -> None:
    """A new choice scores just under the mean of its action's old ones. It is sampled, but it is never the best."""
    known = set(theirs.choices)
    kept: defaultdict[Hashable, list[int]] = defaultdict(list)
    for row, choice in enumerate(ours.choices):
        if choice in known:
            kept[choice.member, choice.position].append(row)
    weight, bias = ours[f"{layer}.weight"].tensor, ours[f"{layer}.bias"].tensor
    for row, choice in enumerate(ours.choices):
        if choice not in known and (others := kept[choice.member, choice.position]):
            weight[row], bias[row] = weight[others].mean(0), bias[others].mean() - _NEW_CHOICE_MARGIN


def _keep_units(earlier: TorchPolicy, theirs: LabelledWeights, policy: TorchPolicy, ours: LabelledWeights) -> None:
    """A Gaussian's units put the bounds at -1 and 1. Where the bounds have moved, the game must get what it did."""
    old, new = earlier.preprocessor.actions, policy.preprocessor.actions
    weight, bias, log_std = (ours[f"head.{name}"].tensor for name in ("amounts.weight", "amounts.bias", "log_std"))
    for row, place in enumerate(_places(theirs.amounts, ours.amounts)):
        before, after = len(old.branches) + place, len(new.branches) + row
        if place >= 0 and (radius := float(new.radius[after])) > 0:
            ratio = float(old.radius[before]) / radius
            weight[row] *= ratio
            bias[row] = ratio * bias[row] + (float(old.centre[before]) - float(new.centre[after])) / radius
            log_std[row] += torch.tensor(ratio or 1.0).log()


def _carry_statistics(earlier: TorchPolicy, policy: TorchPolicy, names: Mapping[str, str]) -> None:
    members = {member.space.name: member for member in policy.preprocessor.all_members}
    for was in earlier.preprocessor.all_members:
        if was.space.name not in names:
            continue
        now = members[names[was.space.name]]
        sides = (was, earlier), (now, policy)
        layouts = {has_channels_last(m.shape[1:], each.preprocessor.settings.image_layout) for m, each in sides}
        if now.encoder.kind == "conv2d" and len(layouts) > 1:
            raise BadInput(f'"start_from" has the channels of {now.key} at its other end; set "network.image_layout"')
        if was.normaliser and now.normaliser:
            _widen(was.normaliser, now.normaliser)


def _widen(old: Normaliser, new: Normaliser) -> None:
    """The old elements come first along each axis. Those that are new, or never varied, start to count from zero."""
    shape, before = new.shift.shape, old.shift.shape
    shared = tuple(slice(min(sizes)) for sizes in zip(before or (1,), shape or (1,), strict=True))

    def widened(values: Tensor) -> Tensor:
        result = values.new_zeros(shape or (1,))
        result[shared] = values.reshape(before or (1,))[shared]
        return result.reshape(shape)

    state = old.state_dict()
    state["moments.count"] = state["moments.count"] * (old.scale != 0)
    state = {name: widened(values) for name, values in state.items()}
    if len(counts := state["moments.count"].unique()) == 1:
        state["moments.count"] = counts[0]
    new.load_state_dict(state)


def _another_network(name: str, old: Weights | None, new: Weights | None) -> BadInput:
    was, now = (list(each.tensor.shape) if each else "absent" for each in (old, new))
    return BadInput(f'"start_from" has another network: its {name} is {was}, and this recipe\'s is {now}')
