"""The batcher without a transport, where calls can be made to wait at exactly the same moment."""

import asyncio

import numpy as np
import pytest
from prometheus_client import REGISTRY

from playcall.errors import BadInput, OutOfStep, PolicyFailed
from playcall_server.batcher import Batcher
from playcall_server.core.model import Model
from playcall_server.core.policy import Policy
from playcall_server.core.runtime import Device
from playcall_server.core.snapshots import Snapshot
from playcall_server.core.steps import Step


@pytest.fixture
def policy(policies):
    return Policy("adder", 1, Model((policies / "adder.onnx").read_bytes(), Device.CPU))


@pytest.fixture
def handles(policy):
    return policy.open([Snapshot(seed) for seed in range(5)], pin=None, sample=False, stream=0)


def step(handle, seen, *numbers, reward=0.0):
    return Step([handle], {"": np.float32([[seen, 0]])}, [reward], [False], list(numbers), [], False, False)


def submit_together(policy, steps):
    """For each step, the first element of its action or the type of its error."""

    async def submit():
        batcher = Batcher(policy, max_queued_steps=10_000)
        futures = [asyncio.get_running_loop().create_future() for _ in steps]
        for call, future in zip(steps, futures, strict=True):
            try:
                batcher.step(call, future.set_result)
            except OutOfStep as error:
                future.set_result(error)
        return await asyncio.gather(*futures)

    results = asyncio.run(submit())
    return [type(result) if isinstance(result, Exception) else result.actions[""][0, 0] for result in results]


def test_waiting_callers_share_one_run(policy, handles):
    runs = REGISTRY.get_sample_value("playcall_batch_size_count", {"policy": "adder"})
    assert submit_together(policy, [step(handle, seen) for seen, handle in enumerate(handles)]) == [0, 1, 2, 3, 4]
    assert REGISTRY.get_sample_value("playcall_batch_size_count", {"policy": "adder"}) == runs + 1


def test_a_crowd_too_large_for_one_run_is_split(policy, monkeypatch):
    import onnxruntime

    sizes, run = [], onnxruntime.InferenceSession.run

    def noted(session, names, feeds):
        sizes.append(len(feeds["observation"]))
        return run(session, names, feeds)

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", noted)
    handles = policy.open([Snapshot(seed) for seed in range(1100)], pin=None, sample=False, stream=0)
    assert submit_together(policy, [step(handle, seen) for seen, handle in enumerate(handles)]) == list(range(1100))
    assert sizes == [512, 512, 76]


def test_a_faulty_caller_fails_alone(policy, handles):
    a, b, c, d, e = handles
    assert submit_together(policy, [step(handle, 1, 1) for handle in handles]) == [1] * 5
    steps = [step(a, 1, 2), step(b, np.nan, 2), step(c, 3e38, 2, reward=3e38), step(d, 1, 9), step(e, 2, 2)]
    assert submit_together(policy, steps) == [2, BadInput, PolicyFailed, OutOfStep, 3]
    assert submit_together(policy, [step(handle, 0) for handle in handles]) == [2, 1, 1, 1, 3]


def test_only_a_repeat_may_follow_a_step_that_is_still_waiting(policy, handles):
    a, b = handles[:2]
    steps = [step(a, 1, 1), step(a, 7, 1), step(a, 1, 2), step(a, 1), step(b, 5, 1)]
    assert submit_together(policy, steps) == [1, 1, OutOfStep, OutOfStep, 5]
