"""A server stays within the formula in operations.md while callers and files press all of its limits at once."""

import threading
from contextlib import ExitStack, contextmanager, suppress

import grpc
import numpy as np
from websockets.frames import Frame, Opcode

from playcall.formats.spec import PolicySpec, Space
from playcall.formats.tensors import encode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub
from tests.server.test_transport_limits import own_channel, tcp, unfinished, wide_act
from tests.server.test_websocket import HANDSHAKE, masked
from tests.support.memory import MiB, most_resident_bytes, peak_bytes
from tests.support.policies import FLOAT, write_adder, write_dawdler, write_policy
from tests.support.servers import Server
from tests.support.wire import actions, connect, floats, length_delimited, open_games, refusal, step, wait_until

LIMITS = {
    "games": 2000,
    "state_bytes": 16 * MiB,
    "message_bytes": 4 * MiB,
    "queued_steps": 2000,
    "calls_per_stream": 64,
    "buffer_bytes": 32 * MiB,
    "connections": 64,
    "policy_bytes": MiB,
    "run_bytes": 16 * MiB,
    "run_seconds": 1,
    "versions": 3,
}
RECORD_BUFFER_BYTES = 8 * MiB
ENDLESS = 1e12


def write_collector(path, *, free_rounds=1.0):
    """Its Loop keeps an output from each round. An observation gives the number of rounds and the output size."""
    spaces = (Space("", FLOAT, (2,)),)
    graph = f"""
        collector (float[batch, 2] observation) => (float[batch, 2] action)
        <float free = {{{float(free_rounds)}}}, bool always = {{1}}, int64[1] rows = {{0}}, int64 first = {{0}},
         int64[1] second = {{1}}>
        {{
            largest = ReduceMax<keepdims = 0>(observation, rows)
            asked = Gather(largest, first)
            excess = Sub(asked, free)
            rounds = Cast<to = 7>(excess)
            width = Gather(largest, second)
            size = Cast<to = 7>(width)
            kept = Loop(rounds, always) <
                body = collect (int64 round, bool going) => (bool still, float[width] output)
                {{
                    still = Identity(going)
                    output = ConstantOfShape(size)
                }}>
            nothing = ReduceSum<keepdims = 0>(kept)
            action = Add(observation, nothing)
        }}"""
    return write_policy(path, PolicySpec(observations=spaces, actions=spaces), graph)


def act(policy, rows):
    return wire.ActRequest(policy=policy, observations=[floats(rows)])


def frame(**call):
    return Frame(Opcode.BINARY, wire.PlayRequest(**call).SerializeToString()).serialize(mask=True)


@contextmanager
def capped(process, cap):
    """Kills the process once it has used more than `cap` bytes, as a container's limit would."""
    ended = threading.Event()

    def watch():
        while not ended.wait(0.02):
            if most_resident_bytes(process) > cap:
                process.kill()
                return

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()


def upgraded(server):
    connection = tcp(server.websocket_listen)
    connection.sendall(HANDSHAKE)
    assert b" 101 " in connection.recv(4096)
    return connection


def send(connection, load):
    with suppress(OSError):
        connection.sendall(load)


def fill_sessions_and_versions(stub):
    """Gives the sessions of "wide", which hold its state at the limit in each of its loaded versions."""
    wide = [handle for version in (2, 3, 4) for handle in open_games(stub, f"wide@{version}", count=6)]
    assert "--max-versions" in refusal("RESOURCE_EXHAUSTED", open_games, stub, "wide@1").message
    assert "--max-state-bytes" in refusal("RESOURCE_EXHAUSTED", open_games, stub, "wide", count=6).message
    for version in (1, 2, 3):
        assert "--max-run-bytes" in refusal("INTERNAL", stub.Act, act(f"collector@{version}", [[ENDLESS, 64]])).message
    open_games(stub, count=LIMITS["games"] - len(wide) - 1)
    assert "--max-games" in refusal("RESOURCE_EXHAUSTED", open_games, stub).message
    return wide


def overflow(connection, frames, flag):
    """Sends calls, and reads replies until one names the flag."""
    connection.sendall(frames)
    replies = b""
    while flag.encode() not in replies:
        content = connection.recv(2**16)
        assert content
        replies += content


