"""Starts the servers that Playcall is compared with. Each gives its address and its process id."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import grpc
import psutil

from benchmarks.serving import plain
from benchmarks.workers import PEERS, ROOT
from playcall.formats.spec import Space
from tests.support.servers import free_address

TRITON_SETTINGS = {"one-thread": (1, 1), "two-threads": (1, 2), "two-instances": (2, 1)}
"""Each is a model of its own: its instances, and the onnxruntime threads of each."""

_VERSION = "{}.{}".format(*sys.version_info)
_PACKAGES = PEERS / "lib" / f"python{_VERSION}" / "site-packages"
_TRITON = _PACKAGES / "pytriton" / "tritonserver"
_CONFIG = """
backend: "python"
max_batch_size: 64
input [{{name: "observation", data_type: {dtype}, dims: {dims}}}]
output [{{name: "action", data_type: TYPE_INT64, dims: [-1]}}]
sequence_batching {{max_sequence_idle_microseconds: 60000000, oldest {{max_candidate_sequences: {sequences}}}}}
instance_group [{{kind: KIND_CPU, count: {instances}}}]
parameters {{key: "policy", value {{string_value: "{policy}"}}}}
parameters {{key: "threads", value {{string_value: "{threads}"}}}}
"""


@contextmanager
def triton_server(policy: Path, observation: Space) -> Iterator[tuple[str, int]]:
    address = free_address()
    host, port = address.split(":")
    with TemporaryDirectory() as temporary:
        backends, models = Path(temporary, "backends"), Path(temporary, "models")
        shutil.copytree(_TRITON / "backends", backends)
        shutil.copy(_TRITON / "python_backend_stubs" / _VERSION / "triton_python_backend_stub", backends / "python")
        for name, (instances, threads) in TRITON_SETTINGS.items():
            (models / name / "1").mkdir(parents=True)
            # The back end ignores PYTHONPATH.
            (models / name / "1" / "model.py").write_text(
                f"import sys\nsys.path[:0] = {[str(ROOT), str(_PACKAGES)]}\n"
                "from benchmarks.serving.triton_model import TritonPythonModel\n"
            )
            dtype = "TYPE_FP32" if observation.dtype.kind == "f" else "TYPE_UINT8"
            shape = {"dtype": dtype, "dims": [-1, *observation.shape], "sequences": 256}
            config = _CONFIG.format(**shape, instances=instances, threads=threads, policy=policy)
            (models / name / "config.pbtxt").write_text(config)
        command = [f"{_TRITON}/bin/tritonserver", f"--model-repository={models}", f"--backend-directory={backends}"]
        command += ["--disable-auto-complete-config", "--allow-http=false", "--allow-metrics=false"]
        command += [f"--grpc-address={host}", f"--grpc-port={port}", "--log-info=false", "--log-warning=false"]
        libraries = f"{sysconfig.get_config_var('LIBDIR')}:{_PACKAGES / 'nvidia_pytriton.libs'}"
        environment = os.environ | {"LD_LIBRARY_PATH": libraries, "PYTHONHOME": sys.base_prefix}
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
            try:
                with grpc.insecure_channel(address, [("grpc.max_reconnect_backoff_ms", 200)]) as channel:
                    grpc.channel_ready_future(channel).result(timeout=60)
                yield address, server.pid
            finally:
                _end(server)


def _end(server: subprocess.Popen[bytes]) -> None:
    """SIGTERM first, so that Triton stops its back ends and frees their shared memory."""
    server.terminate()
    try:
        server.wait(15)
    except subprocess.TimeoutExpired:
        for process in (*psutil.Process(server.pid).children(recursive=True), server):
            process.kill()


@contextmanager
def plain_server(policy: Path, threads: int = 4) -> Iterator[tuple[str, int]]:
    address = free_address()
    # A forked child would inherit gRPC's threads in a broken state.
    process = multiprocessing.get_context("spawn").Process(target=plain.serve, args=(policy, address, threads))
    process.start()
    try:
        assert process.pid
        yield address, process.pid
    finally:
        process.kill()
