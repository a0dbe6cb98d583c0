"""Bound buffers. Without a GPU, its path runs on buffers in main memory."""

import numpy as np
import pytest

from playcall_server.engine.batch import sampling
from playcall_server.engine.bindings import PADDED_SIZES
from playcall_server.engine.model import ModelInputs, Sampling
from playcall_server.engine.onnx_model import OnnxModel
from playcall_server.engine.runtime import Device
from playcall_server.engine.version import take
from playcall_server.repository.sources import BUNDLED

DEVICES = [Device.CPU, pytest.param(Device.CUDA, marks=pytest.mark.gpu)]


def content(name):
    return (BUNDLED / f"{name}.onnx").read_bytes()


def inputs(spec, games, random):
    def draw(spaces):
        return {space.name: (4 * random.random((games, *space.shape))).astype(space.dtype) for space in spaces}

    numbers = np.arange(games, dtype=np.uint64)
    noise = sampling(spec, numbers % 2 == 0, numbers, numbers)
    return ModelInputs(draw(spec.observations), draw(spec.state), [0.0] * games, noise)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("name", "sizes"), [("cartpole-memory", [10, 2, 10, 1, 8, 512, 1100]), ("pong", [3, 1])])
def test_padded_batches_give_what_plain_ones_do_and_outlive_the_next_run(device, name, sizes):
    plain, bound = OnnxModel(content(name), Device.CPU), OnnxModel(content(name), device, pad=True)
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
    model = OnnxModel(content("cartpole-memory"), Device.CPU, pad=True)
    assert set(sizes) == set(PADDED_SIZES)
    sizes.clear()
    for games in (1, 2, 33, 520):
        model.run(inputs(model.spec, games, np.random.default_rng(0)))
    assert sizes == [1, 8, 128, 512, 8]


def test_small_batches_in_bound_buffers_give_what_one_large_unbound_batch_does():
    model = OnnxModel(content("cartpole-memory"), Device.CPU)
    batch = inputs(model.spec, 1100, np.random.default_rng(0))
    expected = model.run(batch)
    for rows in (slice(0, 9), slice(9, 10), slice(10, 74), slice(74, 83)):
        noise = Sampling(batch.sampling.mask[rows], batch.sampling.noise[rows])
        found = model.run(
            ModelInputs(take(batch.observations, rows), take(batch.state, rows), batch.rewards[rows], noise)
        )
        np.testing.assert_equal(found.actions, take(expected.actions, rows))
        for key, array in take(expected.state, rows).items():
            np.testing.assert_allclose(found.state[key], array, atol=1e-5, strict=True)
