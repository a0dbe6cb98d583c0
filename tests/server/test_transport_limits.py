"""Connections, buffers and tokenless calls are limited, and a small game plays on beside whatever presses them."""

import asyncio
import resource
import socket
import threading
import time
from contextlib import ExitStack, suppress

import grpc
import numpy as np
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

import playcall
from playcall.formats.tensors import encode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub
from tests.server.test_websocket import answers, close_frame, dial, masked
from tests.support.certificates import tls_flags
from tests.support.memory import MiB, most_resident_bytes
from tests.support.servers import Server
from tests.support.wire import TRANSPORTS, Play, connect, length_delimited, open_games, refusal, wait_until

STEP = "/playcall.v1.PolicyService/Step"
WATCH = "/grpc.health.v1.Health/Watch"


def limited(policies, **limits):
    flags = [f"--max-{name.replace('_', '-')}={value}" for name, value in limits.items()]
    return Server(policies / "adder.onnx", policies / "wide.onnx", *flags)


def tcp(address):
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), timeout=30)


def own_channel(server, *options):
    return grpc.insecure_channel(server.address, [("grpc.use_local_subchannel_pool", 1), *options])


def wide_act(games):
    """Its reply is eight times its size."""
    return wire.ActRequest(policy="wide", observations=[encode("", np.ones((games, 100_000), np.uint8))])


def unfinished(size, opcode=2):
    """A frame that lacks its last byte."""
    return bytes([0x80 | opcode, 0xFF]) + size.to_bytes(8) + bytes(4 + size - 1)


@pytest.fixture(scope="module")
def tight(policies):
    with limited(policies, message_bytes=4 * MiB, buffer_bytes=32 * MiB) as server:
        yield server
        assert "Traceback" not in server.log()


@pytest.mark.parametrize("frames", [unfinished(8 * MiB, 1), b"\x01\x80" + bytes(4) + unfinished(8 * MiB, 0)], ids=len)
def test_unfinished_text_is_refused_soon_after_the_limit_for_json(tight, frames):
    with dial(tight) as connection:
        with suppress(OSError):
            connection.socket.sendall(frames)
        code, reason = close_frame(connection)
    assert (code, "for JSON" in reason) == (1009, True)


def test_a_call_too_large_for_the_buffers_is_refused_and_calls_give_their_memory_back(tight, transport):
    stub = PolicyServiceStub(own_channel(tight)) if transport == "grpc" else connect(tight, transport)
    assert "--max-buffer-bytes" in refusal("RESOURCE_EXHAUSTED", stub.Act, wide_act(30)).message
    assert {stub.Act(wide_act(2)).version for _ in range(80)} == {1}


def test_a_stalled_connection_gives_way_to_a_call_that_needs_its_memory(policies):
    with limited(policies, buffer_bytes=12 * MiB) as server, dial(server) as stalled:
        stalled.send(bytes(11 * MiB))
        assert wire.PlayResponse.FromString(stalled.recv(30)).HasField("error")
        stub = connect(server)

        def has_given_way():
            with suppress(grpc.RpcError):
                return stub.Act(wide_act(2)).version == 1

        wait_until(has_given_way)
        assert "which others needed; see --max-buffer-bytes" in close_frame(stalled)[1]


def test_requests_that_wait_behind_unread_replies_are_all_answered_in_order(policies):
    with limited(policies) as server, dial(server, max_queue=1) as connection:
        handles = open_games(connect(server), "wide")
        seen = encode("", np.ones((1, 100_000), np.uint8))
        connect(server).Step(wire.StepRequest(handles=handles, observations=[seen]))
        repeat = wire.StepRequest(handles=handles, observations=[seen], step_numbers=[1], want_snapshots=True)
        frames = b"".join(masked(wire.PlayRequest(id=n, step=repeat).SerializeToString()) for n in range(200))
        threading.Thread(target=connection.socket.sendall, args=[frames], daemon=True).start()
        responses = (wire.PlayResponse.FromString(connection.recv(30)) for _ in range(200))
        assert [(each.id, len(each.step.snapshots)) for each in responses] == [(n, 1) for n in range(200)]


def test_each_port_takes_only_so_many_connections_until_some_close(policies):
    def grpc_is_full():
        idle.enter_context(tcp(server.address))
        with own_channel(server) as channel:
            call = PolicyServiceStub(channel).ListPolicies.future(wire.ListPoliciesRequest())
            return call.code() == grpc.StatusCode.UNAVAILABLE

    with limited(policies, connections=4) as server:
        with ExitStack() as idle:
            for address in (server.address, server.websocket_listen) * 8:
                idle.enter_context(tcp(address))
            refused = idle.enter_context(tcp(server.websocket_listen)).recv(4096)
            assert refused.startswith(b"HTTP/1.1 503") and b"--max-connections" in refused
            wait_until(grpc_is_full, seconds=5)
        for address in map(server.address_for, TRANSPORTS):
            with playcall.connect(address, wait=30) as client:
                assert len(client.policies()) == 2


@pytest.mark.parametrize("encrypted", [False, True])
def test_the_client_names_the_limit_on_connections(policies, keys, encrypted):
    flags, tls = (tls_flags(keys), playcall.Tls(ca=keys / "server.pem")) if encrypted else ((), False)
    with Server(policies / "adder.onnx", "--max-connections=1", *flags) as server, ExitStack() as idle:
        for address in map(server.address_for, TRANSPORTS):
            idle.enter_context(playcall.connect(address, tls=tls, wait=30))
            with pytest.raises(playcall.Unavailable, match="--max-connections"):
                playcall.connect(address, tls=tls)


