"""How CPU time and peak memory grow with the size of price files, recordings and saved games.

Run it as `python -m benchmarks.scaling`. Each case runs at a usual size and at ten times that: 10x is linear.
"""

import gc
import math
import multiprocessing
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from playcall import Snapshot
from playcall.formats.recordings import Recording
from playcall.formats.spec import PolicySpec, Space
from playcall.formats.text import columns
from playcall.games.prices import read_prices
from playcall.games.trading.markets import RecordedMarket
from playcall.terminal import run_command
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.recording.episodes import EpisodeAssembler, to_recording
from playcall_server.recording.folder import RecordingFolder
from playcall_server.recording.stats import RecordingStats
from playcall_server.recording.step_log import Event, Origin, StepLog
from playcall_trainer.experience.recorded.dataset import EpisodeFiles

Work = Callable[[], object]

_SPEC = PolicySpec(
    (Space("", np.dtype(np.float32), (8,)),), (Space("", np.dtype(np.int64), (), (0,), (1,), discrete=True),)
)
_EPISODE_STEPS = 50
_ROUNDS = 3

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _write_prices(path: Path, rows: int) -> None:
    """Minute bars, and one gap."""
    times = np.datetime64("2020-01-01T00:00") + np.arange(rows + 1)
    lines = [f"{moment},100.5,101.5,99.5,{100 + at % 100 / 100 if at else ''}" for at, moment in enumerate(times)]
    path.write_text("\n".join(["Date,Open,High,Low,Close", *lines]))


def _price_rows(folder: Path, rows: int) -> Work:
    _write_prices(folder / "asset.csv", rows)
    return lambda: RecordedMarket(read_prices([folder]), "all")


def _price_files(folder: Path, files: int) -> Work:
    for number in range(files):
        _write_prices(folder / f"{number}.csv", 5)
    return lambda: RecordedMarket(read_prices([folder]), "all")


def _assembling(games: int) -> Callable[[], Recording]:
    """What the server's recorder makes of one episode of each game."""
    rows = np.zeros((_EPISODE_STEPS + 1, games), StepLog(_SPEC, RecordingStats(), 0).row)
    rows["game"], rows["event"][0], rows["event"][-1] = np.arange(games), Event.FIRST, Event.TERMINATED

    def assemble() -> Recording:
        assembler = EpisodeAssembler(rows.dtype, RecordingStats(), 2**40)
        episodes = assembler.add(rows[0], [Origin(game, "", 0.0, game, 1, False, "") for game in range(games)])
        episodes += [episode for part in np.array_split(rows[1:], 4) for episode in assembler.add(part.ravel(), ())]
        return to_recording(episodes, rows.dtype, _SPEC)

    return assemble


def _recorded_steps(folder: Path, steps: int) -> Work:
    with (folder / "episodes.npz").open("wb") as file:
        _assembling(steps // _EPISODE_STEPS)().save(file)
    return lambda: list(Recording.load(folder / "episodes.npz").fitted(_SPEC.observations, _SPEC.actions).episodes())


def _files_written(folder: Path, files: int) -> Work:
    recording = _assembling(1)()

    def write() -> None:
        with TemporaryDirectory(dir=folder) as fresh:
            recordings = RecordingFolder(Path(fresh), 2**40)
            for _ in range(files):
                recordings.write("policy", recording)

    return write


def _files_read(folder: Path, files: int) -> Work:
    recordings, recording = RecordingFolder(folder, 2**40), _assembling(1)()
    for _ in range(files):
        recordings.write("policy", recording)

    def read() -> None:
        dataset, random = EpisodeFiles(folder / "policy", follow=True), np.random.default_rng(0)
        for _ in range(files):
            dataset.next_episode(random, _SPEC.observations, _SPEC.actions)

    return read


def _saved_games(folder: Path, games: int) -> Work:
    snapshot = Snapshot("policy", False, tuple(wire.Snapshot(seed=seed, state=bytes(512)) for seed in range(games)))

    def save_and_load() -> Snapshot:
        snapshot.save(folder / "save")
        return Snapshot.load(folder / "save")

    return save_and_load


_CASES: dict[str, tuple[Callable[[Path, int], Work], int]] = {
    "rows in a price file": (_price_rows, 3_000),
    "price files": (_price_files, 100),
    "games being recorded": (lambda _, games: _assembling(games), 2_000),
    "steps in a recording": (_recorded_steps, 200_000),
    "recordings written": (_files_written, 50),
    "recordings followed": (_files_read, 50),
    "games in a saved game": (_saved_games, 2_000),
}


@app.command()
def main() -> None:
    """Print each case's CPU time and peak memory, and their ratios at ten times the size."""
    rows = [("case", "size", "CPU ms", "at 10x", "peak MB", "at 10x")]
    for name, (prepare, size) in _CASES.items():
        (seconds, peak), (more_seconds, higher_peak) = (_measure(prepare, each) for each in (size, 10 * size))
        cpu, memory = f"{more_seconds / seconds:.1f}x", f"{higher_peak / peak:.1f}x"
        rows.append((name, f"{size:,}", f"{1e3 * seconds:.0f}", cpu, f"{peak / 1e6:.2f}", memory))
    print(columns(rows))


def _measure(prepare: Callable[[Path, int], Work], size: int) -> tuple[float, float]:
    """The least CPU time of a few rounds, and the peak of what Python and numpy allocate in one more."""
    with TemporaryDirectory() as folder:
        work = prepare(Path(folder), size)
        return min(_forked(_cpu_seconds, work) for _ in range(_ROUNDS)), _forked(_peak_bytes, work)


def _forked(measure: Callable[[Work], float], work: Work) -> float:
    """In a process of its own, since caches that an earlier round filled would favour the smaller size."""
    processes = multiprocessing.get_context("fork")
    result = processes.Value("d", math.nan)
    child = processes.Process(target=lambda: setattr(result, "value", measure(work)))
    child.start()
    child.join()
    return float(result.value)


def _cpu_seconds(work: Work) -> float:
    # Otherwise a full collection would go through all that the imports made, and only at the larger size.
    gc.freeze()
    began = time.process_time()
    work()
    return time.process_time() - began


def _peak_bytes(work: Work) -> float:
    tracemalloc.start()
    work()
    return tracemalloc.get_traced_memory()[1]


if __name__ == "__main__":
    run_command("benchmarks.scaling")
