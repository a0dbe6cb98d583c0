"""What onnxruntime gives for a policy file, and whether a compiled policy gives the same."""

from dataclasses import dataclass

import numpy as np

from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.noise import noise
from playcall.formats.spec import METADATA_KEY, PolicySpec
from playcall_trainer.compiler.lowering import open_model


@dataclass
class Episode:
    content: bytes
    spec: PolicySpec
    inputs: list
    outputs: list

    def check(self, results):
        """To the parity check's bound. Every step began from onnxruntime's state, so errors cannot add up."""
        for step, (expected, found) in enumerate(zip(self.outputs, results, strict=True)):
            assert found.keys() == expected.keys()
            for name, array in expected.items():
                wanted, got, where = array.ravel(), found[name], f'"{name}" at step {step}'
                # Godot has no packed array of booleans.
                assert got.dtype == wanted.dtype or (got.dtype, wanted.dtype) == (np.uint8, bool), where
                scale = np.abs(wanted[np.abs(wanted) < 1e8]).max(initial=0) if wanted.dtype.kind == "f" else None
                bound = 0 if scale is None else 2e-4 * (1 + scale)
                np.testing.assert_allclose(got.astype(float), wanted.astype(float), 0, bound, err_msg=where)


def play(content, steps=8, observe=None):
    """An episode of random observations, in which every second step samples."""
    session, random = open_model(content), np.random.default_rng(0)
    spec = PolicySpec.from_json(session.get_modelmeta().custom_metadata_map[METADATA_KEY])
    episode, names = Episode(content, spec, [], []), [space.name for space in graph_outputs(spec)]
    last = {}
    for step in range(steps):
        inputs = {}
        for space in graph_inputs(spec):
            if space.name.startswith("state"):
                values = last.get(f"next_{space.name}", space.zeros(1))
            elif space.name == "sample":
                values = np.array([step % 2])
            elif space.name == "noise":
                values = noise([0], [step + 1], space.size)
            else:
                values = (observe or _observed)(space, spec, random)[None]
            inputs[space.name] = values.astype(space.dtype)
        last = dict(zip(names, session.run(names, inputs), strict=True))
        episode.inputs.append(inputs)
        episode.outputs.append(last)
    return episode


def _observed(space, spec, random):
    low, high = space.bounds
    if space.name == "observation.action_mask":
        draws = [random.random(count) for count in spec.branches]
        return np.concatenate([draw >= draw.max() / 2 for draw in draws])
    if space.discrete or space.dtype.kind != "f":
        return np.asarray(random.integers(np.clip(low, -255, 255), np.clip(high, -255, 255), endpoint=True))
    return np.asarray(np.clip(random.normal(size=space.shape), low, high))
