import numpy as np
import onnxruntime
import pytest

from playcall.errors import BadInput, OutOfStep, PolicyFailed, UnknownHandle
from playcall_server.engine.calls import CloseCall, StepCall
from tests.server.engines import open_games, step_together


@pytest.fixture
def handles(engine):
    return open_games(engine, 5)


def step(handle, seen, *numbers, reward=0.0):
    return StepCall([handle], [("", np.float32([[seen, 0]]))], [reward], [False], list(numbers))


def test_waiting_callers_share_one_run(engine, handles):
    assert step_together(engine, [step(handle, seen) for seen, handle in enumerate(handles)]) == [0, 1, 2, 3, 4]
    assert sum(engine.policies[0].stats.batch_size.counts) == 1


def test_a_batch_too_large_for_one_run_is_split(engine, monkeypatch):
    sizes, run = [], onnxruntime.InferenceSession.run

    def noted(session, names, feeds):
        sizes.append(len(feeds["observation"]))
        return run(session, names, feeds)

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", noted)
    handles = open_games(engine, 1100)
    assert step_together(engine, [step(handle, seen) for seen, handle in enumerate(handles)]) == list(range(1100))
    assert sizes == [512, 512, 76]


def test_a_faulty_caller_fails_alone(engine, handles):
    a, b, c, d, e = handles
    assert step_together(engine, [step(handle, 1, 1) for handle in handles]) == [1] * 5
    steps = [step(a, 1, 2), step(b, np.nan, 2), step(c, 3e38, 2, reward=3e38), step(d, 1, 9), step(e, 2, 2)]
    assert step_together(engine, steps) == [2, BadInput, PolicyFailed, OutOfStep, 3]
    assert step_together(engine, [step(handle, 0) for handle in handles]) == [2, 1, 1, 1, 3]


def test_a_reply_that_cannot_be_written_fails_alone(engine, handles):
    told = []

    def fragile(result):
        if not isinstance(result, Exception):
            raise MemoryError
        told.append(type(result))

    engine.step(step(handles[0], 1), fragile)
    assert (step_together(engine, [step(handles[1], 2)]), told) == ([2], [PolicyFailed])
    assert step_together(engine, [step(handles[0], 1)]) == [2]


def test_only_a_repeat_may_follow_a_step_that_is_still_waiting(engine, handles):
    a, b = handles[:2]
    steps = [step(a, 1, 1), step(a, 7, 1), step(a, 1, 2), step(a, 1), step(b, 5, 1)]
    assert step_together(engine, steps) == [1, 1, OutOfStep, OutOfStep, 5]


def test_a_step_that_waits_behind_its_games_close_is_refused(engine, handles):
    a, b = handles[:2]
    late = []
    engine.step(step(a, 1), lambda _: engine.step(step(b, 1), late.append))
    engine.close(CloseCall([b]), lambda _: open_games(engine, 1))
    engine.flush()
    assert [type(result) for result in late] == [UnknownHandle]


def test_an_interrupted_run_takes_no_step_and_leaves_the_engine_usable(engine, handles, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(onnxruntime.InferenceSession, "run_with_iobinding", interrupt)
        step_together(engine, [step(handles[0], 5)])
    assert step_together(engine, [step(handles[0], 2)]) == [2]
