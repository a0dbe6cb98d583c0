"""Checks that a wrapped graph gives each row of a batch what the original gives that game alone.

The mapping is implemented a second time here, in numpy, so that the reference shares no bug with the wrapper.
"""

from collections.abc import Sequence

import numpy as np
import onnx

from playcall.errors import BadInput
from playcall.formats.graph import graph_outputs
from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.spec import ACTION_MASK, Space
from playcall_trainer.importing.actions import ActionBinding
from playcall_trainer.importing.mapping import TensorMapping
from playcall_trainer.importing.model import ForeignModel, OnnxRuntimeError, OnnxSession
from playcall_trainer.importing.statistics import ObservationStatistics

STEPS = 20
BATCHES = (1, 3, 64)
TOLERANCE = 1e-4
_MASK = join("observation", ACTION_MASK)


class ImportMismatch(BadInput):
    """The wrapped graph does not do what the original does."""


def check_rows(original: ForeignModel, mapping: TensorMapping, wrapped: onnx.ModelProto) -> None:
    """State is carried from step to step, but both graphs start each from the same, so rounding cannot add up."""
    spec, random = mapping.spec, np.random.default_rng(0)
    names = [space.name for space in graph_outputs(spec)]
    try:
        session = OnnxSession(wrapped)
    except OnnxRuntimeError as error:
        raise ImportMismatch(str(error)) from None
    for batch in BATCHES:
        state = {space.name: space.zeros(batch) for space in spec.state}
        for step in range(1, STEPS + 1):
            feeds = _random_feeds(mapping, batch, random) | {join("state", name): state[name] for name in state}
            alone = [_step(original, mapping, {name: feeds[name][row] for name in feeds}) for row in range(batch)]
            try:
                actual = session.run(names, feeds)
            except OnnxRuntimeError as error:
                raise ImportMismatch(f"with a batch of {batch}, {error}") from None
            expected = {name: np.stack([game[name] for game in alone]) for name in names}
            for name in names:
                _compare(expected[name], actual[name], f'"{name}" at step {step} of a batch of {batch}')
            state = {space.name: expected[join("next_state", space.name)].astype(space.dtype) for space in spec.state}
            starts = random.random(batch) < 0.1
            for array in state.values():
                array[starts] = 0


def _compare(expected: Array, actual: Array, where: str) -> None:
    if actual.shape != expected.shape:
        raise ImportMismatch(f"{where} has shape {list(actual.shape)}, not {list(expected.shape)}")
    tolerance = TOLERANCE if actual.dtype.kind == "f" else 0
    wrong = ~np.isclose(actual, expected, rtol=tolerance, atol=tolerance, equal_nan=True)
    if wrong.any():
        got, wanted = float(actual[wrong][0]), float(expected[wrong][0])
        raise ImportMismatch(
            f"{where} is {got:g} in row {np.argwhere(wrong)[0, 0]}, but {wanted:g} for that game alone"
        )


def _step(original: ForeignModel, mapping: TensorMapping, game: ArrayDict) -> ArrayDict:
    """One game's step by the original, from and to the policy file's names."""
    values = {port: np.full(port.shape, value) for port, value in mapping.constants.items()}
    values |= {state.port: game[join("state", state.space.name)] for state in mapping.states}
    for observation in mapping.observations:
        seen = game[join("observation", observation.space.name)]
        if normaliser := observation.normaliser:
            seen = np.clip((seen - normaliser.mean) / normaliser.deviation, -normaliser.limit, normaliser.limit)
        values[observation.port] = np.moveaxis(seen, -1, 0) if observation.moves_channels else seen
    if mapping.reward:
        values[mapping.reward] = game["reward"]
    allowed = game[_MASK].ravel() != 0 if mapping.masked else np.ones(sum(mapping.spec.branches), bool)
    if mapping.mask:
        values[mapping.mask] = allowed != mapping.invert_mask
    feeds = {port.name: np.array(value, port.dtype).reshape(port.shape) for port, value in values.items()}
    given = original.session.run(list(original.outputs), feeds)

    results = {}
    for action in mapping.actions:
        own, allowed = np.split(allowed, [sum(action.space.choices)])
        output = given[action.port.name].ravel()
        taken = _discrete_action(action, output, own) if action.space.discrete else _continuous_action(action, output)
        results[join("action", action.space.name)] = taken.reshape(action.space.shape)
    for state in mapping.states:
        results[join("next_state", state.space.name)] = given[state.next_port.name].reshape(state.space.shape)
    for port, space in mapping.extras.items():
        results[join("output", space.name)] = given[port.name].reshape(space.shape)
    return results


def _discrete_action(action: ActionBinding, output: Array, allowed: Array) -> Array:
    choices = action.space.choices
    firsts = np.cumsum((0, *choices[:-1]))
    if action.from_logits:
        output = np.array([part.argmax() for part in np.split(np.where(allowed, output, -np.inf), firsts[1:])])
    if not np.all((output >= 0) & (output < choices) & (output % 1 == 0)):
        raise BadInput(f"output {action.port} gave {output.tolist()}, which is not among {list(choices)} choices")
    if not allowed[firsts + output.astype(int)].all():
        raise BadInput(
            f"output {action.port} chose what the mask forbids; --invert-mask is for a graph in which 1 forbids"
        )
    return np.asarray(output + action.space.bounds[0].ravel())


def _continuous_action(action: ActionBinding, output: Array) -> Array:
    low, high = (bound.ravel() for bound in action.space.bounds)
    output = output[: action.space.size]
    return np.asarray(np.clip(low + (output + 1.0) / 2 * (high - low) if action.rescaled else output, low, high))


def _random_feeds(mapping: TensorMapping, batch: int, random: np.random.Generator) -> ArrayDict:
    feeds = {"reward": random.normal(size=batch).astype(np.float32)} if mapping.reward else {}
    normalisers = {each.space.name: each.normaliser for each in mapping.observations}
    for space in mapping.spec.observations:
        values = random_observations(space, mapping.spec.branches, normalisers.get(space.name), batch, random)
        feeds[join("observation", space.name)] = values.astype(space.dtype)
    return feeds


def random_observations(
    space: Space,
    branches: Sequence[int],
    normaliser: ObservationStatistics | None,
    batch: int,
    random: np.random.Generator,
) -> Array:
    shape, (low, high) = (batch, *space.shape), space.bounds
    if space.name == ACTION_MASK:
        # Each branch's highest draw always passes, so that it has an allowed choice.
        draws = [random.random((batch, count)) for count in branches]
        return np.hstack([draw >= draw.max(1, keepdims=True) / 2 for draw in draws]).reshape(shape)
    if space.dtype.kind != "f" and np.isfinite([low, high]).all():
        return np.asarray(np.rint(random.uniform(low, high, shape)))
    if space.dtype.kind != "f":
        # Without bounds, a whole number may index a table of any size.
        return np.asarray(random.integers(256 if space.dtype == np.uint8 else 2, size=shape))
    values = random.normal(size=shape)
    # Values near those of training keep the network away from saturation, where a fault could hide.
    if normaliser:
        values = normaliser.mean + values * normaliser.deviation
    return np.asarray(np.clip(values, low, high))
