"""How a foreign graph's outputs become a game's actions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from playcall.errors import BadInput
from playcall.formats.spec import Space
from playcall_trainer.importing.hints import AmbiguousGraph, ImportHints
from playcall_trainer.importing.members import match_members, name_members, outline
from playcall_trainer.importing.model import MAX_GAME_ELEMENTS, ForeignModel, Port
from playcall_trainer.importing.roles import ACTION_NAMES, LOGIT_NAMES, gives_actions, is_clipped_outside, is_godot
from playcall_trainer.importing.tracing import last_operations
from playcall_trainer.importing.unity import UNITY_ACTIONS, UNITY_BRANCHES


@dataclass(frozen=True)
class ActionBinding:
    port: Port
    space: Space
    from_logits: bool = False
    rescaled: bool = False
    """From [-1, 1] to the space's bounds."""
    from_means: bool = False
    """The output's first half. The second holds the log deviations."""


def map_actions(
    original: ForeignModel, ports: Sequence[Port], hints: ImportHints, of_game: Sequence[Space]
) -> list[ActionBinding]:
    def fits(port: Port, space: Space) -> bool:
        doubled = port.size == 2 * space.size and port.dtype.kind == space.dtype.kind == "f"
        if port.name in hints.means:
            return doubled
        # Among several members, an output of twice the size is more likely another's.
        may_be_means = len(of_game) == 1 and port.name not in ACTION_NAMES and not _ends_in(original, port, "Tanh")
        return _fits(port, space) or (doubled and may_be_means)

    keys = hints.action_keys
    if of_game:
        matched = match_members(ports, keys, "--action", of_game, fits)
        if unmatched := [space for space in of_game if space not in matched.values()]:
            raise BadInput(f"no output gives the game's action {outline(unmatched[0])}; name it with --action")
        # A mask lists its choices in the game's order.
        spaces = dict(sorted(matched.items(), key=lambda pair: of_game.index(pair[1])))
    else:
        if len(ports) > 1:
            keys = {port.name: keys.get(port.name) or UNITY_ACTIONS.get(port.name, "") for port in ports}
        named = name_members(ports, keys, "--action", alone=len(ports) == 1)
        spaces = {port: _own_space(original, port, key, hints) for port, key in named.items()}

    discrete = [space for space in spaces.values() if space.discrete]
    if (choices := sum(sum(space.choices) for space in discrete)) > MAX_GAME_ELEMENTS:
        raise BadInput(f"the actions have {choices:,} choices, but the limit is {MAX_GAME_ELEMENTS:,}")
    if hints.choices and [space.choices for space in discrete] != [hints.choices]:
        raise BadInput(f"--choices does not describe the actions, which are {', '.join(map(outline, spaces.values()))}")
    if len(discrete) == len(spaces) and (hints.rescale or hints.low or hints.high):
        raise BadInput("--rescale, --low and --high are for continuous actions, but these are choices")
    return [
        (_discrete if space.discrete else _continuous)(original, port, space, hints) for port, space in spaces.items()
    ]


def _fits(port: Port, space: Space) -> bool:
    if space.discrete:
        return port.size == space.size or (port.dtype.kind == "f" and port.size == sum(space.choices))
    return port.size == space.size and port.dtype.kind == space.dtype.kind == "f"


