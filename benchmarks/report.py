"""Writes the findings into the tables of the docs, and draws the chart. Run it as `python -m benchmarks.report`."""

from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import Any

from benchmarks import findings
from benchmarks.chart import draw_chart
from benchmarks.npcs.__main__ import LANGUAGES
from benchmarks.serving.contenders import CONTENDERS
from benchmarks.serving.workloads import WORKLOADS
from benchmarks.tables import write_table
from benchmarks.training.cases import CASES, TRAINERS

_TRANSPORTS = "grpc", "websocket"
_SERVERS = *_TRANSPORTS, "triton", "plain"
_NOT_RUN = "not run"

Found = dict[str, Any]
Row = Sequence[str]
Table = list[Row]
"""The first row holds the columns' titles."""


def spread(values: Sequence[float], form: str = ",.0f") -> str:
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def ratio(speeds: Found, ours: str, theirs: str, form: str = ".2f") -> str:
    """Compares round by round, because the machine's speed drifts least between neighbouring rounds."""
    if ours not in speeds or theirs not in speeds:
        return _NOT_RUN
    return format(median(our / their for our, their in zip(speeds[ours], speeds[theirs], strict=True)), form)


def cells(found: Found, names: Sequence[str], cell: Callable[[Any], str]) -> list[str]:
    return [cell(found[name]) if name in found else _NOT_RUN for name in names]


def serving_tables(serving: Found) -> list[Table]:
    titles = [CONTENDERS[name] for name in _SERVERS]
    ratios: Table = [("Speed, times Triton's", *titles[:2], "Triton's back end")]
    latencies: Table = [("Milliseconds per step", *titles)]
    rates: Table = [("Steps per second", *titles)]
    shares: Table = [("Share of bare onnxruntime's speed", "Bare steps per second", *titles[:2])]
    costs: Table = [("CPU per step, µs: server + clients", *titles)]
    secured: Table = [("Speed with TLS, as a share of that without", *titles[:2])]
    for name, found in serving.items():
        work = WORKLOADS[name]
        title, speeds = f"{work.model}, {work.title}", {side: work.speeds(each) for side, each in found.items()}
        back_end = cells(found, ["triton"], lambda each: each["back_end"])
        ratios.append((title, *(ratio(speeds, side, "triton") for side in _TRANSPORTS), *back_end))
        if work.by_latency:
            latencies.append((title, *cells(found, _SERVERS, lambda each: spread(each["median_ms"], ".3f"))))
        else:
            rates.append((title, *cells(speeds, _SERVERS, spread)))
        costs.append((title, *cells(found, _SERVERS, _cpu_per_step)))
        if "limit" in found:
            shares.append(
                (title, spread(speeds["limit"]), *(ratio(speeds, side, "limit", ".0%") for side in _TRANSPORTS))
            )
        if work.with_tls:
            secured.append((title, ratio(speeds, "grpc-tls", "grpc", ".0%"), ratio(speeds, "wss", "websocket", ".0%")))
    return [ratios, latencies, rates, shares, costs, secured]


def _cpu_per_step(found: Found) -> str:
    return f"{median(found['server_microseconds']):,.1f} + {median(found['client_microseconds']):,.1f}"


def in_process_table(in_process: Found) -> Iterator[Row]:
    yield "Steps per second in-process", "`playcall_server.load`", "Bare onnxruntime", "Share of bare speed"
    for name, found in in_process.items():
        title = "small, one session" if name == "in-process-lone" else "small, 64 sessions per call"
        yield title, spread(found["playcall"]), spread(found["limit"]), ratio(found, "playcall", "limit", ".0%")


def group_table(groups: Found) -> Iterator[Row]:
    yield "Microseconds per frame", "Group", "Vector", "Ratio"
    titles = CONTENDERS | {"in-process": "In-process"}
    for name, found in groups.items():
        yield titles[name], spread(found["group"]), spread(found["vector"]), ratio(found, "group", "vector")


