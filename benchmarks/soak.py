"""A server's memory and throughput with 100,000 games open, and its memory as games come and go.

Run it as `python -m benchmarks.soak`, on Linux. It uses the bare protocol, so that only the server is measured.
"""

import asyncio
import itertools
import os
import time
from collections.abc import Sequence
from importlib.resources import files
from typing import Annotated, Any

import grpc
import numpy as np
import typer

from playcall.errors import PlaycallError
from playcall.formats.reasons import error_from_proto
from playcall.formats.spec import PolicySpec, Space, bytes_of
from playcall.formats.tensors import encode
from playcall.terminal import run_command
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub
from tests.support.servers import Server

POLICY = "cartpole-memory"
COHORT = 1000
_THROUGHPUT_SECONDS = 5
_MEMORY_SAMPLES = 20
_ROUNDS_PER_TURNOVER = 10
_CALL_SECONDS = 60
_MIB = 2**20

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


class Cohort:
    """Games that share a stream, and step together."""

    def __init__(self, stub: Any, space: Space, seed: int) -> None:
        self._stub = stub
        self._stream = stub.Play()
        self._handles: Sequence[str] = []
        self._random = np.random.default_rng(seed)
        self._observations = encode("", self._random.normal(0, 0.1, (COHORT, *space.shape)).astype(space.dtype))
        self._departures = itertools.cycle(self._random.permutation(["close", "move", "drop"]))

    async def open(self, snapshots: Sequence[wire.Snapshot] = ()) -> None:
        reply = await self._call(open=wire.OpenRequest(policy=POLICY, count=COHORT, snapshots=snapshots))
        self._handles = reply.open.handles[:]

    async def step(self) -> None:
        starts = (self._random.random(COHORT) < 0.02).tolist()
        request = wire.StepRequest(
            handles=self._handles, observations=[self._observations], rewards=[1] * COHORT, episode_starts=starts
        )
        await self._call(step=request)

    async def replace(self) -> None:
        """The games leave, in each of three ways in turn, and as many come."""
        if (departure := next(self._departures)) == "drop":
            self._stream.cancel()
            self._stream = self._stub.Play()
            await self.open()
        else:
            reply = await self._call(close=wire.CloseRequest(handles=self._handles, want_snapshots=departure == "move"))
            await self.open(reply.close.snapshots)

    async def _call(self, **call: Any) -> wire.PlayResponse:
        async with asyncio.timeout(_CALL_SECONDS):
            await self._stream.write(wire.PlayRequest(**call))
            reply: wire.PlayResponse = await self._stream.read()
        if reply.HasField("error"):
            raise error_from_proto(reply.error)
        return reply


@app.command()
def main(
    minutes: Annotated[float, typer.Option(min=0, max=24 * 60, help="How long games come and go.")] = 10,
    games: Annotated[int, typer.Option(min=COHORT, max=150_000, help="Games open, in whole thousands.")] = 100_000,
) -> None:
    """Hold many games open on one server, then churn them and watch its memory."""
    policy = files("playcall_server") / "policies" / f"{POLICY}.onnx"
    with Server(policy, "--device", "cpu") as server:
        asyncio.run(_soak(server, games // COHORT, minutes * 60))


async def _soak(server: Server, cohort_count: int, seconds: float) -> None:
    async with grpc.aio.insecure_channel(server.address) as channel:
        stub = PolicyServiceStub(channel)
        spec = PolicySpec.from_proto((await stub.GetPolicy(wire.GetPolicyRequest(policy=POLICY))).policy.spec)
        empty, _ = _memory_and_games(server)
        cohorts = [Cohort(stub, spec.observations[0], seed) for seed in range(cohort_count)]
        for cohort in cohorts:
            await cohort.open()
            await cohort.step()
        full, games = _memory_and_games(server)
        state = bytes_of(spec.state)
        print(f"{games:,.0f} open games of {POLICY}, on {os.cpu_count()} cores")
        print(f"resident memory: {empty / _MIB:.0f} MiB empty, {full / _MIB:.0f} MiB full")
        print(f"per game: {(full - empty) / games:,.0f} bytes, of which {state:,} are the policy's state")
        print(f"throughput: {await _steps_per_second(cohorts):,.0f} steps/s")
        await _churn(cohorts, server, seconds)


async def _steps_per_second(cohorts: list[Cohort]) -> float:
    rounds, began = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < _THROUGHPUT_SECONDS:
        await asyncio.gather(*(cohort.step() for cohort in cohorts))
        rounds += 1
    return rounds * len(cohorts) * COHORT / elapsed


async def _churn(cohorts: list[Cohort], server: Server, seconds: float) -> None:
    print(f"{'seconds':>8}{'games replaced':>16}{'games open':>12}{'resident MiB':>14}")
    leaving, replaced, began = itertools.cycle(cohorts), 0, time.perf_counter()
    for sample in range(1, _MEMORY_SAMPLES + 1):
        while (elapsed := time.perf_counter() - began) < seconds * sample / _MEMORY_SAMPLES:
            for cohort in itertools.islice(leaving, max(1, len(cohorts) // _ROUNDS_PER_TURNOVER)):
                await cohort.replace()
                replaced += COHORT
            await asyncio.gather(*(cohort.step() for cohort in cohorts))
        memory, games = _memory_and_games(server)
        print(f"{elapsed:>8.0f}{replaced:>16,}{games:>12,.0f}{memory / _MIB:>14.1f}", flush=True)


def _memory_and_games(server: Server) -> tuple[float, float]:
    if not (memory := server.metric("process_resident_memory_bytes")):
        raise PlaycallError("the server reports its memory only on Linux")
    return memory, server.metric("playcall_open_games")


if __name__ == "__main__":
    run_command("benchmarks.soak")
