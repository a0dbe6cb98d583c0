"""Policy files that would take a server's memory or time, and folders of many versions."""

import gc
import math
import os
import threading
from contextlib import suppress
from importlib.resources import files

import numpy as np
import onnx
import psutil
import pytest

import playcall
import playcall_server
from playcall.errors import BadInput, OverLimit, PolicyFailed
from playcall.formats.spec import PolicySpec, Space
from playcall_server.engine.graph_cost import graph_cost
from playcall_server.engine.model import ModelInputs
from playcall_server.engine.onnx_model import OnnxModel
from playcall_server.engine.runtime import Device, ModelLimits
from tests.server.test_files import Watching
from tests.support.policies import FLOAT, write_adder, write_dawdler, write_policy
from tests.support.servers import Server
from tests.support.wire import wait_until

SMALL = ModelLimits(run_bytes=2**23, run_seconds=0.3)
ONE = Space("", FLOAT, (1,))
SIZED_BY_INPUT = """
    most = ReduceMax<keepdims = 0>(observation)
    count = Cast<to = 7>(most)
    size = Mul(count, first)
    wide = Expand(most, size)
    extra = ReduceMin<keepdims = 0>(wide)"""


def write_graph(path, nodes, weights="float unused = {0.0}", spec=None):
    """The action is the observation plus the tensor `extra`, which the nodes compute."""
    graph = f"""
        policy (float[batch, width] observation) => (float[batch, width] action)
        <{weights}, float[1] one = {{1.0}}, int64[1] first = {{1}}>
        {{ {nodes} action = Add(observation, extra) }}"""
    return write_policy(path, spec or PolicySpec(observations=(ONE,), actions=(ONE,)), graph)


def actions(model, seen):
    return model.run(ModelInputs({"": np.float32(seen)[:, None]}, {}, [0.0] * len(seen), None)).actions[""][:, 0]


def resident_mib():
    return psutil.Process().memory_info().rss / 2**20


@pytest.mark.parametrize("source", ["one", "observation"])
def test_a_graph_that_needs_gigabytes_is_refused(tmp_path, source):
    nodes = f"wide = Expand({source}, size) extra = ReduceMin<keepdims = 0>(wide)"
    path = write_graph(tmp_path / "npc.onnx", nodes, "int64[1] size = {200000000}")
    with pytest.raises(BadInput, match="needs more memory than --max-run-bytes, which is 134217728"):
        playcall_server.load(path)


def test_refused_files_give_their_memory_back_at_once(tmp_path):
    doublings = "".join(f"x{n + 1} = Concat<axis = 1>(x{n}, x{n}) " for n in range(30))
    nodes = f"x0 = Identity(observation) {doublings} extra = ReduceMin<keepdims = 0>(x30)"
    content, before = write_graph(tmp_path / "npc.onnx", nodes).read_bytes(), resident_mib()
    gc.disable()
    try:
        for _ in range(5):
            with suppress(PolicyFailed):
                OnnxModel(content, Device.CPU)
        assert resident_mib() - before < 256
    finally:
        gc.enable()


def test_many_constants_do_not_add_up_at_load(tmp_path):
    nodes = "".join(
        f"value{n} = Constant<value_float = {n}.0>() wide{n} = Expand(value{n}, size) "
        f"sum{n} = Add(wide{n}, total{n}) total{n + 1} = ReduceMin<keepdims = 0>(sum{n}) "
        for n in range(100)
    )
    nodes = f"total0 = ReduceMin<keepdims = 0>(observation) {nodes} extra = Identity(total100)"
    content, before = write_graph(tmp_path / "npc.onnx", nodes, "int64[1] size = {500000}").read_bytes(), resident_mib()
    with pytest.raises(PolicyFailed, match="--max-run-bytes"):
        OnnxModel(content, Device.CPU, limits=SMALL)
    assert resident_mib() - before < 50


def test_weights_that_many_nodes_share_are_not_copied_for_each(tmp_path):
    nodes = "".join(f"x{n + 1} = MatMul(x{n}, shared) " for n in range(200))
    nodes = f"x0 = Expand(observation, size) {nodes} extra = ReduceMin<keepdims = 0>(x200)"
    model = onnx.load(write_graph(tmp_path / "npc.onnx", nodes, "int64[1] size = {512}"))
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.eye(512, dtype=np.float32), "shared"))
    before = resident_mib()
    loaded = OnnxModel(model.SerializeToString(), Device.CPU, limits=ModelLimits(run_bytes=2**23))
    assert resident_mib() - before < 50
    assert actions(loaded, [3]) == [6]


def test_a_spec_whose_one_step_needs_gigabytes_is_refused(tmp_path):
    wide = Space("", FLOAT, (2**25,))
    path = write_graph(tmp_path / "npc.onnx", "extra = Identity(one)", spec=PolicySpec((wide,), (wide,)))
    with pytest.raises(OverLimit, match="--max-run-bytes"):
        OnnxModel(path.read_bytes(), Device.CPU)