def npc_table(npcs: Found) -> Iterator[Row]:
    columns = {
        "missed": ("Late decisions", ".2%"),
        "client_ms": ("Client's time, ms", ".2f"),
        "client_ms_99": ("99th percentile, ms", ".2f"),
        "second_share": ("Second replica's share", ".0%"),
        "failover_missed": ("Late after the kill", ".1%"),
        "failover_overrun_ms": ("Longest overrun, ms", ".2f"),
    }
    yield "Client", *(title for title, _ in columns.values())
    for name, found in sorted(npcs.items()):
        language, transport = name.split("-")
        figures = (format(found[key], form) for key, (_, form) in columns.items())
        yield f"{LANGUAGES[language]}, {CONTENDERS[transport]}", *figures


def decision_tables(times: Found) -> list[Table]:
    titles = LANGUAGES | {"node": "JavaScript, in Node", "gdscript": "GDScript"}
    by_language: Table = [("Microseconds per decision", "The step alone", "Through a group")]
    for name, title in titles.items():
        by_language.append((title, *cells(times, [f"{name}-step", f"{name}-group"], lambda each: spread(each, ".1f"))))
    compared: Table = [
        ("Speed of a compiled step", "Compared with", "Times as fast"),
        ("C#", "onnxruntime in Python", ratio(times, "python-step", "csharp-step", ".1f")),
        ("GDScript", "Scalar loops in GDScript", ratio(times, "gdscript-scalar", "gdscript-step", ".1f")),
    ]
    return [by_language, compared]


def idle_table(found: Found) -> Iterator[Row]:
    yield "Idle server", "Default", "With WebSocket"
    yield "CPU, % of a core", *cells(found, _TRANSPORTS, lambda each: f"{each['percent_of_a_core']:.1f}")
    yield "Memory, MB", *cells(found, _TRANSPORTS, lambda each: f"{each['megabytes']:.0f}")
    yield "Seconds to start", *cells(found, _TRANSPORTS, lambda each: f"{median(each['start_seconds']):.2f}")


def growth_table(found: Found) -> Iterator[Row]:
    yield "Open sessions", "Server CPU per step, µs", "Server's peak memory, MB"
    for games, each in found.items():
        yield f"{int(games):,}", spread(each["microseconds"], ".1f"), f"{each['megabytes']:.0f}"


def training_table(training: Found) -> Iterator[Row]:
    yield "Training steps per second", "Cores", *TRAINERS.values(), "Times SBX", "Times Stable-Baselines3"
    for name, by_cores in training.items():
        for cores, found in by_cores.items():
            ratios = ratio(found, "playcall", "sbx"), ratio(found, "playcall", "sb3")
            yield CASES[name].title, cores, *cells(found, list(TRAINERS), spread), *ratios


def race_table(races: Found) -> Iterator[Row]:
    yield "Seconds to a score, by seed", "Score", *TRAINERS.values()
    for name, found in races.items():
        yield CASES[name].title, f"{CASES[name].score:g}", *cells(found, list(TRAINERS), _seconds_by_seed)


def _seconds_by_seed(runs: list[Found]) -> str:
    return ", ".join(f"{run['seconds']:.1f}" if run["reached"] else "never" for run in runs)


def recipe_table(recipes: Found) -> Iterator[Row]:
    yield "Recipe", "Steps per second", "Rounds"
    for found in recipes.values():
        yield from ((title, spread(rates), str(len(rates))) for title, rates in found.items())


def main() -> None:
    found = findings.load()
    for columns, *rows in (
        *serving_tables(found["serving"]),
        in_process_table(found["in-process"]),
        group_table(found["groups"]),
        npc_table(found["npcs"]),
        idle_table(found["capacity"]["idle"]),
        growth_table(found["capacity"]["growth"]),
        training_table(found["training"]),
        recipe_table(found["recipes"]),
        race_table(found["race"]),
    ):
        write_table("performance.md", columns, rows)
    for columns, *rows in decision_tables(found["decisions"]["arena"]):
        write_table("shipping.md", columns, rows)
    draw_chart(found)


if __name__ == "__main__":
    main()
