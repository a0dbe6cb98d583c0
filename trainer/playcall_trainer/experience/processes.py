"""Copies of a slow game, shared among worker processes. They play the same episodes as in one process.

Workers import this module, so it imports no torch.
"""

import faulthandler
import math
import multiprocessing
import os
import signal
import time
import traceback
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle
import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import GameSpec
from playcall.games import Games, TimeStep, is_atari, is_godot, make_games
from playcall.games.adapters.failures import GameFailed as GameFailed
from playcall.games.adapters.godot.vector import GodotGames
from playcall.games.adapters.godot.world import roles_of
from playcall.games.adapters.gym import GymGames
from playcall.games.adapters.vector import concatenated

_SECONDS_TO_EXIT = 2
_SPIN_SECONDS = 0.003 if hasattr(os, "sched_yield") else 0


def open_games(game: GameSpec, count: int, processes: int = 1, timeout: float = 120.0) -> Games:
    if is_godot(game.id):
        return GodotGames(game, min(processes, math.ceil(count / len(roles_of(game)))))
    if processes > 1 and is_atari(game.id):
        raise BadInput('Atari games already run on threads of their own, so they take no "game.processes"')
    return ProcessGames(game, count, min(processes, count), timeout) if processes > 1 else make_games(game, count)


class ProcessGames:
    def __init__(self, game: GameSpec, count: int, processes: int, timeout: float) -> None:
        self.spec, self.count = game, count
        self.final_frame: Array | None = None
        self.timeout, self._failed = timeout, False
        self._rows = [slice(rows[0], rows[-1] + 1) for rows in np.array_split(np.arange(count), processes)]
        self._stacks = TemporaryDirectory(prefix="playcall-")
        self._workers: list[_GameWorker] = []
        try:
            for number, rows in enumerate(self._rows):
                stack_file = Path(self._stacks.name, str(number))
                self._workers.append(_GameWorker(game, int(rows.stop - rows.start), count, stack_file))
            self.observations, self.actions, self.frames_per_second = self._replies()[0]
        except BaseException:
            self.close()
            raise

    def reset(self, seed: int) -> ArrayDict:
        return concatenated(self._ask("reset", [(seed + int(rows.start),) for rows in self._rows]))

    def step(self, actions: ArrayDict) -> TimeStep:
        shares = [({name: array[rows] for name, array in actions.items()},) for rows in self._rows]
        steps: list[TimeStep] = self._ask("step", shares)
        return TimeStep(
            concatenated([step.observations for step in steps]),
            np.concatenate([step.rewards for step in steps]),
            np.concatenate([step.terminated for step in steps]),
            np.concatenate([step.truncated for step in steps]),
            concatenated([step.final_observations for step in steps if step.final_observations]),
            [info for step in steps for info in step.infos],
        )

    def set_reset_options(self, options: Mapping[str, Any]) -> bool:
        return all(self._ask("set_reset_options", [(dict(options),)] * len(self._workers)))

    def call(self, method: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
        shares = self._ask("call", [(method, arguments, keywords)] * len(self._workers))
        return [result for share in shares for result in share]

    def frame(self) -> Array:
        raise BadInput("a game in a worker process cannot be drawn")

    def save(self) -> Any:
        return None if self._failed else self._ask("save", [()] * len(self._workers))

    def restore(self, saved: Any) -> bool:
        return saved is not None and all(self._ask("restore", [(share,) for share in saved]))

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._stacks.cleanup()

    def _ask(self, method: str, arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        for worker, own in zip(self._workers, arguments, strict=True):
            worker.send(method, own)
        return self._replies()

    def _replies(self) -> list[Any]:
        try:
            replies = [worker.receive(self.timeout) for worker in self._workers]
        except GameFailed:
            self._failed = True
            raise
        for reply in replies:
            if isinstance(reply, BadInput):
                raise reply
        return replies


class _GameWorker:
    def __init__(self, game: GameSpec, count: int, stride: int, stack_file: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self._name, self._stack_file = f'a worker of game "{game.id}"', stack_file
        stack_file.touch()
        self._connection, theirs = context.Pipe()
        # The game may hold a lambda. The worker is no daemon, since a game may start processes of its own.
        self._process = context.Process(
            target=_serve, args=(theirs, cloudpickle.dumps(game), count, stride, stack_file)
        )
        self._process.start()
        theirs.close()

    def send(self, method: str, arguments: tuple[Any, ...]) -> None:
        with suppress(OSError):  # `receive` reports a dead worker.
            self._connection.send((method, arguments))

    def receive(self, timeout: float) -> Any:
        if not self._connection.poll(timeout):
            if self._process.pid and hasattr(signal, "SIGUSR1"):
                os.kill(self._process.pid, signal.SIGUSR1)
                self._process.join(_SECONDS_TO_EXIT)
            self._process.kill()
            raise self._failure(f'did not answer within {timeout:g} s, which is "game.timeout"')
        try:
            succeeded, reply = self._connection.recv()
        except (EOFError, OSError):
            self._process.join(_SECONDS_TO_EXIT)
            raise self._failure(f"ended with status {self._process.exitcode}") from None
        if not succeeded:
            raise GameFailed(f"{self._name} failed:\n{reply}")
        return reply

    def close(self) -> None:
        self._connection.close()
        self._process.join(_SECONDS_TO_EXIT)
        self._process.kill()
        self._process.join()

    def _failure(self, what: str) -> GameFailed:
        lines = self._stack_file.read_text(errors="replace").splitlines()
        frames = [line for line in reversed(lines) if line.startswith("  File ")]
        stack = ["Traceback (most recent call last):", *frames] if frames else []
        return GameFailed("\n".join([f"{self._name} {what}", *stack]))


def _serve(connection: Connection, game: bytes, count: int, stride: int, stack_file: Path) -> None:
    # Ctrl-C and a scheduler's SIGTERM reach every process, but the run needs its games until it has saved.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    with stack_file.open("w") as stacks:
        faulthandler.enable(stacks, all_threads=False)
        if hasattr(signal, "SIGUSR1"):
            faulthandler.register(signal.SIGUSR1, stacks, all_threads=False, chain=True)
        try:
            with closing(GymGames(cloudpickle.loads(game), count, seed_stride=stride)) as games:
                reply: Any = games.observations, games.actions, games.frames_per_second
                while request := _exchange(connection, reply):
                    try:
                        reply = getattr(games, request[0])(*request[1])
                    except BadInput as refusal:
                        reply = refusal
        except Exception:
            with suppress(OSError):
                connection.send((False, traceback.format_exc().rstrip()))


def _exchange(connection: Connection, reply: Any) -> Any:
    """The next request, or None once the run has closed its end or died."""
    try:
        connection.send((True, reply))
        # The next step usually comes at once, and in a virtual machine an idle core can take a millisecond to wake.
        until = time.monotonic() + _SPIN_SECONDS
        while time.monotonic() < until and not connection.poll():
            os.sched_yield()
        return connection.recv()
    except (EOFError, OSError):
        return None
