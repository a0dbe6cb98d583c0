"""A minimal grpcio policy server: a thread pool, state in a dictionary, and a unary call for each batch of games.

It is as fast as such a server can simply be made: raw bytes on the wire, one onnxruntime thread that does not spin,
no checks and no metrics.
"""

import multiprocessing
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc

from benchmarks.serving.bare import BareModel, State
from benchmarks.serving.script import Inputs
from playcall.formats.tensors import decode, encode
from playcall.v1 import policy_service_pb2 as wire
from tests.support.servers import free_address


class _PlainServicer:
    def __init__(self, policy: Path) -> None:
        self._model = BareModel(policy, threads=1)
        self._states: dict[str, State] = {}

    def open(self, request: wire.OpenRequest, context: grpc.ServicerContext) -> wire.OpenResponse:
        handle = uuid.uuid4().hex
        self._states[handle] = []
        return wire.OpenResponse(handles=[handle])

    def step(self, request: wire.StepRequest, context: grpc.ServicerContext) -> wire.StepResponse:
        handle, inputs = request.handles[0], Inputs.unpack(*map(decode, request.observations))
        state = self._states[handle] or self._model.initial_state(len(inputs.rewards))
        action, self._states[handle] = self._model.step(inputs, state)
        return wire.StepResponse(actions=[encode("", action)])


@contextmanager
def plain_server(policy: Path, threads: int = 4) -> Iterator[tuple[str, int]]:
    """Gives the server's address and its process id."""
    address = free_address()
    # A forked child would inherit gRPC's threads in a broken state.
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=(policy, address, threads))
    process.start()
    try:
        assert process.pid
        yield address, process.pid
    finally:
        process.kill()


def _serve(policy: Path, address: str, threads: int) -> None:
    servicer = _PlainServicer(policy)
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
