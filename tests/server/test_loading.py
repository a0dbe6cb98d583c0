from dataclasses import replace

import numpy as np
import onnx
import pytest

from playcall.errors import BadInput
from playcall.formats.spec import PolicySpec, Space
from playcall_server.repository.cores import usable_cores
from tests.server.test_files import Watching
from tests.support.policies import FLOAT, write_adder, write_policy

PAIR = Space("", FLOAT, (2,))
SPEC = PolicySpec(observations=(PAIR,), actions=(PAIR,))
ECHO = "echo (float[batch, 2] observation) => (float[batch, 2] action) { action = Identity(observation) }"
POOLED = "pool (float[batch, 2] observation) => (float[rows, 2] action) <int64[1] first = {0}> "
POOLED += "{ action = ReduceSum(observation, first) }"


def load(*sources):
    with Watching(*sources) as watching:
        return watching.engine.policies


@pytest.mark.parametrize(
    ("spec", "graph", "words"),
    [
        (replace(SPEC, uses_reward=True), ECHO, "inputs ['observation'], but its spec describes ['observation', 'rew"),
        (replace(SPEC, actions=(Space("", np.dtype(np.int64), (2,)),)), ECHO, "but its spec says int64"),
        (replace(SPEC, observations=(Space("", FLOAT, (3,)),)), ECHO, "but its spec says [batch, 3]"),
        (SPEC, ECHO.replace("batch", "1"), "has shape [1, 2], but its spec says [batch, 2]"),
        (SPEC, POOLED, '"action"'),
    ],
)
def test_a_graph_is_checked_against_its_spec(tmp_path, spec, graph, words):
    with pytest.raises(BadInput, match=r"echo\.onnx") as caught:
        load(write_policy(tmp_path / "echo.onnx", spec, graph))
    assert words in str(caught.value)


def test_a_plain_onnx_file_is_not_a_policy(tmp_path):
    model = onnx.load(path := write_adder(tmp_path / "plain.onnx"))
    del model.metadata_props[:]
    onnx.save(model, path)
    with pytest.raises(BadInput, match="not a policy file"):
        load(path)


def test_names_come_from_files_or_are_given(tmp_path):
    first, second = write_adder(tmp_path / "a/policy.onnx"), write_adder(tmp_path / "b/policy.onnx")
    assert [policy.name for policy in load(first, f"other={second}")] == ["other", "policy"]
    with pytest.raises(BadInput, match='both version 1 of "policy"'):
        load(first, second)
    with pytest.raises(BadInput, match="cannot name a policy"):
        load(f"a@2={first}")
    assert load(tmp_path) == []


def test_threads_respect_a_container_limit(tmp_path):
    limit = tmp_path / "cpu.max"
    limit.write_text("50000 100000\n")
    assert usable_cores(limit) == 1
    limit.write_text("max 100000\n")
    assert usable_cores(limit) == usable_cores(tmp_path / "missing")


def test_idle_threads_do_not_spin(policies):
    (policy,) = load(policies / "adder.onnx")
    options = policy.current.model._session.get_session_options()
    assert options.get_session_config_entry("session.intra_op.allow_spinning") == "0"
