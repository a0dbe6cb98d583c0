"""Assigns a role to each tensor of a foreign graph, from flags, names and the usual layouts."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from playcall.errors import BadInput
from playcall.formats.spec import Space
from playcall_trainer.importing.hints import AmbiguousGraph, ImportHints
from playcall_trainer.importing.model import ForeignModel, Port
from playcall_trainer.importing.tracing import RESHAPES, before, feeds_into
from playcall_trainer.importing.unity import UNITY_ACTIONS

ACTION_NAMES = {"action", "actions", *UNITY_ACTIONS}
LOGIT_NAMES = {"logits", "action_logits", "q_values", "probs", "action_probs"}
_VALUE_NAMES = {"value", "values"}
_MASK_NAMES = {"action_mask", "action_masks"}
_REWARD_NAMES = {"reward", "rewards", "prev_reward"}
_START_NAMES = {"episode_start", "episode_starts"}
_DIRECTIONS = {"in", "out", "input", "output", "prev", "next", "new"}


@dataclass(frozen=True)
class Roles:
    observations: list[Port]
    mask: Port | None
    reward: Port | None
    constants: dict[Port, float]
    states: dict[Port, Port]
    actions: list[Port]
    """Actions or logits: the game's spaces may be needed to tell which."""
    extras: dict[Port, str]


def find_roles(
    original: ForeignModel, hints: ImportHints, game_keys: Collection[str], game_actions: Sequence[Space]
) -> Roles:
    _check_hints(original, hints)
    usable = {n: port for n, port in original.outputs.items() if n not in hints.ignored and not original.defect(n)}
    inputs = {name: port for name, port in original.inputs.items() if name not in hints.inputs}
    outputs = {name: port for name, port in usable.items() if name not in hints.outputs}

    mask = original.inputs[hints.mask] if hints.mask else _take(inputs, _MASK_NAMES)
    reward = original.inputs[hints.reward] if hints.reward else _take(inputs, _REWARD_NAMES - set(game_keys))
    states = {original.inputs[name]: original.outputs[next_port] for name, next_port in hints.states.items()}
    constants = {original.inputs[name]: value for name, value in hints.constants.items()}
    for port, next_port in _take_states(inputs, outputs):
        if before(original.graph, next_port.name, RESHAPES) == port.name:
            # A state that is only passed through, as Godot RL Agents' is, stays zero.
            constants[port] = 0.0
        else:
            states[port] = next_port
    # State is cleared outside the graph, so its episode-start input can stay zero.
    used = original.inputs_of(*usable) - _START_NAMES
    constants |= {inputs.pop(name): 0.0 for name in list(inputs) if name not in used}

    if len(inputs) + len(hints.observations) > 1:
        for port in inputs.values():
            if port.name not in game_keys and not port.name.startswith("obs"):
                _ask_if_state(port, outputs.values(), hints)
    observations = [port for name, port in original.inputs.items() if name in inputs or name in hints.observations]

    if _is_actor_critic(original) and (critic := list(original.outputs)[1]) in outputs:
        value: Port | None = outputs.pop(critic)
    else:
        value = _take(outputs, _VALUE_NAMES)
    extras = {original.outputs[name]: key for name, key in hints.extras.items()}
    if value and "value" not in extras.values():
        extras[value] = "value"
    named = [port for name, port in original.outputs.items() if name in hints.action_keys]
    actions = named or _find_actions(original, outputs, hints, game_actions)

    if not observations:
        raise BadInput("no input is left to be the observation; name it with --observation")
    for port in (*observations, *states, *filter(None, (mask, reward))):
        if not port.batch_axes:
            raise BadInput(f"input {port} has no batch axis; export it with one that is open or of size 1")
    for port, next_port in states.items():
        if not _alike(port, next_port):
            raise BadInput(f"state {port} of {port.dtype} cannot be fed from {next_port} of {next_port.dtype}")
    if reward and reward.size != 1:
        raise BadInput(f"input {reward} is not one number, so it cannot be the reward")
    return Roles(observations, mask, reward, constants, states, actions, extras)


def gives_actions(original: ForeignModel, port: Port) -> bool:
    """Whether an output's name or place says that it holds actions rather than logits."""
    return (
        port.name in ACTION_NAMES
        or is_clipped_outside(original, port)
        or (is_godot(original) and port.name == "output")
    )


def is_clipped_outside(original: ForeignModel, port: Port) -> bool:
    """Whether an output is Stable-Baselines3's raw action, which its `predict` goes on to clip."""
    return port.name == next(iter(original.outputs)) and _is_actor_critic(original)


def takes_a_mask(original: ForeignModel, hints: ImportHints) -> bool:
    return bool(hints.mask or hints.add_mask or _MASK_NAMES & original.inputs.keys())


def is_godot(original: ForeignModel) -> bool:
    return list(original.outputs) == ["output", "state_outs"]


def stem(name: str) -> str:
    """What the two ends of a state share: "h" for h_in and h_out, h0 and hn, or h.1 and next_h."""
    name = re.sub(r"^([hc])_?[0n]$", r"\1", re.sub(r"\.\d+$", "", name.lower()))
    return "_".join(word for word in re.findall(r"[a-z0-9]+", name) if word not in _DIRECTIONS)


