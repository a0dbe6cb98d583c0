"""Calls through the generated stubs alone, with no client library in between."""

import queue
import time

import grpc
import numpy as np
import pytest
from grpc_status import rpc_status

from playcall.formats.tensors import decode, encode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub


def connect(server):
    return PolicyServiceStub(grpc.insecure_channel(server.address))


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
    error = wire.CallError()
    assert rpc_status.from_call(caught.value).details[0].Unpack(error)
    return error


def wait_until(condition):
    deadline = time.monotonic() + 30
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
