"""Each server that is measured, with the client processes that load it."""

import subprocess
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.serving.load import Load
from benchmarks.serving.models import policy_files
from benchmarks.serving.plain import plain_server
from benchmarks.serving.rounds import LOAD, Round, run_round
from benchmarks.serving.triton import settings_for, triton_server
from benchmarks.serving.workloads import Workload
from benchmarks.workers import PEERS, WorkerProcess, worker
from tests.support.servers import Server

CONTENDERS = {
    "grpc": "gRPC",
    "websocket": "WebSocket",
    "triton": "Triton",
    "plain": "Plain grpcio",
    "grpc-tls": "gRPC with TLS",
    "wss": "wss",
}


@dataclass(frozen=True)
class Contender:
    address: str
    server_pid: int
    workers: Sequence[WorkerProcess]
    models: Sequence[str]
    client_module: str = "ours"
    can_stream: bool = False
    ca: str = ""

    def configurations(self, work: Workload, seconds: float) -> list[Load]:
        """Each kind of client that suits the workload, with each model. The first is the asyncio client."""
        styles = ["asynchronous"] + ["blocking"] * (work.clients == work.loops == 1) + ["streaming"] * self.can_stream
        return [
            replace(work.load(f"{self.client_module}.{style}", self.address, model, seconds), ca=self.ca)
            for style in styles
            for model in self.models
        ]

    def run(self, load: Load) -> Round:
        return run_round(self.workers, load, self.server_pid)


@contextmanager
def start_contenders(names: Collection[str], work: Workload, *, device: str = "cpu") -> Iterator[dict[str, Contender]]:
    """Starts fresh processes, which all serve the same policy file. Playcall's two transports share a server."""
    policy, found = policy_files()[work.model], dict[str, Contender]()
    arguments = f"{work.model}={policy}", "--device", device
    with ExitStack() as stack:
        start = stack.enter_context

        def workers(venv: Path | None = None) -> list[WorkerProcess]:
            return [start(worker(LOAD, venv=venv)) for _ in range(work.processes)]

        def add_transports(grpc: str, websocket: str, *flags: object, ca: str = "") -> None:
            server = start(Server(*arguments, *flags, websocket=websocket in names))
            found[grpc] = Contender(server.address, server.process.pid, ours, [work.model], ca=ca)
            if websocket in names:
                found[websocket] = replace(found[grpc], address=server.websocket_address)

        ours = workers()
        if "grpc" in names or "websocket" in names:
            add_transports("grpc", "websocket")
        if work.with_tls and ("grpc-tls" in names or "wss" in names):
            certificate, key = _self_signed(Path(start(TemporaryDirectory())))
            add_transports("grpc-tls", "wss", "--tls-cert", certificate, "--tls-key", key, ca=str(certificate))
        if "triton" in names:
            address, pid = start(triton_server(policy, work))
            models = list(settings_for(work))
            found["triton"] = Contender(address, pid, workers(venv=PEERS), models, "triton", can_stream=True)
        if "plain" in names:
            found["plain"] = Contender(*start(plain_server(policy)), ours, [work.model], "plain")
        yield {name: found[name] for name in names if name in found}


def _self_signed(folder: Path) -> tuple[Path, Path]:
    certificate, key = folder / "server.pem", folder / "server.key"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=server"
    command = ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    return certificate, key
