import json
import os
import re
import signal
import subprocess
import sys

import grpc
import psutil
import pytest

from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub
from tests.support.processes import python
from tests.support.servers import Server
from tests.support.tools import tool
from tests.support.wire import Play, actions, connect, open_games, refusal, step, step_request, wait_until

COMMAND = [sys.executable, "-m", "playcall_server"]
ANY_PORTS = {"PLAYCALL_LISTEN": "127.0.0.1:0", "PLAYCALL_METRICS_LISTEN": "127.0.0.1:0"}


def failure(*arguments, **variables):
    """The one line that a server prints when it refuses to start."""
    result = python("-m", "playcall_server", *arguments, env=ANY_PORTS | variables, status=1, timeout=60)
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def test_grpcurl_plays_with_plain_numbers(server):
    def call(method, request):
        command = [tool("grpcurl"), "-plaintext", "-d", json.dumps(request), server.address]
        return json.loads(subprocess.check_output([*command, f"playcall.v1.PolicyService/{method}"]))

    request = {"handles": call("Open", {"policy": "adder"})["handles"], "observations": [{"values": [1, 2.5]}]}
    assert [call("Step", request)["actions"][0]["values"] for _ in range(2)] == [[1, 2.5], [2, 5]]


def test_metrics_count_steps_batches_and_errors(server, stub):
    def read():
        names = ("steps_total", "open_games", "batch_size_sum", "latency_seconds_count")
        values = [server.metric(f"playcall_{name}", policy="adder") for name in names]
        return [*values, server.metric("playcall_errors_total", code="NOT_FOUND")]

    before = read()
    handles = open_games(stub, count=3)
    for _ in range(2):
        step(stub, handles, [[1, 1]] * 3, step_numbers=[1] * 3)
    refusal("NOT_FOUND", open_games, stub, "stranger")
    assert [now - then for now, then in zip(read(), before, strict=True)] == [3, 3, 3, 2, 1]
    assert server.metric("playcall_latency_seconds_bucket", policy="adder", le="+Inf") >= 2
    assert server.metric("playcall_steps_total", policy="stranger") == 0


def test_the_server_listens_only_where_it_was_told(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    hosts = [socket.laddr.ip.removeprefix("::ffff:") for socket in sockets if socket.status == psutil.CONN_LISTEN]
    assert hosts == ["127.0.0.1"] * 3


def test_idle_games_expire_and_make_room_unless_on_a_stream(policies):
    env = os.environ | {"PLAYCALL_MAX_GAMES": "3"}
    with Server(policies / "adder.onnx", "--idle-timeout", 1, env=env) as server, Play(stub := connect(server)) as play:
        paused, busy, idle = play.open(), open_games(stub), open_games(stub)
        assert "--max-games" in refusal("RESOURCE_EXHAUSTED", open_games, stub).message
        wait_until(lambda: step(stub, busy, [[0, 0]]) and server.metric("playcall_expired_games_total"))
        assert refusal("NOT_FOUND", step, stub, idle, [[1, 1]]).reason == wire.REASON_UNKNOWN_HANDLE
        assert step(stub, paused + busy + open_games(stub), [[1, 1]] * 3) == [[1, 1]] * 3
        refusal("RESOURCE_EXHAUSTED", open_games, stub, count=2**32 - 1)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_the_server_cleanly_with_a_stream_open(policies, number, transport):
    with (
        Server(policies / "adder.onnx", "--grace-period", 0) as server,
        Play(connect(server, transport)) as play,
    ):
        assert actions(play.call(step=step_request(play.open(), [[1, 1]])).step) == [[1, 1]]
        server.process.send_signal(number)
        assert server.process.wait(30) == 0
        assert server.log().endswith("stopping\n")


def test_with_no_path_the_bundled_policies_are_served_at_the_logged_address():
    with subprocess.Popen(COMMAND, stderr=subprocess.PIPE, text=True, env=os.environ | ANY_PORTS) as process:
        try:
            line = next(line for line in process.stderr if "listening" in line)
            address, metrics_address = re.findall(r"127\.0\.0\.1:\d+", line)
            sockets = psutil.Process(process.pid).net_connections()
            assert sum(socket.status == psutil.CONN_LISTEN for socket in sockets) == 2
            listed = PolicyServiceStub(grpc.insecure_channel(address)).ListPolicies(wire.ListPoliciesRequest())
        finally:
            process.kill()
    assert "cartpole-memory" in [policy.name for policy in listed.policies]
    assert not metrics_address.endswith(":0")


@pytest.mark.parametrize(
    ("flag", "taken"),
    [("--listen", "address"), ("--websocket-listen", "websocket_address"), ("--metrics-listen", "metrics_address")],
)
def test_a_second_server_cannot_share_a_port(server, policies, flag, taken):
    assert f"change {flag}" in failure(policies / "adder.onnx", flag, getattr(server, taken).removeprefix("ws://"))


def test_cuda_never_falls_back_to_the_cpu(policies):
    assert "--device cuda needs" in failure(policies / "adder.onnx", "--device", "cuda", CUDA_VISIBLE_DEVICES="")


def test_probes_answer_beside_the_metrics(server):
    assert [server.probe(path) for path in ("/healthz", "/readyz?verbose", "/metrics", "/other")] == [
        200,
        200,
        200,
        404,
    ]


def test_series_exist_before_their_first_increase_and_logs_can_be_json(policies):
    with Server(policies / "adder.onnx", env=os.environ | {"PLAYCALL_LOG_FORMAT": "json"}) as server:
        codes = {sample.labels["code"]: sample.value for sample in server.samples("playcall_errors_total")}
        assert codes.items() >= {"INTERNAL": 0, "RESOURCE_EXHAUSTED": 0, "UNAUTHENTICATED": 0}.items()
        for name in ("load_failures_total", "episodes_total", "episode_returns", "draining"):
            assert [sample.value for sample in server.samples(f"playcall_{name}")] == [0]
        assert server.metric("playcall_max_games") == 200_000
        entries = [json.loads(line) for line in server.log().splitlines()]
    assert [list(entry) for entry in entries] == [["time", "level", "message"]] * 3
    assert (entries[0]["level"], entries[0]["message"][:15]) == ("info", "serving adder@1")


def test_mistakes_get_one_line(tmp_path):
    assert "missing.onnx does not exist" in failure(PLAYCALL_POLICIES=str(tmp_path / "missing.onnx"))
    assert "--listen takes HOST:PORT" in failure("--listen", "50051")
    assert "--max-queued-steps must be at least 1" in failure(PLAYCALL_MAX_QUEUED_STEPS="0")


def test_telemetry_is_off_before_the_runtime_is_imported():
    env = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    code = "import os, sys, playcall_server; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == "1 False\n"
