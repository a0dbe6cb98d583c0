"""Writes the findings into docs/performance.md, and draws its chart. Run it as `python -m benchmarks.report`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import Any

from benchmarks import findings
from benchmarks.chart import draw_chart
from benchmarks.serving.capacity import REAL_TIME
from benchmarks.serving.contenders import CONTENDERS
from benchmarks.serving.workloads import WORKLOADS, Workload
from benchmarks.tables import write_table
from benchmarks.training.cases import CASES
from benchmarks.training.gains import GAINS
from benchmarks.training.speed import TRAINERS

_TRANSPORTS = "grpc", "websocket"
_SERVERS = *_TRANSPORTS, "release", "triton", "plain"
_NOT_RUN = "not run"

Found = dict[str, Any]
Row = Sequence[str]
Table = tuple[Row, list[Row]]
"""The columns' titles, and the rows."""


def spread(values: Sequence[float], form: str = ",.0f") -> str:
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> float:
    """Round by round, because the machine's speed drifts least between neighbouring rounds."""
    return median(our / their for our, their in zip(ours, theirs, strict=True))


def verdict(measured: float, target: float | None, form: str, *, at_most: bool = False) -> str:
    if target is None:
        return f"{measured:{form}}"
    met = measured <= target if at_most else measured >= target
    return f"**{measured:{form}}** ({target:{form}})" if met else f"{measured:{form}}, missed ({target:{form}})"


def cells(found: Found, names: Sequence[str], cell: Callable[[Any], str]) -> list[str]:
    return [cell(found[name]) if name in found else _NOT_RUN for name in names]


def ratio_cells(work: Workload, speeds: dict[str, list[float]], baseline: str, form: str = ".2f") -> Iterator[str]:
    """One for each transport, with its target."""
    ratios = {name: ratio(speeds[name], speeds[baseline]) for name in _TRANSPORTS if {name, baseline} <= speeds.keys()}
    for name in _TRANSPORTS:
        if name in ratios:
            for_the_best = work.targets.get(("best", baseline)) if ratios[name] == max(ratios.values()) else None
            yield verdict(ratios[name], work.targets.get((name, baseline), for_the_best), form)
        else:
            yield _NOT_RUN


def serving_tables(serving: Found) -> list[Table]:
    rates: list[Row] = []
    ratios: list[Row] = []
    shares: list[Row] = []
    costs: list[Row] = []
    secured: list[Row] = []
    for work, found in ((work, serving[name]) for name, work in WORKLOADS.items() if name in serving):
        title, speeds = f"{work.model}, {work.title}", {name: work.speeds(each) for name, each in found.items()}
        rate = _latency if work.by_latency else _throughput
        rates.append((title, *cells(found, _SERVERS, rate)))
        ratios.append((title, *ratio_cells(work, speeds, "release"), *ratio_cells(work, speeds, "triton")))
        costs.append((title, *cells(found, _SERVERS, _cpu_per_step)))
        if "limit" in found:
            shares.append((title, _throughput(found["limit"]), *ratio_cells(work, speeds, "limit", ".0%")))
        if "wss" in found and "grpc-tls" in found:
            times = ratio(speeds["wss"], speeds["grpc-tls"])
            secured.append((title, *cells(found, ("grpc-tls", "wss"), rate), f"{times:.2f}"))
    titles = [CONTENDERS[name] for name in _SERVERS]
    baselines = [f"{transport}, times {other}" for other in ("the first release", "Triton") for transport in titles[:2]]
    return [
        (("Speed (target)", *baselines), ratios),
        (("Steps per second", *titles), rates),
        (("Share of the limit (target)", "The limit, steps per second", *titles[:2]), shares),
        (("CPU per step, µs: server + clients", *titles), costs),
        (("Steps per second, encrypted", "gRPC with TLS", "wss", "wss, times gRPC"), secured),
    ]


def _latency(found: Found) -> str:
    return f"{spread(found['median_ms'], '.3f')} ms"


def _throughput(found: Found) -> str:
    return spread(found["steps_per_second"])


def _cpu_per_step(found: Found) -> str:
    return f"{median(found['server_microseconds']):,.1f} + {median(found['client_microseconds']):,.1f}"