def test_a_loop_that_collects_empty_outputs_is_held_to_the_limit_on_memory(tmp_path):
    with Server(write_collector(tmp_path / "npc.onnx"), f"--max-run-bytes={4 * MiB}", "--max-run-seconds=5") as server:
        stub, before = connect(server), most_resident_bytes(server.process)
        assert "--max-run-bytes" in refusal("INTERNAL", stub.Act, act("npc", [[ENDLESS, 0]])).message
        assert most_resident_bytes(server.process) - before < 100 * MiB
        assert actions(stub.Act(act("npc", [[3, 1]]))) == [[3, 1]]


def test_a_server_with_every_limit_pressed_stays_within_the_formula(tmp_path):
    folder = tmp_path / "policies"
    write_adder(folder / "adder.onnx")
    write_dawdler(folder / "dawdler.onnx", threshold=1)
    for version in (1, 2, 3, 4):
        write_adder(folder / f"wide/{version}.onnx", size=100_000, gain=version)
    for version in (1, 2, 3):
        write_collector(folder / f"collector/{version}.onnx", free_rounds=version)
    largest = max(path.stat().st_size for path in folder.rglob("*.onnx"))
    cap = peak_bytes(RECORD_BUFFER_BYTES, **LIMITS, policies=4, file_bytes=largest, uploads=2)
    flags = [f"--max-{name.replace('_', '-')}={value}" for name, value in LIMITS.items()]
    flags += ["--watch-interval=0.1", "--record", tmp_path / "recordings", "--record-buffer-bytes", RECORD_BUFFER_BYTES]

    with Server(folder, *flags) as server, capped(server.process, cap), ExitStack() as held:
        channel = own_channel(server, ("grpc.max_receive_message_length", -1))
        stub = PolicyServiceStub(channel)
        bystander = open_games(stub)
        wide = fill_sessions_and_versions(stub)
        seen = encode("", np.ones((len(wide), 100_000), np.uint8))
        stub.Step(recorded := wire.StepRequest(handles=wide, observations=[seen]))

        queue, *connections = [held.enter_context(upgraded(server)) for _ in range(61)]
        # Calls wait behind an endless run, and so keep a queue full while the rest is pressed.
        endless = stub.Act.future(act("dawdler", [[ENDLESS]]))
        wait_until(lambda: server.metric("playcall_queued_steps", policy="dawdler") or endless.done())
        overflow(queue, frame(act=act("dawdler", [[0]] * 990)) * 3, "--max-queued-steps")
        overflow(queue, frame(act=act("adder", [[0, 0]])) * 100, "--max-calls-per-stream")
        write_collector(folder / "collector/4.onnx", free_rounds=-ENDLESS)
        (folder / "wide/5.onnx").write_bytes(bytes(2 * MiB))

        for address in (server.address, server.websocket_listen, server.metrics_address) * 70:
            held.enter_context(tcp(address))
        expanding = masked(length_delimited(3, b"\x12\x00" * (2 * MiB - 8)))
        empty_tensors = b"\x81" + masked(b'{"step":{"observations":[' + b"{}," * 300_000 + b"{}]}}")[1:]
        loads = [frame(act=wide_act(1)) * 300, unfinished(19 * MiB), unfinished(19 * MiB, 1), expanding, empty_tensors]
        for connection, load in zip(connections, loads * 12, strict=True):
            threading.Thread(target=send, args=[connection, load], daemon=True).start()
        check = channel.unary_unary("/grpc.health.v1.Health/Check")
        large = length_delimited(1, bytes(19 * MiB))
        calls = [check.future(large, compression=kind) for kind in [grpc.Compression.Gzip, None] * 8]
        calls += [stub.Act.future(wide_act(10)) for _ in range(16)] + [stub.Step.future(recorded) for _ in range(4)]
        calls.append(stub.Act.future(act("collector@3", [[ENDLESS, 1]])))
        calls.append(oversized := stub.Act.future(wide_act(50)))

        steps = 0
        while steps < 300 or not all(call.done() for call in calls):
            steps += 1
            assert step(stub, bystander, [[1, 1]]) == [[steps, steps]]
        assert "--max-message-bytes" in oversized.details()
        assert "--max-run-seconds" in endless.details()
        wait_until(lambda: "collector/4.onnx" in server.log() and "--max-policy-bytes" in server.log())
        stub.Close(wire.CloseRequest(handles=wide, episode_ends=[True] * len(wide)))
        wait_until(lambda: server.metric("playcall_dropped_episodes_total", policy="wide"))
        assert server.probe("/healthz") == 200
        assert server.metric("playcall_errors_total", code="RESOURCE_EXHAUSTED") > 60
        assert most_resident_bytes(server.process) <= cap
        assert "Traceback" not in server.log()
