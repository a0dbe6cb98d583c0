"""Starts Triton. It uses its ONNX Runtime back end if TRITON_BACKENDS names a folder that has it, and else Python."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import grpc
import onnx
import psutil

from benchmarks.serving.models import ACTIONS, OBSERVATIONS
from benchmarks.serving.triton_graph import wrap
from benchmarks.serving.workloads import Workload
from benchmarks.workers import PEERS, ROOT
from tests.support.servers import free_address

_VERSION = "{}.{}".format(*sys.version_info)
_PACKAGES = PEERS / "lib" / f"python{_VERSION}" / "site-packages"
_TRITON = _PACKAGES / "pytriton" / "tritonserver"

_CONFIG = """
backend: "{backend}"
max_batch_size: {batch}
input [
  {{name: "observations", data_type: {dtype}, dims: {dims}}},
  {{name: "packed", data_type: TYPE_FP32, dims: [{games}, {columns}]}}
]
output [{{name: "actions", data_type: TYPE_INT64, dims: [{games}]}}]
sequence_batching {{
  max_sequence_idle_microseconds: 60000000
  {strategy}
  {state}
}}
instance_group [{{kind: KIND_CPU, count: {instances}}}]
parameters {{key: "intra_op_thread_count", value {{string_value: "{threads}"}}}}
parameters {{key: "inter_op_thread_count", value {{string_value: "1"}}}}
parameters {{key: "policy", value {{string_value: "{policy}"}}}}
"""
_STATE = """state [{{
    input_name: "state", output_name: "next_state", data_type: TYPE_FP32, dims: {dims}
    initial_state {{name: "zeros", data_type: TYPE_FP32, dims: {dims}, zero_data: true}}
  }}]"""


@dataclass(frozen=True)
class Settings:
    """One way to configure the model. Triton loads each as a model of its own."""

    instances: int = 1
    threads: int = 1
    """Of onnxruntime, in each instance."""
    direct: bool = False
    """The sequence batcher's strategy, which is otherwise `oldest`."""
    delay_microseconds: int = 0
    """How long a batch may wait to fill."""
    batch: int = 64


def settings_for(work: Workload) -> dict[str, Settings]:
    """The settings that are worth a trial. With the small policy, a second onnxruntime thread would only spin."""
    if work.by_latency:
        return {"oldest": Settings(), "direct": Settings(direct=True)}
    settings = {"one-instance": Settings(), "two-instances": Settings(instances=2)}
    if work.games == 1:
        # The clients work on one half of the sessions while Triton works on the other.
        settings["half-batches"] = Settings(batch=32, delay_microseconds=5000)
    else:
        settings["two-instances-unbatched"] = Settings(instances=2, batch=1)
    if work.model != "small":
        settings["two-threads"] = Settings(threads=2)
    return settings


def native_backends() -> Path | None:
    """The folder in TRITON_BACKENDS, if it has the ONNX Runtime back end."""
    folder = os.environ.get("TRITON_BACKENDS")
    return Path(folder) if folder and Path(folder, "onnxruntime", "libtriton_onnxruntime.so").exists() else None


@contextmanager
def triton_server(policy: Path, work: Workload) -> Iterator[tuple[str, int]]:
    """Gives the server's address and its process id."""
    address, backends = free_address(), native_backends()
    backend = "onnxruntime" if backends else "python"
    host, port = address.split(":")
    with TemporaryDirectory() as temporary:
        models = Path(temporary, "models")
        if not backends:
            backends = shutil.copytree(_TRITON / "backends", Path(temporary, "backends"))
            shutil.copy(_TRITON / "python_backend_stubs" / _VERSION / "triton_python_backend_stub", backends / "python")
        for name, settings in settings_for(work).items():
            _write_model(models / name, backend, policy, work, settings)
        command = [f"{_TRITON}/bin/tritonserver", f"--model-repository={models}", f"--backend-directory={backends}"]
        command += ["--disable-auto-complete-config", "--allow-http=false", "--allow-metrics=false"]
        command += [f"--grpc-address={host}", f"--grpc-port={port}", "--log-info=false", "--log-warning=false"]
        # With its default pool of 8 requests, Triton crashes under many steps on streams.
        command += ["--grpc-infer-allocation-pool-size=4096"]
        libraries = f"{sysconfig.get_config_var('LIBDIR')}:{_PACKAGES / 'nvidia_pytriton.libs'}"
        variables = {"LD_LIBRARY_PATH": libraries, "PYTHONHOME": sys.base_prefix, "ORT_DISABLE_TELEMETRY": "1"}
        with subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL) as server:
            try:
                with grpc.insecure_channel(address, [("grpc.max_reconnect_backoff_ms", 200)]) as channel:
                    grpc.channel_ready_future(channel).result(timeout=60)
                yield address, server.pid
            finally:
                _end(server)


def _write_model(folder: Path, backend: str, policy: Path, work: Workload, settings: Settings) -> None:
    observation, version, state = OBSERVATIONS[work.model], folder / "1", ""
    version.mkdir(parents=True)
    if backend == "python":
        # The back end ignores PYTHONPATH.
        (version / "model.py").write_text(
            f"import sys\nsys.path[:0] = {[str(ROOT), str(_PACKAGES)]}\n"
            "from benchmarks.serving.triton_model import TritonPythonModel\n"
        )
    else:
        model = wrap(policy, observation, work.games)
        onnx.save(model, version / "model.onnx")
        state = _STATE.format(dims=[each.dim_value for each in model.graph.input[-1].type.tensor_type.shape.dim[1:]])
    delay = f"max_queue_delay_microseconds: {settings.delay_microseconds}"
    # Each instance takes an equal share of the sequences.
    sequences = -(-work.processes * work.clients * work.loops // settings.instances)
    config = _CONFIG.format(
        backend=backend,
        batch=min(settings.batch, sequences),
        dtype="TYPE_FP32" if observation.dtype.kind == "f" else "TYPE_UINT8",
        dims=[work.games, *observation.shape],
        games=work.games,
        columns=2 + ACTIONS,
        strategy=f"direct {{{delay}}}"
        if settings.direct
        else f"oldest {{max_candidate_sequences: {sequences}, {delay}}}",
        state=state,
        instances=settings.instances,
        threads=settings.threads,
        policy=policy,
    )
    (folder / "config.pbtxt").write_text(config)


def _end(server: subprocess.Popen[bytes]) -> None:
    """SIGTERM first, so that Triton stops its back ends and frees their shared memory."""
    server.terminate()
    try:
        server.wait(15)
    except subprocess.TimeoutExpired:
        for process in (*psutil.Process(server.pid).children(recursive=True), server):
            process.kill()
