"""Keeps copies of a game's executable running against a host in this process."""

import itertools
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from playcall.errors import BadInput, PlaycallError
from playcall.games.programs import Command, Program, require_runnable, stop_all
from playcall_server.host import Host, OpenGame
from playcall_trainer.console import say, warn
from playcall_trainer.experience.processes import GameFailed

TIMEOUT_SECONDS = 30.0
_MOST_COPIES = 1024
_POLL_SECONDS = 0.2
# A longer gap between two polls means that this process was suspended, which is not the game's fault.
_LONGEST_POLL_SECONDS = 2.0
# A copy that the trainer kept waiting must have had this many polls' time to answer before it counts as hung.
_CHANCES = 5
_FAILED_STARTS_ALLOWED = 3
# A copy has shown that it works once it ends an episode, or has been answered this many times.
_STEPS_TO_PROVE = 100
_OUTPUTS_SHOWN = 5


class LaunchFailed(BadInput):
    """No copy of the game ever worked."""


@dataclass(frozen=True)
class LaunchSettings:
    command: Command
    copies: int = 1
    timeout: float = TIMEOUT_SECONDS
    """The seconds without a step after which a copy counts as hung. Its first step may take twice as long."""

    def __post_init__(self) -> None:
        require_runnable("--launch", self.command)
        if not (isinstance(self.copies, int) and 1 <= self.copies <= _MOST_COPIES):
            raise BadInput(f"--copies must be a whole number from 1 to {_MOST_COPIES}, not {self.copies!r}")
        if not (isinstance(self.timeout, int | float) and self.timeout > 0):
            raise BadInput(f"--launch-timeout must be a number of seconds above zero, not {self.timeout!r}")

    @classmethod
    def parse(cls, command: Command | None, copies: int | None, timeout: float | None) -> "LaunchSettings | None":
        if command is not None:
            return cls(command, 1 if copies is None else copies, TIMEOUT_SECONDS if timeout is None else timeout)
        if copies is not None:
            raise BadInput('--copies needs --launch; an environment in Python has "game.copies"')
        if timeout is not None:
            raise BadInput("--launch-timeout needs --launch")
        return None


@dataclass(eq=False)
class _RunningCopy:
    number: int
    program: Program
    failed_starts: int
    """How many times in a row this copy failed before it had shown that it works."""
    began: float = field(default_factory=time.monotonic)
    streams: set[int | None] = field(default_factory=set)
    steps: int = 0
    works: bool = False
    silent_seconds: float = 0.0
    missed_chances: int = 0

    def ports(self) -> set[int]:
        """Its own ends of its connections."""
        ports: set[int] = set()
        with suppress(psutil.Error):
            for process in psutil.Process(self.program.pid).children(recursive=True):
                with suppress(psutil.Error):
                    ports |= {connection.laddr.port for connection in process.net_connections("tcp")}
        return ports


