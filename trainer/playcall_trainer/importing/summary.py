"""A mapping in words, for the user to confirm."""

from playcall.formats.members import join
from playcall.formats.text import columns
from playcall_trainer.importing.actions import ActionBinding
from playcall_trainer.importing.batching import Batching
from playcall_trainer.importing.hints import ImportHints
from playcall_trainer.importing.mapping import TensorMapping
from playcall_trainer.importing.model import ForeignModel
from playcall_trainer.importing.observations import ObservationBinding
from playcall_trainer.importing.roles import is_godot

_GODOT_NOTE = (
    "Godot RL Agents does not say what its output holds. If it is a score for each choice, pass --logits output; "
    "if it is means followed by log deviations, pass --means output."
)


def summarise(original: ForeignModel, mapping: TensorMapping, batching: Batching, hints: ImportHints) -> str:
    """A table of each foreign tensor, its place in the policy, and what is done on the way."""
    table = columns([("in the model", "in the policy", ""), *_lines(original, mapping, batching)])
    if is_godot(original) and not (hints.action_keys or mapping.spec.game):
        return f"{table}\n{_GODOT_NOTE}"
    return table


def _lines(original: ForeignModel, mapping: TensorMapping, batching: Batching) -> list[tuple[str, str, str]]:
    lines = [(each.port.name, join("observation", each.space.name), _seen(each)) for each in mapping.observations]
    if mapping.mask:
        lines.append((mapping.mask.name, "observation.action_mask", "inverted" if mapping.invert_mask else "1 allows"))
    elif mapping.masked:
        lines.append(("-", "observation.action_mask", "applied to the logits"))
    used = {place for _, place, _ in lines}
    places = [join("observation", space.name) for space in mapping.spec.observations]
    lines += [("-", place, "not used") for place in places if place not in used]
    if mapping.reward:
        lines.append((mapping.reward.name, "reward", ""))
    lines += [(port.name, "-", f"always {value:g}") for port, value in mapping.constants.items()]
    for state in mapping.states:
        note = f"{list(state.space.shape)}, batch on axis {batching.axes[state.port.name]}"
        lines.append((state.port.name, join("state", state.space.name), note))
        lines.append((state.next_port.name, join("next_state", state.space.name), ""))
    for action in mapping.actions:
        source = original.derived.get(action.port.name)
        note = _taken(action) + (", without sampling" if source else "")
        lines.append((source or action.port.name, join("action", action.space.name), note))
    lines += [(port.name, join("output", space.name), "") for port, space in mapping.extras.items()]
    kept = {tensor for tensor, _, _ in lines}
    dropped = [name for name in original.outputs if name not in kept and name not in original.derived]
    return lines + [(name, "-", f"dropped: {original.defect(name) or 'not needed'}") for name in dropped]


def _seen(observation: ObservationBinding) -> str:
    notes = [f"{observation.space.dtype} {list(observation.space.shape)}"]
    if observation.normaliser:
        notes.append("normalised")
    if observation.moves_channels:
        notes.append("channels moved first")
    return ", ".join(notes)


def _taken(action: ActionBinding) -> str:
    space = action.space
    if space.discrete:
        return f"{'the best of ' * action.from_logits}{' + '.join(map(str, space.choices))} choices"
    what = f"{list(space.shape)}{', the means without their log deviations' * action.from_means}"
    if not (space.low or space.high):
        return f"{what}, not clipped"
    low, high = space.bounds
    change = "rescaled from [-1, 1]" if action.rescaled else "not rescaled, clipped"
    return f"{what}, {change} to [{low.min():g}, {high.max():g}]"
