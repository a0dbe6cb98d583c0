"""Checks, step by step, that an exported graph acts as the torch policy does.

A score cannot show this: a policy with two of its states swapped may even score higher.
"""

import numpy as np
import torch

from playcall.errors import PlaycallError
from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.noise import noise
from playcall.formats.spec import ACTION_MASK, Space
from playcall_trainer.export.graphs import StepGraph, TorchGraph
from playcall_trainer.networks.distributions import top_margin
from playcall_trainer.networks.policy import TorchPolicy

STEPS = 50
BATCHES = (1, 3, 64)
_TOLERANCE = 2e-4
_NEAR_TIE = 2e-5


class ExportMismatch(PlaycallError):
    """The exported graph does not do what the torch policy does."""


def check_parity(reference: TorchGraph, exported: StepGraph) -> None:
    """Both graphs take each step from the same state, so rounding errors cannot add up."""
    spec = reference.spec
    random = np.random.default_rng(0)
    for batch in BATCHES:
        state = {space.name: space.zeros(batch) for space in spec.state}
        for step in range(1, STEPS + 1):
            starts = random.random(batch) < 0.1
            for array in state.values():
                array[starts] = 0
            feeds = example_feeds(reference, batch, random) | {join("state", name): state[name] for name in state}
            expected, actual = reference.run(feeds), exported.run(feeds)
            for name, wanted in expected.items():
                where = f'"{name}" at step {step} of a batch of {batch}'
                got = actual[name]
                if (got.shape, got.dtype) != (wanted.shape, wanted.dtype):
                    raise ExportMismatch(
                        f"the export gives {where} as {got.dtype} {list(got.shape)}, "
                        f"but torch gives {wanted.dtype} {list(wanted.shape)}"
                    )
                wrong = _rows_that_differ(wanted, got, rounded=name in _rounded_actions(reference))
                if wrong.any():
                    wrong &= ~_near_ties(reference, feeds, name)
                if wrong.any():
                    gap = np.abs(wanted[wrong].astype(float) - got[wrong]).max()
                    raise ExportMismatch(f"the export differs from torch in {where}, by up to {gap:.3g}")
            state = {name: expected[join("next_state", name)].copy() for name in state}


def example_feeds(graph: TorchGraph, batch: int, random: np.random.Generator) -> ArrayDict:
    """Valid inputs for the first step of an episode, with half the games sampling."""
    spec = graph.spec
    feeds = {join("state", space.name): space.zeros(batch) for space in spec.state}
    for space in spec.observations:
        feeds[join("observation", space.name)] = _observations(graph.policy, space, batch, random)
    if spec.uses_reward:
        feeds["reward"] = random.normal(size=batch).astype(np.float32)
    feeds["sample"] = random.random(batch) < 0.5
    feeds["noise"] = noise(random.integers(2**63, size=batch), np.ones(batch), spec.noise_size)
    return feeds


def _observations(policy: TorchPolicy, space: Space, batch: int, random: np.random.Generator) -> Array:
    shape, (low, high) = (batch, *space.shape), space.bounds
    if space.name == ACTION_MASK:
        branches = policy.preprocessor.actions.branches
        # Each branch's highest draw always passes, so that it has an allowed choice.
        draws = np.split(random.random((batch, space.size)), np.cumsum(branches)[:-1], axis=1)
        values = np.hstack([draw >= draw.max(1, keepdims=True) / 2 for draw in draws]).reshape(shape)
    elif space.discrete or (space.dtype == np.uint8 and not policy.preprocessor.settings.normalise):
        values = random.integers(low.astype(int), high.astype(int), shape, endpoint=True)
    else:
        # Values near those of training keep the network away from saturation, where a fault could hide.
        normaliser = next(member.normaliser for member in policy.preprocessor.all_members if member.space == space)
        values = random.normal(size=shape)
        if normaliser is not None:
            values = normaliser.moments.mean.numpy() + values * normaliser.moments.variance.sqrt().numpy()
        values = np.clip(values, low, high)
    return values.astype(space.dtype)


def _rounded_actions(graph: TorchGraph) -> set[str]:
    return {join("action", s.name) for s in graph.spec.actions if not s.discrete and s.dtype.kind != "f"}


def _rows_that_differ(expected: Array, actual: Array, *, rounded: bool) -> Array:
    expected, actual = expected.reshape(len(expected), -1), actual.reshape(len(actual), -1)
    if expected.dtype.kind == "f":
        # Rounding error scales with the terms of a sum, whose size is estimated by the row's largest result.
        scale = np.abs(np.where(np.abs(expected) < 1e8, expected, 0)).max(1, keepdims=True)
        close = np.abs(expected - actual) <= _TOLERANCE * (1 + scale)
    else:
        close = np.abs(expected.astype(int) - actual) <= rounded
    return np.asarray(~close.all(1))


@torch.no_grad()
def _near_ties(graph: TorchGraph, feeds: ArrayDict, output: str) -> Array:
    """The rows in which rounding alone could change an argmax that this output depends on."""
    policy = graph.policy
    observations, state, rewards, sample, draws = graph.arguments({k: torch.tensor(v) for k, v in feeds.items()})
    prediction = policy.predict(*policy.preprocess(observations, rewards, state))
    margins = policy.network.internal_margins(prediction, state)
    greedy, sampled = prediction.distribution.choice_scores(), prediction.distribution.choice_scores(draws[None])
    if output.startswith(("action", "next_state.last_action")) and greedy is not None and sampled is not None:
        margins = margins.minimum(top_margin(torch.where(sample[:, None, None], sampled[0], greedy[0])).amin(-1))
    return (margins <= _NEAR_TIE).numpy()