def in_process_table(found: Found) -> Table:
    rows: list[Row] = []
    if lone := found.get("in-process-lone"):
        steps = (f"{spread([1e6 / rate for rate in lone[side]])} µs a step" for side in ("playcall", "limit"))
        times = verdict(ratio(lone["limit"], lone["playcall"]), 4, ".1f", at_most=True)
        rows.append(("small, one game", *steps, f"{times} times as long"))
    if vector := found.get("in-process-vector"):
        steps = (f"{spread(vector[side])} steps per second" for side in ("playcall", "limit"))
        share = verdict(ratio(vector["playcall"], vector["limit"]), 0.6, ".0%")
        rows.append(("small, 64 games per call", *steps, f"{share} of the limit"))
    return ("In-process", "`playcall_server.load`", "Bare onnxruntime", "Ratio (target)"), rows


def real_time_table(real_time: Found) -> Table:
    rows: list[Row] = []
    for work, found in ((work, real_time[name]) for name, work in REAL_TIME.items() if name in real_time):
        held = cells(found, _SERVERS[:3], lambda each: f"{each['games']:,}")
        counts = {name: [each["games"]] for name, each in found.items() if each["games"] or name != "release"}
        rows.append((f"{work.model}, {work.title}", *held, *ratio_cells(work, counts, "release")))
    titles = [CONTENDERS[name] for name in _SERVERS[:3]]
    return ("Games held at 60 Hz", *titles, *(f"{title}, times the first release" for title in titles[:2])), rows


def idle_table(found: Found) -> Table:
    figures: list[tuple[str, Callable[[Found], float], float, str]] = [
        ("CPU, % of a core", lambda each: each["percent_of_a_core"], 1, ".1f"),
        ("Memory, MB", lambda each: each["megabytes"], 120, ".0f"),
        ("Start, s", lambda each: median(each["start_seconds"]), 1, ".2f"),
    ]
    rows: list[Row] = []
    for title, figure, target, form in figures if found else ():
        row = [title]
        for name, most in zip(_SERVERS[:3], (target, target, None), strict=True):
            row.append(verdict(figure(found[name]), most, form, at_most=True) if name in found else _NOT_RUN)
        rows.append(row)
    return ("Idle server (at most)", "Default", "With WebSocket", "First release"), rows


def growth_table(found: Found) -> Table:
    rows: list[Row] = [
        (f"{int(games):,}", spread(each["microseconds"], ".1f"), f"{each['megabytes']:.0f}")
        for games, each in found.items()
    ]
    return ("Open games", "Server CPU per step, µs", "Server's peak memory, MB"), rows


def training_table(training: Found) -> Table:
    rows: list[Row] = []
    for case, found in ((case, training[name]) for name, case in CASES.items() if name in training):
        ratios = (
            verdict(ratio(found["playcall"], found[side]), target, ".2f") if side in found else _NOT_RUN
            for side, target in (("release", None), ("sb3", case.times))
        )
        rows.append((case.title, *cells(found, list(TRAINERS), spread), *ratios))
    columns = *TRAINERS.values(), "Times the first release", "Times Stable-Baselines3 (target)"
    return ("Training steps per second", *columns), rows


def gain_table(gains: Found) -> Table:
    rows: list[Row] = [
        (gain.title, spread(found["playcall"]), spread(found["baseline"]), verdict(found["times"], gain.times, ".2f"))
        for gain, found in ((gain, gains[name]) for name, gain in GAINS.items() if name in gains)
    ]
    return ("Recipe", "Steps per second", "Baseline", "Times the baseline (target)"), rows


def race_table(races: Found) -> Table:
    rows: list[Row] = []
    for case, found in ((case, races[name]) for name, case in CASES.items() if name in races):
        times = (
            ", ".join(f"{run['seconds']:.0f}" if run["best"] >= case.score else "not reached" for run in found[side])
            for side in ("playcall", "sb3")
        )
        rows.append((case.title, f"{case.score:g}", *times))
    return ("Seconds to the score, by seed", "Score", "Playcall", "Stable-Baselines3"), rows


def main() -> None:
    found = defaultdict[str, Any](dict, findings.load())
    for columns, rows in (
        *serving_tables(found["serving"]),
        in_process_table(found["in-process"]),
        real_time_table(found["60 Hz"]),
        idle_table(found["capacity"].get("idle", {})),
        growth_table(found["capacity"].get("growth", {})),
        training_table(found["training"]),
        gain_table(found["gain"]),
        race_table(found["race"]),
    ):
        write_table("performance.md", columns, rows)
    draw_chart(found)


if __name__ == "__main__":
    main()