def _own_space(original: ForeignModel, port: Port, key: str, hints: ImportHints) -> Space:
    if port.name in hints.means:
        if port.size % 2 or port.dtype.kind != "f":
            raise BadInput(f"output {port} of {port.dtype} cannot be means followed by as many log deviations")
        return Space(key, np.dtype(np.float32), (port.size // 2,))
    if _holds_logits(original, port, hints):
        choices = hints.choices or (port.size,)
    else:
        stated = hints.choices if len(hints.choices) == port.size and port.name not in UNITY_ACTIONS else ()
        choices = _traced_choices(original, port) or stated
    if not choices and port.dtype.kind == "f":
        return Space(key, np.dtype(np.float32), port.shape[1:] if port.shape[:1] == (1,) else port.shape)
    if not choices:
        raise BadInput(
            f"output {port} hides its number of choices; pass --game, or --choices with a count for each element"
        )
    shape = (len(choices),) if len(choices) > 1 else ()
    return Space(key, np.dtype(np.int64), shape, (0.0,), tuple(count - 1.0 for count in choices), discrete=True)


def _holds_logits(original: ForeignModel, port: Port, hints: ImportHints) -> bool:
    """Decides between actions and logits when no game is given."""
    if port.name in hints.actions or port.name in hints.logits:
        return port.name in hints.logits
    if port.name in LOGIT_NAMES:
        return True
    if _is_from_rllib(original):
        answers = {f"--logits {port.name}": replace(hints, logits={port.name: ""})}
        answers[f"--means {port.name}"] = replace(hints, means={port.name: ""})
        raise AmbiguousGraph(f"output {port} is RLlib's: a score for each choice, or means and log deviations", answers)
    if port.dtype.kind != "f" or port.size == 1 or gives_actions(original, port):
        return False
    if _ends_in(original, port, "Tanh") or _ends_in(original, port, "ArgMax"):
        return False
    answers = {
        f"--action {port.name}": replace(hints, actions={port.name: ""}),
        f"--logits {port.name}": replace(hints, logits={port.name: ""}),
    }
    raise AmbiguousGraph(f"output {port} may hold continuous actions, or a score for each choice", answers)


def _is_from_rllib(original: ForeignModel) -> bool:
    """Whether Godot RL Agents exported it from RLlib, whose output is never the action itself."""
    return is_godot(original) and any(each.name.startswith("_logits.") for each in original.graph.initializer)


def _ends_in(original: ForeignModel, port: Port, operator: str) -> bool:
    return {node.op_type for node in last_operations(original.graph, port.name)} == {operator}


def _traced_choices(original: ForeignModel, port: Port) -> tuple[int, ...]:
    """The number of choices behind each element of an output, or nothing if the graph does not show it."""
    # The oldest of Unity's files state only the sum of the branches.
    stated = UNITY_BRANCHES in original.outputs and port.name not in original.derived
    if stated and UNITY_ACTIONS.get(port.name) == "discrete":
        return tuple(int(count) for count in original.examples([UNITY_BRANCHES])[UNITY_BRANCHES].flat)
    if not _ends_in(original, port, "ArgMax"):
        return ()
    ends = [(node.input[0], node.output[0]) for node in last_operations(original.graph, port.name)]
    arrays = original.examples([name for pair in ends for name in pair])
    return tuple(arrays[scores].size // arrays[best].size for scores, best in ends for _ in arrays[best].flat)


def _discrete(original: ForeignModel, port: Port, space: Space, hints: ImportHints) -> ActionBinding:
    from_logits = port.name in hints.logits or (port.name not in hints.actions and port.size != space.size)
    if port.size != (sum(space.choices) if from_logits else space.size):
        raise BadInput(f"output {port} cannot be the {'logits' if from_logits else 'choices'} of {outline(space)}")
    if not from_logits and (traced := _traced_choices(original, port)) and traced != space.choices:
        raise BadInput(f"output {port} picks among {list(traced)} choices, not {list(space.choices)}")
    return ActionBinding(port, space, from_logits=from_logits)


def _continuous(original: ForeignModel, port: Port, space: Space, hints: ImportHints) -> ActionBinding:
    if port.name in hints.logits or (port.name in LOGIT_NAMES and port.name not in hints.action_keys):
        raise BadInput(f"output {port} holds logits, but the game's action is continuous")
    space = replace(space, low=hints.low or space.low, high=hints.high or space.high)
    low, high = space.bounds
    bounded = bool(np.isfinite([low, high]).all())
    if hints.rescale and not bounded:
        raise BadInput("--rescale needs finite bounds; pass a --game that has them, or --low and --high")
    from_means = port.size != space.size
    # Godot RL Agents exports the raw action, which its add-on clamps.
    squashed = _ends_in(original, port, "Tanh") or port.name in UNITY_ACTIONS or is_godot(original)
    # RLlib, which gives means, rescales them unless it is told not to.
    if hints.rescale is None and (squashed or from_means) and bounded and ((low != -1) | (high != 1)).any():
        raise AmbiguousGraph(
            f"output {port} {'stays within' if squashed else 'may be meant for'} [-1, 1], "
            f"but the action's bounds are {low.min():g} to {high.max():g}",
            {"--rescale": replace(hints, rescale=True), "--no-rescale": replace(hints, rescale=False)},
        )
    if hints.rescale and not hints.clip:
        raise BadInput("--rescale keeps actions within their bounds, so it cannot go with --no-clip")
    if not hints.clip:
        space = replace(space, low=(), high=())
    elif squashed and np.isinf([low, high]).all():
        space = replace(space, low=(-1.0,), high=(1.0,))
    elif is_clipped_outside(original, port) and not (space.low or space.high):
        raise BadInput(
            f"Stable-Baselines3 clips output {port} to the action's bounds, which the graph does not hold; "
            "pass a --game that has them, or --low and --high, or --no-clip"
        )
    return ActionBinding(port, space, rescaled=bool(hints.rescale), from_means=from_means)
