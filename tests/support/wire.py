"""Calls as protobuf messages, over either transport, with no Playcall client in between."""

import queue
import threading
import time
from contextlib import suppress
from functools import partialmethod

import grpc
import numpy as np
import pytest
from google.protobuf.wrappers_pb2 import BytesValue
from grpc_status import rpc_status
from websockets import ConnectionClosed
from websockets.sync import client as websocket

from playcall.formats.reasons import error_from_proto, status_code
from playcall.formats.tensors import decode, encode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub

TRANSPORTS = ["grpc", "websocket"]


def connect(server, transport="grpc"):
    if transport == "websocket":
        return WebSocketStub(server.websocket_address)
    return PolicyServiceStub(grpc.insecure_channel(server.address))


class Refused(grpc.RpcError):
    """An error on a stream, as the unary call would have reported it."""

    def code(self):
        return status_code(type(error_from_proto(self.args[0])))

    def details(self):
        return self.args[0].message


class WebSocketStub:
    """Offers what the gRPC stub does. Its unary calls share one connection."""

    def __init__(self, url, **options):
        self._url, self._options, self._shared = url, options, None

    def dial(self):
        return websocket.connect(self._url, max_size=None, ping_interval=None, proxy=None, **self._options).__enter__()

    def _unary(self, name, request):
        self._shared = self._shared or self.dial()
        self._shared.send(wire.PlayRequest(**{name: request}).SerializeToString())
        while (response := wire.PlayResponse.FromString(self._shared.recv(60))).HasField("draining"):
            pass
        if response.HasField("error"):
            raise Refused(response.error)
        return getattr(response, name)

    ListPolicies = partialmethod(_unary, "list_policies")
    GetPolicy = partialmethod(_unary, "get_policy")
    GetStats = partialmethod(_unary, "get_stats")
    Open = partialmethod(_unary, "open")
    Step = partialmethod(_unary, "step")
    Close = partialmethod(_unary, "close")
    Act = partialmethod(_unary, "act")

    def Play(self, requests):
        return WebSocketCall(self.dial(), requests)


class WebSocketCall:
    def __init__(self, connection, requests):
        self.connection = connection
        threading.Thread(target=self._send, args=[requests], daemon=True).start()

    def _send(self, requests):
        with suppress(ConnectionClosed):
            for request in requests:
                self.connection.send(request.SerializeToString())

    def __next__(self):
        return wire.PlayResponse.FromString(self.connection.recv(60))

    def cancel(self):
        self.connection.close_socket()


def floats(rows, name=""):
    return encode(name, np.array(rows, np.float32))


def step_request(handles, observations, **fields):
    return wire.StepRequest(handles=handles, observations=[floats(observations)], **fields)


def open_games(stub, policy="adder", **fields):
    return list(stub.Open(wire.OpenRequest(policy=policy, **fields)).handles)


def step(stub, handles, observations, **fields):
    """The actions, as lists."""
    return actions(stub.Step(step_request(handles, observations, **fields)))


def actions(response):
    return decode(response.actions[0]).tolist()


def refusal(code, call, *arguments, **fields):
    """The CallError of a unary call, which must fail with the status of that name."""
    with pytest.raises(grpc.RpcError) as caught:
        call(*arguments, **fields)
    assert caught.value.code().name == code, caught.value.details()
    if caught.type is Refused:
        return caught.value.args[0]
    error = wire.CallError()
    assert rpc_status.from_call(caught.value).details[0].Unpack(error)
    return error


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


class Play:
    """One Play stream, which `with` cancels at its end."""

    def __init__(self, stub):
        self._requests = queue.Queue()
        self.responses = stub.Play(iter(self._requests.get, None))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.responses.cancel()
        self.finish_sending()

    def send(self, **fields):
        self._requests.put(wire.PlayRequest(**fields))

    def finish_sending(self):
        self._requests.put(None)

    def receive(self):
        return next(self.responses)

    def call(self, **fields):
        self.send(**fields)
        return self.receive()

    def open(self, policy="adder", **fields):
        return list(self.call(open=wire.OpenRequest(policy=policy, **fields)).open.handles)


def length_delimited(number, content):
    """One protobuf field, which need not hold what its message expects."""
    return bytes([number << 3 | 2]) + BytesValue(value=content).SerializeToString()[1:].ljust(1, b"\0")