def _check_hints(original: ForeignModel, hints: ImportHints) -> None:
    for kind, names, ports in (
        ("input", [*hints.inputs, *hints.batch_axes], original.inputs),
        ("output", [*hints.outputs, *hints.ignored], original.outputs),
    ):
        for name in names:
            if name not in ports:
                raise BadInput(f'the graph has no {kind} "{name}"; it has {", ".join(map(str, ports.values()))}')
    for names in (
        hints.inputs,
        [*hints.actions, *hints.logits, *hints.means],
        [*set(hints.outputs), *set(hints.ignored)],
    ):
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise BadInput(f'the flags give "{repeated}" two roles')
    for name in hints.outputs:
        if defect := original.defect(name):
            raise BadInput(f'output "{name}" is {defect}, so it cannot be used in a policy')


def _take(ports: dict[str, Port], names: Collection[str]) -> Port | None:
    return next((ports.pop(name) for name in list(ports) if name in names), None)


def _take_states(inputs: dict[str, Port], outputs: dict[str, Port]) -> Iterator[tuple[Port, Port]]:
    def singular_stem(port: Port) -> str:
        return stem(re.sub(r"_(in|out)s$", "", port.name))

    for port in list(inputs.values()):
        shared = singular_stem(port)
        ends = [end for end in outputs.values() if singular_stem(end) == shared and _alike(port, end)]
        # An action stays in place, since it may also be fed back, as "prev_action".
        if shared and len(ends) == 1:
            yield inputs.pop(port.name), ends[0] if ends[0].name in ACTION_NAMES else outputs.pop(ends[0].name)


def _alike(one: Port, other: Port) -> bool:
    return (one.shape, one.dtype) == (other.shape, other.dtype)


def _ask_if_state(port: Port, outputs: Iterable[Port], hints: ImportHints) -> None:
    """A shape alone proves nothing: h and c have the same one."""
    answers = {
        f"--state {port.name}={end.name}": replace(hints, states=hints.states | {port.name: end.name})
        for end in outputs
        if _alike(port, end)
    }
    if answers:
        answers[f"--observation {port.name}"] = replace(hints, observations=hints.observations | {port.name: ""})
        raise AmbiguousGraph(f"input {port} has the shape of an output, so it may be state", answers)


def _is_actor_critic(original: ForeignModel) -> bool:
    """Stable-Baselines3 gives actions, values and log-probabilities, under names that torch makes up.

    The older exporter numbers them. Otherwise the sign is that the third is computed from the first and not the second.
    """
    ports = list(original.outputs.values())
    if [(port.shape, port.dtype.kind) for port in ports[1:]] != [((1, 1), "f"), ((1,), "f")]:
        return False
    if all(port.name[-1].isdigit() for port in ports):
        return True
    if not {port.name for port in ports}.isdisjoint(ACTION_NAMES | LOGIT_NAMES):
        return False
    actions, values, log_probs = original.outputs
    return feeds_into(original.graph, actions, log_probs) and not feeds_into(original.graph, values, log_probs)


def _only_fit(ports: Sequence[Port], game_actions: Sequence[Space]) -> Port | None:
    """The one output that could give the game's action. A lone float proves nothing, since a value is one too."""
    if len(game_actions) != 1:
        return None
    (space,) = game_actions
    float_sizes = {sum(space.choices), space.size} - {1} if space.discrete else {space.size, 2 * space.size}
    fitting = [
        port
        for port in ports
        if (port.size in float_sizes if port.dtype.kind == "f" else space.discrete and port.size == space.size)
    ]
    return fitting[0] if len(fitting) == 1 and (fitting[0].size > 1 or space.discrete) else None


def _find_actions(
    original: ForeignModel, outputs: dict[str, Port], hints: ImportHints, game_actions: Sequence[Space]
) -> list[Port]:
    ports = list(outputs.values())
    if unity := [port for port in ports if port.name in UNITY_ACTIONS]:
        return unity
    for found in (
        [port for port in ports if gives_actions(original, port)],
        [port for port in ports if port.name in LOGIT_NAMES],
    ):
        if len(found) == 1:
            return found
    defects = {name: original.defect(name) for name in original.outputs}
    if sampled := next((name for name, defect in defects.items() if defect not in (None, "constant")), None):
        # What is left may be a value or a log-probability, which must not pass for the action.
        remedy = ", or name a deterministic output with --action or --logits" if ports else ""
        raise BadInput(f'output "{sampled}" is {defects[sampled]}; export the deterministic action{remedy}')
    if not ports:
        raise BadInput("no output is left to be the action; name it with --action or --logits")
    if len(ports) == 1:
        return ports
    if fitting := _only_fit(ports, game_actions):
        return [fitting]
    answers = {f"--action {port.name}": replace(hints, actions={port.name: ""}) for port in ports}
    scores = [port for port in ports if port.dtype.kind == "f" and port.size > 1]
    answers |= {f"--logits {port.name}": replace(hints, logits={port.name: ""}) for port in scores}
    raise AmbiguousGraph(f"the action could come from any of {', '.join(map(str, ports))}", answers)
