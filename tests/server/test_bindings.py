"""The path that a GPU's models take. Without a GPU it runs on the CPU's buffers."""

from importlib.resources import files

import numpy as np
import pytest

from playcall_server.core.bindings import SIZES
from playcall_server.core.model import Inputs, Model
from playcall_server.core.runtime import Device

DEVICES = [Device.CPU, pytest.param(Device.CUDA, marks=pytest.mark.gpu)]


def content(name):
    return (files("playcall_server") / "policies" / f"{name}.onnx").read_bytes()


def inputs(spec, games, random):
    def draw(spaces):
        return {space.name: (4 * random.random((games, *space.shape))).astype(space.dtype) for space in spaces}

    numbers = np.arange(games, dtype=np.uint64)
    return Inputs(draw(spec.observations), draw(spec.state), np.zeros(games, "f"), numbers % 2 == 0, numbers, numbers)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("name", "sizes"), [("cartpole-memory", [10, 2, 10, 1, 8, 512, 1100]), ("pong", [3, 1])])
def test_padded_batches_give_what_plain_ones_do_and_outlive_the_next_run(device, name, sizes):
    plain, bound = Model(content(name), Device.CPU), Model(content(name), device, bind=True)
    random = np.random.default_rng(0)
    batches = [inputs(plain.spec, games, random) for games in sizes]
    for batch, found in [(batch, bound.run(batch)) for batch in batches]:
        expected = plain.run(batch)
        np.testing.assert_equal(found.actions, expected.actions)
        for key, array in (expected.state | expected.outputs).items():
            np.testing.assert_allclose((found.state | found.outputs)[key], array, atol=1e-4, strict=True)


def test_the_runtime_meets_no_size_that_was_not_warmed(monkeypatch):
    import onnxruntime

    sizes, run = [], onnxruntime.InferenceSession.run_with_iobinding

    def noted(session, binding):
        run(session, binding)
        sizes.append(binding.get_outputs()[0].shape()[0])

    monkeypatch.setattr(onnxruntime.InferenceSession, "run_with_iobinding", noted)
    model = Model(content("cartpole-memory"), Device.CPU, bind=True)
    assert set(sizes) == set(SIZES)
    sizes.clear()
    for games in (1, 2, 33, 520):
        model.run(inputs(model.spec, games, np.random.default_rng(0)))
    assert sizes == [1, 8, 128, 512, 8]