def test_strings_sparse_tensors_and_countless_nodes_are_refused(tmp_path):
    strings = onnx.load(write_graph(tmp_path / "a.onnx", "extra = Identity(one)", 'string[1] text = {"long"}'))
    sparse, countless = (onnx.load(write_graph(tmp_path / "b.onnx", "extra = Identity(one)")) for _ in range(2))
    sparse.graph.sparse_initializer.add(dims=[2**30])
    countless.graph.node.extend([countless.graph.node[0]] * 50_000)
    for model, cause in ((strings, "strings"), (sparse, "a sparse tensor"), (countless, "more than 50000 nodes")):
        with pytest.raises(BadInput, match=f"its graph has {cause}"):
            OnnxModel(model.SerializeToString(), Device.CPU)


def test_an_input_that_needs_gigabytes_fails_and_the_next_one_runs(tmp_path):
    with playcall_server.load(write_graph(tmp_path / "npc.onnx", SIZED_BY_INPUT), max_run_bytes=2**23) as client:
        agent = client.agent("npc")
        with pytest.raises(PolicyFailed, match="--max-run-bytes, which is 8388608"):
            agent.step([2.0**30])
        assert agent.step([2.0]).action == [4]


def test_a_batch_that_needs_more_than_the_limit_runs_in_parts(tmp_path):
    nodes = "wide = Expand(observation, size) extra = ReduceMin(wide, first)"
    content = write_graph(tmp_path / "npc.onnx", nodes, "int64[1] size = {50000}").read_bytes()
    model, seen = OnnxModel(content, Device.CPU, limits=SMALL), np.arange(700)
    for games in (300, 700, 300, 1):
        np.testing.assert_equal(actions(model, seen[:games]), 2 * seen[:games])


def test_only_a_graph_whose_cost_can_depend_on_its_input_is_kept_off_the_event_loop(tmp_path, policies):
    varying = (write_graph(tmp_path / "npc.onnx", SIZED_BY_INPUT), policies / "dawdler.onnx")
    assert {OnnxModel(path.read_bytes(), Device.CPU).expected_seconds(1) for path in varying} == {math.inf}
    fixed = [*(files("playcall_server") / "policies").iterdir(), policies / "recurrent.onnx"]
    assert all(graph_cost(path.read_bytes()).is_fixed for path in fixed if path.name.endswith(".onnx"))


def test_one_node_that_takes_too_long_is_left_behind(tmp_path):
    nodes = "wide = Expand(one, size) product = MatMul(wide, wide) extra = ReduceMin<keepdims = 0>(product)"
    path = write_graph(tmp_path / "npc.onnx", nodes, "int64[2] size = {2500, 2500}")
    with pytest.raises(BadInput, match=r"longer than --max-run-seconds, which is 0\.01"):
        playcall_server.load(path, max_run_seconds=0.01)
    wait_until(lambda: all(thread.name != "playcall-run" for thread in threading.enumerate()))


def test_endless_loops_hold_up_no_other_game_no_later_version_and_not_the_exit(tmp_path):
    write_adder(tmp_path / "adder.onnx")
    write_dawdler(tmp_path / "npc/1.onnx", threshold=1)
    with Server(tmp_path, "--watch-interval", 0.05) as server, playcall.connect(server.address) as client:
        looping, other = client.agent("npc"), client.agent("adder")
        write_dawdler(tmp_path / "npc/2.onnx", threshold=-1e12)
        with pytest.raises(PolicyFailed, match="longer than --max-run-seconds, which is 2"):
            looping.step([1e12])
        assert (looping.step([1.0]).action, other.step([1, 2]).action.tolist()) == ([1], [1, 2])
        wait_until(lambda: "2.onnx: the model failed: a run took longer than" in server.log())
        write_dawdler(tmp_path / "npc/3.onnx", threshold=2)
        wait_until(lambda: server.metric("playcall_current_version", policy="npc") == 3)
        client.close()
        server.process.terminate()
        assert server.process.wait(20) == 0


def test_touched_versions_are_checked_but_not_kept(tmp_path, monkeypatch):
    paths = [write_adder(tmp_path / f"npc/{number}.onnx", gain=number) for number in range(1, 9)]
    with Watching(tmp_path) as watching:
        watching.until(npc=8)
        monkeypatch.setattr(watching.engine.policies[0], "free_unused", lambda _: None)
        for path in paths:
            os.utime(path, (1, 1))
        write_adder(paths[0], size=3)
        wait_until(lambda: watching.until(npc=8) or watching.repository.faults)
        assert "1.onnx: its spaces differ" in watching.repository.faults[0]
        assert [version.number for version in watching.engine.policies[0].versions] == [8]


def test_pins_load_only_so_many_versions_and_unused_ones_make_room(tmp_path):
    for number in range(1, 7):
        write_adder(tmp_path / f"npc/{number}.onnx", gain=number)
    with playcall_server.load(tmp_path, max_versions=3) as client:
        first, second = client.agent("npc@2"), client.agent("npc@3")
        assert [agent.step([1, 1]).action[0] for agent in (first, second)] == [2, 3]
        with pytest.raises(OverLimit, match='cannot load "npc@4" with 3 of its versions in use; raise --max-versions'):
            client.agent("npc@4").step([1, 1])
        first.close()
        assert client.agent("npc@4").step([1, 1]).action[0] == 4
