"""What a GPU gives. Usage: python -m benchmarks.gpu [PATTERN]...  The patterns choose among workloads and cases."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from fnmatch import fnmatch
from typing import Any

from benchmarks import findings
from benchmarks.servers import playcall_server
from benchmarks.serving.contest import Contender, compare
from benchmarks.serving.models import policy_files
from benchmarks.serving.rounds import LOAD
from benchmarks.serving.workloads import WORKLOADS, Workload
from benchmarks.training.cases import CASES
from benchmarks.training.speed import compare_speeds
from benchmarks.workers import worker

_WORK = "small-lone", "small-vectors", "atari-loops", "atari-vectors"


def compare_devices(work: Workload) -> dict[str, Any]:
    policy = policy_files()[work.model]
    with ExitStack() as stack:
        start = stack.enter_context
        clients = [start(worker(LOAD)) for _ in range(work.processes)]
        servers = {device: start(playcall_server({work.model: policy}, device=device)) for device in ("cuda", "cpu")}
        contenders = {device: Contender(server, clients, "ours", [work.model]) for device, server in servers.items()}
        return compare(replace(work, share_of_limit=None), contenders, policy)


def main(patterns: Sequence[str]) -> None:
    def chosen(name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in patterns)

    for name in filter(chosen, _WORK):
        findings.keep("gpu serving", name, compare_devices(WORKLOADS[name]))
    for name in filter(chosen, CASES):
        findings.keep("gpu training", name, compare_speeds(name, "cuda"))


if __name__ == "__main__":
    main(sys.argv[1:] or ["*"])