def test_one_grpc_connection_takes_only_so_many_streams(policies):
    with limited(policies, connections=4) as server, ExitStack() as streams:
        stub = connect(server)
        # The connections that showed the server to be listening may still hold its places.
        stub.ListPolicies(wire.ListPoliciesRequest(), wait_for_ready=True, timeout=30)
        for _ in range(4):
            assert streams.enter_context(Play(stub)).open()
        assert "--max-connections" in refusal("RESOURCE_EXHAUSTED", Play(stub).receive).message


def test_idle_connections_and_long_headers_keep_no_probe_from_the_metrics_port(tight):
    with ExitStack() as idle:
        first, *_, last = [idle.enter_context(tcp(tight.metrics_address)) for _ in range(100)]
        assert (tight.probe("/healthz"), first.recv(1)) == (200, b"")
        last.sendall(b"GET /healthz HTTP/1.1\r\n".ljust(2**16, b"x"))
        assert b" 431 " in last.recv(100)


def test_with_no_descriptor_left_connections_are_refused_and_the_log_stays_short(policies):
    with limited(policies) as server, dial(server) as playing, ExitStack() as idle:
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (64, 64))
        *_, last = [idle.enter_context(tcp(server.websocket_listen)) for _ in range(100)]
        assert b"ulimit -n" in last.recv(4096)
        assert answers(playing)
        assert len(server.log().splitlines()) < 30


def test_connections_are_fitted_to_the_limit_on_open_files(policies):
    with limited(policies, connections=2**31) as server:
        wait_until(lambda: "the limit on open files allows only" in server.log())


def test_health_and_reflection_take_only_small_uncompressed_requests(tight):
    channel, large = own_channel(tight), "x" * 5000
    check = health_pb2_grpc.HealthStub(channel).Check
    reflect = reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo
    with pytest.raises(grpc.RpcError, match="limit of 4096 bytes"):
        check(health_pb2.HealthCheckRequest(service=large))
    with pytest.raises(grpc.RpcError, match="limit of 4096 bytes"):
        next(reflect(iter([reflection_pb2.ServerReflectionRequest(list_services=large)])))
    with pytest.raises(grpc.RpcError, match=r"(?s)UNIMPLEMENTED.*gzip"):
        check(health_pb2.HealthCheckRequest(service=large), compression=grpc.Compression.Gzip)
    assert check(health_pb2.HealthCheckRequest()).status == health_pb2.HealthCheckResponse.SERVING


def test_strangers_large_or_silent_health_checks_take_little_memory_and_delay_no_probe(policies, tmp_path):
    (tokens := tmp_path / "tokens").write_text("secret")
    with Server(policies / "adder.onnx", "--token-file", tokens) as server:
        channel, before, done = own_channel(server), most_resident_bytes(server.process), threading.Event()
        method, large = "/grpc.health.v1.Health/Check", length_delimited(1, bytes(60 * MiB))
        silent = [channel.stream_unary(method).future(iter(done.wait, True)) for _ in range(50)]
        for call in [channel.unary_unary(each).future(large) for each in [method, WATCH] * 2]:
            call.code()
        reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=30)
        done.set()
        assert reply.status == health_pb2.HealthCheckResponse.SERVING and all(call.code() for call in silent)
        assert most_resident_bytes(server.process) - before < 100 * MiB


def test_a_late_health_request_gets_the_answer_that_a_prompt_one_would(policies, tmp_path):
    def late(service):
        time.sleep(0.2)
        yield health_pb2.HealthCheckRequest(service=service).SerializeToString()

    (tokens := tmp_path / "tokens").write_text("secret")
    with Server(policies / "adder.onnx", "--token-file", tokens) as server, own_channel(server) as channel:
        read, check = health_pb2.HealthCheckResponse.FromString, "/grpc.health.v1.Health/Check"
        assert channel.stream_unary(check).future(late("stranger")).code() == grpc.StatusCode.NOT_FOUND
        assert read(channel.stream_unary(check)(late(""))).status == health_pb2.HealthCheckResponse.SERVING
        assert read(next(channel.stream_stream(WATCH)(late("")))).status == health_pb2.HealthCheckResponse.SERVING


def test_silent_health_calls_give_way_to_a_probe(tight):
    async def probe_among_silent_calls():
        async with grpc.aio.insecure_channel(tight.address) as channel:
            silent = [channel.stream_unary("/grpc.health.v1.Health/Check")() for _ in range(1100)]
            ended, waiting = await asyncio.wait(
                [asyncio.create_task(call.code()) for call in silent], return_when=asyncio.FIRST_COMPLETED
            )
            reply = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
            return reply.status, ended.pop().result(), sum(not each.done() for each in waiting) > 1000

    expected = health_pb2.HealthCheckResponse.SERVING, grpc.StatusCode.UNAVAILABLE, True
    assert asyncio.run(probe_among_silent_calls()) == expected


def test_a_call_does_not_pass_a_long_one_that_was_sent_before_it(stub):
    with Play(stub) as play:
        play.send(id=1, step=wire.StepRequest(handles=["stranger"] * 100_000))
        play.send(id=2, list_policies={})
        assert [play.receive().id, play.receive().id] == [1, 2]


def test_a_refused_unary_call_does_not_keep_its_request(policies):
    with limited(policies) as server:
        call, before = own_channel(server).unary_unary(STEP), most_resident_bytes(server.process)
        for _ in range(20):
            refusal("NOT_FOUND", call, length_delimited(1, bytes(8 * MiB)))
        assert most_resident_bytes(server.process) - before < 100 * MiB
