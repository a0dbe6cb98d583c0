"""Small foreign graphs, written in ONNX's text form, and the policies that they import as."""

from pathlib import Path

import gymnasium
import numpy as np
import onnx
import onnxruntime
import pytest

from playcall.errors import BadInput
from playcall.formats.graph import graph_inputs
from playcall.formats.spec import METADATA_KEY, PolicySpec
from tests.trainer.commands import trainer

SAMPLES = Path(__file__).parent


def model(text, opset=17):
    return onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : {opset}]> foreign {text}')


class Noise(gymnasium.Env):
    """Shows random observations for ever."""

    def __init__(self, observations, actions):
        self.observation_space, self.action_space = observations, actions
        observations.seed(0)

    def reset(self, *, seed=None, options=None):
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), float(np.sum(action)), False, False, {}


def game(name, observations, actions):
    """Registers a game of these spaces, and returns the flag for it."""
    gymnasium.register(f"foreign/{name}-v0", lambda: Noise(observations, actions))
    return f"--game=foreign/{name}-v0"


class Imported:
    def __init__(self, path, printed):
        self.path = path
        self.lines = [" ".join(line.split()) for line in printed.splitlines()]
        self._session = onnxruntime.InferenceSession(path.read_bytes())
        self.spec = PolicySpec.from_json(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])

    def __call__(self, *inputs):
        """One step, from inputs in the order of the spec to lists by name."""
        spaces = graph_inputs(self.spec)
        feeds = {space.name: np.array(rows, space.dtype) for space, rows in zip(spaces, inputs, strict=True)}
        names = [output.name for output in self._session.get_outputs()]
        return {name: array.tolist() for name, array in zip(names, self._session.run(names, feeds), strict=True)}


class Bench:
    """Runs `trainer import` in a folder, on a file or on a graph's text."""

    def __init__(self, folder):
        self.folder, self.policy = folder, folder / "policy.onnx"

    def file(self, source):
        if isinstance(source, Path):
            return source
        onnx.save(model(source) if isinstance(source, str) else source, self.folder / "model.onnx")
        return self.folder / "model.onnx"

    def imports(self, source, *flags):
        return Imported(self.policy, trainer("import", self.file(source), "-o", self.policy, *flags).stdout)

    def refusal(self, source, *flags):
        self.policy.unlink(missing_ok=True)
        with pytest.raises(BadInput) as refused:
            self.imports(source, *flags)
        assert not self.policy.exists()
        assert "\n" not in str(refused.value)
        return str(refused.value)
