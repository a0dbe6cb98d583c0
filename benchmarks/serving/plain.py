"""A minimal grpcio policy server: a thread pool, state in a dictionary, and a unary call for each batch of games.

It is as fast as such a server can simply be made: raw bytes on the wire, one onnxruntime thread that does not spin,
no checks and no metrics.
"""

import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc

from benchmarks.serving.bare import BareModel, State
from playcall.formats.tensors import decode, encode
from playcall.v1 import policy_service_pb2 as wire


class _PlainServicer:
    def __init__(self, policy: Path) -> None:
        self._model = BareModel(policy, threads=1)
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
