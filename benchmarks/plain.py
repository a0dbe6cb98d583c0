"""The usual home-made policy server: a thread pool, state in a dictionary, and a unary call for each step.

It is given a fair chance: raw bytes on the wire, one onnxruntime thread that does not spin, no checks and no metrics.
"""

import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc
import numpy as np

from benchmarks.serving.bare import Bare, State
from playcall.formats.members import Array
from playcall.formats.tensors import decode, encode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub


class _Servicer:
    def __init__(self, policy: Path) -> None:
        self._model = Bare(policy, threads=1)
        self._states: dict[str, State] = {}

    def open(self, request: wire.OpenRequest, context: grpc.ServicerContext) -> wire.OpenResponse:
        handle = uuid.uuid4().hex
        self._states[handle] = []
        return wire.OpenResponse(handles=[handle])

    def step(self, request: wire.StepRequest, context: grpc.ServicerContext) -> wire.StepResponse:
        handle, observations = request.handles[0], decode(request.observations[0])
        state = [] if request.episode_starts[0] else self._states[handle]
        action, self._states[handle] = self._model.step(
            observations, state or self._model.initial_state(len(observations))
        )
        return wire.StepResponse(actions=[encode("", action)])


def serve(policy: Path, address: str, threads: int) -> None:
    servicer = _Servicer(policy)
    handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
        "Open": grpc.unary_unary_rpc_method_handler(
            servicer.open, wire.OpenRequest.FromString, wire.OpenResponse.SerializeToString
        ),
        "Step": grpc.unary_unary_rpc_method_handler(
            servicer.step, wire.StepRequest.FromString, wire.StepResponse.SerializeToString
        ),
    }
    server = grpc.server(ThreadPoolExecutor(threads))
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("playcall.v1.PolicyService", handlers)])
    server.add_insecure_port(address)
    server.start()
    server.wait_for_termination()


class PlainGames:
    """A vector of games on that server, which takes a call for each."""

    def __init__(self, stub: PolicyServiceStub, count: int) -> None:
        self._stub = stub
        opened = (stub.Open(wire.OpenRequest(), wait_for_ready=True, timeout=30) for _ in range(count))
        self._handles = [reply.handles[0] for reply in opened]

    def step(self, observations: Array, starts: Array) -> Array:
        replies = [
            self._stub.Step(wire.StepRequest(handles=[handle], observations=[encode("", row)], episode_starts=[start]))
            for handle, row, start in zip(self._handles, observations[:, None], starts.tolist(), strict=True)
        ]
        return np.concatenate([decode(reply.actions[0]) for reply in replies])


@contextmanager
def plain_games(address: str, count: int) -> Iterator[PlainGames]:
    with grpc.insecure_channel(address) as channel:
        yield PlainGames(PolicyServiceStub(channel), count)
