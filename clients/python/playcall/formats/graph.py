"""The names, types and shapes of the tensors in a policy file's graph."""

from dataclasses import replace

import numpy as np

from playcall.formats.members import join
from playcall.formats.spec import PolicySpec, Space


def graph_inputs(spec: PolicySpec) -> tuple[Space, ...]:
    """Every input that the graph has, under its name in the graph."""
    inputs = _prefixed("observation", spec.observations) + _prefixed("state", spec.state)
    if spec.uses_reward:
        inputs += (Space("reward", np.dtype(np.float32)),)
    if spec.noise_size:
        inputs += (Space("sample", np.dtype(bool)), Space("noise", np.dtype(np.float32), (spec.noise_size,)))
    return inputs


def graph_outputs(spec: PolicySpec) -> tuple[Space, ...]:
    """Every output that the graph has, under its name in the graph."""
    return _prefixed("action", spec.actions) + _prefixed("next_state", spec.state) + _prefixed("output", spec.outputs)


def _prefixed(prefix: str, spaces: tuple[Space, ...]) -> tuple[Space, ...]:
    return tuple(replace(space, name=join(prefix, space.name)) for space in spaces)