class Launcher:
    """Starts the copies, and on a thread of its own restarts any that exit or hang.

    launcher = Launcher(settings, host, first_seed, is_held)
    launcher.report(games)   # from the host's observers, for each batch of steps and of ended episodes
    launcher.check()         # now and then: raises once no copy can be kept running
    launcher.close()
    """

    def __init__(self, settings: LaunchSettings, host: Host, first_seed: int, is_held: Callable[[], bool]) -> None:
        """`is_held` says whether the games are waiting for the trainer, which does not count as a hang."""
        self.restarts = 0
        self.seconds_played = 0.0
        """Since the first step of any copy."""
        self._settings, self._host, self._is_held = settings, host, is_held
        # A game numbers its agents' seeds upwards from its own, so the copies' seeds are far apart.
        self._seeds = ((first_seed + number * 1_000_003) % 2**31 for number in itertools.count())
        self._reports: deque[tuple[set[int | None], bool]] = deque()
        self._copies: list[_RunningCopy] = []
        self._any_stepped = self._any_worked = False
        self._failure: Exception | None = None
        self._outputs_shown: list[list[str]] = []
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._supervise, name="playcall-launcher", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def report(self, games: Sequence[OpenGame], *, episode_ended: bool = False) -> None:
        self._reports.append(({game.stream for game in games}, episode_ended))

    def check(self) -> None:
        if self._failure:
            raise self._failure

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join()

    def _supervise(self) -> None:
        try:
            for number in range(1, self._settings.copies + 1):
                self._start(number, failed_starts=0)
            polled = time.monotonic()
            while not self._closing.wait(_POLL_SECONDS):
                elapsed, polled = min(time.monotonic() - polled, _LONGEST_POLL_SECONDS), time.monotonic()
                self._poll(elapsed)
        except Exception as error:  # Whoever waits for the games must hear of it, or would wait for ever.
            self._failure = error
        finally:
            stop_all(copy.program for copy in self._copies)

    def _start(self, number: int, failed_starts: int) -> None:
        variables = {
            "PLAYCALL_SERVER": _reachable(self._host.address),
            "PLAYCALL_WEBSOCKET": _reachable(self._host.websocket_url),
            "PLAYCALL_SEED": str(next(self._seeds)),
        }
        self._copies.append(_RunningCopy(number, Program(self._settings.command, variables), failed_starts))

    def _poll(self, waited: float) -> None:
        ended = [copy for copy in self._copies if not copy.program.running]
        for copy in self._copies:
            copy.silent_seconds += waited
        self.seconds_played += waited * self._any_stepped
        could_step = bool(self._reports) or not self._is_held()
        self._read_reports()
        for copy in list(self._copies):
            limit = self._settings.timeout * (1 if copy.steps else 2)
            copy.missed_chances = copy.missed_chances + could_step if copy.silent_seconds > limit else 0
            if copy in ended:
                self._replace(copy, copy.program.ending + ("" if copy.steps else " before its first step"))
            elif copy.missed_chances >= _CHANCES:
                self._replace(copy, f"took no step for {limit:g} s", hung=True)

    def _read_reports(self) -> None:
        owners: dict[int | None, list[_RunningCopy]] = {}
        for _ in range(len(self._reports)):
            streams, episode_ended = self._reports.popleft()
            for stream in streams:
                if stream not in owners:
                    owners[stream] = self._owners(stream)
                for copy in owners[stream]:
                    copy.steps, copy.silent_seconds = copy.steps + 1, 0.0
                    copy.works |= episode_ended or copy.steps >= _STEPS_TO_PROVE
                    self._any_stepped, self._any_worked = True, self._any_worked or copy.works

    def _owners(self, stream: int | None) -> list[_RunningCopy]:
        """The copy that the stream came from, or else every copy that it may have come from.

        A connection cannot be traced once it has closed, nor into a container.
        """
        if known := [copy for copy in self._copies if stream in copy.streams]:
            return known
        unconnected = [copy for copy in self._copies if not any(map(self._host.peer, copy.streams))]
        if port := (self._host.peer(stream) or "").rpartition(":")[2]:
            for copy in dict.fromkeys(unconnected + self._copies):
                if port in map(str, copy.ports()):
                    copy.streams = {stream, *filter(self._host.peer, copy.streams)}
                    return [copy]
        return unconnected

    def _replace(self, copy: _RunningCopy, what_happened: str, *, hung: bool = False) -> None:
        copy.program.close()
        self._copies.remove(copy)
        failed_starts = 0 if copy.works else copy.failed_starts + 1
        # To wait for a hang several times over would take minutes, for a game that most likely never connects.
        gives_up = failed_starts == _FAILED_STARTS_ALLOWED or (hung and not self._any_stepped)
        if gives_up and not self._copies:
            self._show_output(copy)
            raise self._explain(copy, what_happened, hung)
        if not (copy.works and copy.program.succeeded):
            action = "going on without it" if gives_up else "starting it again"
            warn(f"copy {copy.number} of the game {what_happened}; {action}")
            self._show_output(copy)
        if not (gives_up or self._closing.is_set()):
            self.restarts += 1
            self._start(copy.number, failed_starts)

    def _show_output(self, copy: _RunningCopy) -> None:
        lines = copy.program.last_output
        if lines and lines not in self._outputs_shown and len(self._outputs_shown) < _OUTPUTS_SHOWN:
            self._outputs_shown.append(lines)
            say(f"The last output of copy {copy.number}:")
            for line in lines:
                say(f"    {line.expandtabs(4)}")

    def _explain(self, copy: _RunningCopy, what_happened: str, hung: bool) -> PlaycallError:
        message = f"the game cannot be kept running: it {what_happened}"
        if copy.failed_starts:
            message += f", in the last of {copy.failed_starts + 1} failed starts"
        refused_at, refusal = self._host.last_refusal
        if refused_at > copy.began:
            message += f"; the trainer refused it: {refusal}"
        elif hung and not copy.steps:
            message += (
                "; it must connect to the address in PLAYCALL_SERVER or PLAYCALL_WEBSOCKET and step an agent, "
                "and if it is slow to start, raise --launch-timeout"
            )
        lines = copy.program.last_output
        error = GameFailed if self._any_worked else LaunchFailed
        failure = error(message + (f"; its last output was `{lines[-1].strip()}`" if lines else ""))
        if len(lines) > 1:
            failure.add_note("\n".join(lines))
        return failure


def _reachable(address: str) -> str:
    """A client cannot connect to "every interface" on all systems, nor send its token there unencrypted."""
    return re.sub(r"(^|//)(0\.0\.0\.0|\[::\]):", r"\g<1>localhost:", address)
