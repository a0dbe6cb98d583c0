"""Exports a Stable-Baselines3 model's step, and checks the result against the model's own `predict`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecTransposeImage

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.spec import ACTION_MASK
from playcall_trainer.export.graphs import OnnxGraph
from playcall_trainer.export.writing import EXAMPLE_BATCH, trace
from playcall_trainer.importing.parity import BATCHES, STEPS, TOLERANCE, ImportMismatch, random_observations
from playcall_trainer.importing.sb3_step import Sb3Step
from playcall_trainer.importing.sb3_wrappers import find_normaliser

# By name, since sb3-contrib need not be installed.
_KINDS = "PPO", "A2C", "DQN", "SAC", "TD3", "RecurrentPPO", "MaskablePPO"
# Choices whose scores are this close may swap by rounding alone.
_TIE = 1e-5


def export_checked(model: Any, vec_normalize: Any) -> bytes:
    if not any(kind.__name__ in _KINDS for kind in type(model).__mro__):
        raise BadInput(f"`model` is a {type(model).__name__}, but must be one of {', '.join(_KINDS)}")
    vec_normalize = find_normaliser(model, vec_normalize)
    with _evaluating_on_the_cpu(model.policy):
        step, random = Sb3Step(model, vec_normalize).eval(), np.random.default_rng(0)
        try:
            content = trace(step, step.spec, _first_feeds(step, EXAMPLE_BATCH, random)).SerializeToString()
            graph = OnnxGraph(content)
        except Exception as error:  # The exporter's and onnxruntime's errors share no base class.
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
            raise BadInput(f"the model's policy cannot be exported to ONNX: {cause}") from error
        for batch in BATCHES:
            _check_episodes(model, vec_normalize, step, graph, batch, random)
    return content


@contextmanager
def _evaluating_on_the_cpu(policy: Any) -> Iterator[None]:
    """In place, because a policy that has been trained holds tensors that cannot be copied."""
    device, training = policy.device, policy.training
    try:
        policy.cpu().eval()
        yield
    finally:
        policy.to(device).set_training_mode(training)


def _first_feeds(step: Sb3Step, batch: int, random: np.random.Generator) -> ArrayDict:
    """Random observations, at the start of an episode."""
    feeds = {join("state", space.name): space.zeros(batch) for space in step.spec.state}
    normalisers = {step.names[key]: each for key, each in step.normalisers.items() if key not in step.channels_last}
    for space in step.spec.observations:
        values = random_observations(space, step.spec.branches, normalisers.get(space.name), batch, random)
        feeds[join("observation", space.name)] = values.astype(space.dtype)
    return feeds


def _check_episodes(
    model: Any, vec_normalize: Any, step: Sb3Step, graph: OnnxGraph, batch: int, random: np.random.Generator
) -> None:
    """Each side carries its own state, and clears it in its own way."""
    starts, predicted_state, state = np.ones(batch, bool), None, dict[str, Array]()
    for number in range(1, STEPS + 1):
        feeds = _first_feeds(step, batch, random) | state
        served = graph.run(feeds)
        members = {key: feeds[join("observation", name)] for key, name in step.names.items()}
        members |= {key: VecTransposeImage.transpose_image(members[key]) for key in step.channels_last}
        observation = members.get("", members)
        if vec_normalize is not None:
            observation = vec_normalize.normalize_obs(observation)
        masks = {"action_masks": feeds[join("observation", ACTION_MASK)] != 0} if step.maskable else {}
        predicted, predicted_state = model.predict(observation, predicted_state, starts, deterministic=True, **masks)

        if (wrong := np.flatnonzero(~_agree(step, served, predicted.reshape(batch, -1)))).size:
            raise ImportMismatch(
                f"at step {number} of a batch of {batch}, the export gives {served['action'][wrong[0]].tolist()} but "
                f"`predict` gives {predicted[wrong[0]].tolist()}; a policy that overrides how it acts is not supported"
            )
        starts = random.random(batch) < 0.1
        state = {
            join("state", space.name): served[join("next_state", space.name)] * ~starts[:, None, None]
            for space in step.spec.state
        }


def _agree(step: Sb3Step, served: ArrayDict, predicted: Array) -> Array:
    """For each game, from actions [B, elements]."""
    actions = served["action"].reshape(predicted.shape)
    if not step.action.discrete:
        return np.asarray(np.isclose(actions, predicted, rtol=TOLERANCE, atol=TOLERANCE).all(1))
    scores, firsts = served[join("output", step.scores_name)], np.cumsum([0, *step.choices[:-1]])
    ours, theirs = (np.take_along_axis(scores, firsts + each.astype(int), 1) for each in (actions, predicted))
    return np.asarray(np.isclose(ours, theirs, rtol=_TIE, atol=_TIE).all(1))
