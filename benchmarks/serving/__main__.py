"""Usage: python -m benchmarks.serving [PATTERN]...  The patterns choose among the workloads."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from fnmatch import fnmatch
from typing import Any

from benchmarks import findings
from benchmarks.servers import playcall_server
from benchmarks.serving.contest import Contender, compare
from benchmarks.serving.models import OBSERVATIONS, policy_files
from benchmarks.serving.peers import TRITON_SETTINGS, plain_server, triton_server
from benchmarks.serving.rounds import LOAD
from benchmarks.serving.workloads import WORKLOADS, Workload
from benchmarks.workers import worker


def measure(work: Workload, *, triton_streams: bool) -> dict[str, Any]:
    """On fresh servers and clients."""
    model, policy = work.model, policy_files()[work.model]
    with ExitStack() as stack:
        start = stack.enter_context
        ours, theirs = ([start(worker(LOAD, peer=peer)) for _ in range(work.processes)] for peer in (False, True))
        triton = start(triton_server(policy, OBSERVATIONS[model]))
        contenders = {
            "Playcall": Contender(start(playcall_server({model: policy})), ours, "ours", [model]),
            "Triton": Contender(triton, theirs, "triton", list(TRITON_SETTINGS), triton_streams),
            "Plain grpcio": Contender(start(plain_server(policy)), ours, "plain", [model]),
        }
        return compare(work, contenders, policy)


def main(patterns: Sequence[str]) -> None:
    for name, work in WORKLOADS.items():
        if any(fnmatch(name, pattern) for pattern in patterns):
            # Triton crashes under 64 streams, and now and then under 64 loops on one stream.
            try:
                found = measure(work, triton_streams=work.clients == 1)
            except ChildProcessError as error:
                print(f"{error}; trying once more", file=sys.stderr)
                found = measure(work, triton_streams=work.clients == work.loops == 1)
            findings.keep("serving", name, found)


if __name__ == "__main__":
    main(sys.argv[1:] or ["*"])
