"""A client's calls as the engine's, in one process: arrays pass as they are, with no socket and no serialising."""

import math
import threading
import time
from array import array
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from playcall.client.blocking import signals
from playcall.client.core import steps
from playcall.client.core.backend import (
    ActInput,
    ActResult,
    AgentOptions,
    Call,
    CloseInput,
    GroupStep,
    StepInput,
    StepResult,
)
from playcall.client.core.messages import among, concatenated
from playcall.errors import PlaycallError, Unavailable, UnknownHandle, VersionGone
from playcall.formats.members import ArrayDict
from playcall.results import Policy
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.engine.calls import (
    ActCall,
    ActReply,
    CloseCall,
    DemonstratedRows,
    OpenCall,
    OpenReply,
    StatisticLists,
    StepCall,
    StepReply,
    Truncations,
)
from playcall_server.engine.engine import Engine
from playcall_server.engine.snapshots import GameSnapshot
from playcall_server.engine.version import Version
from playcall_server.transport.requests import LazySnapshots
from playcall_server.transport.responses import write_snapshots

T = TypeVar("T")

_LOADING_POLL_SECONDS = 0.002


class InProcessBackend:
    """Every call runs at once on its caller's thread, so none waits for a timeout."""

    timeout = math.inf

    def __init__(self, engine: Engine, lock: threading.Lock, on_close: Callable[[], None]) -> None:
        """`lock` guards the engine, which has no event loop."""
        self.engine = engine
        self.lock = lock
        self.closed = False
        self._on_close = on_close
        self.stream = engine.open_stream(on_drain=lambda: None)
        signals.protect(self)

    def games(self, options: AgentOptions) -> "InProcessGames":
        return InProcessGames(self, options)

    def policies(self) -> Call[list[Policy]]:
        return self.call(lambda _, reply: reply(self.engine.list_policies()), None, lambda each: [*map(_policy, each)])

    def describe(self, policy: str) -> Call[Policy]:
        return self.call(self.engine.get_policy, policy, _policy)

    def act(self, act: ActInput) -> Call[ActResult]:
        signals.deliver()
        call = ActCall(
            act.policy,
            [*act.observations.items()],
            [*act.state.items()],
            _as_float32(act.rewards),
            act.episode_starts,
            act.sample,
            act.seeds,
            act.step_numbers,
            act.outputs,
            digest=act.digest,
        )
        return self.call(self.engine.act, call, _act_result)

    def step_group(self, step: GroupStep) -> Call[None]:
        positions = range(len(step.sessions))
        with self.lock:
            together = self._submit_part(step, positions)
            self.engine.flush()
            parts: list[tuple[Sequence[int], Call[StepResult]]] = [(positions, together)]
            if together.error is not None and len(positions) > 1:
                # Nothing has changed. Given a call for each session, the engine finds those that are at fault.
                parts = [([position], self._submit_part(step, [position])) for position in positions]
                self.engine.flush()
        for part, call in parts:
            step.answers.append((part, call.error if isinstance(call.error, PlaycallError) else call.value))
        return Call()

    def call(self, method: Callable[..., None], request: object, convert: Callable[[Any], T]) -> Call[T]:
        """Makes one of the engine's calls. `convert` copies what it needs from the reply."""
        with self.lock:
            call = self._submit(method, request, convert)
            self.engine.flush()
        # Only a call that needs a version to be loaded is still unanswered.
        while not call.done:
            time.sleep(_LOADING_POLL_SECONDS)
            with self.lock:
                self._check_open()
                self.engine.flush()
        if call.error is not None:
            raise call.error
        return call

    def start(self, calls: Sequence[Call[Any]]) -> None:
        """They are done already."""

    def run(self, call: Call[T], timeout: float | None) -> T:
        return call.value

    def wait(self, calls: Sequence[Call[Any]], timeout: float) -> bool:
        signals.deliver()
        return True

    def close(self) -> None:
        with self.lock:
            was_closed, self.closed = self.closed, True
        if not was_closed:
            self._on_close()
            signals.release(self)

    def _submit_part(self, step: GroupStep, positions: Sequence[int]) -> Call[StepResult]:
        handles = [step.sessions[position].handles[0] for position in positions]
        return self._submit(self.engine.step, _step_call(handles, steps.of_group(step, positions)), _step_result)

    def _submit(self, method: Callable[..., None], request: object, convert: Callable[[Any], T]) -> Call[T]:
        call: Call[T] = Call()
        call.done = False

        def reply(result: Any) -> None:
            if isinstance(result, PlaycallError):
                call.error = result
            else:
                call.value = convert(result)
            call.done = True

        try:
            self._check_open()
            method(request, reply)
        except PlaycallError as error:
            reply(error)
        return call

    def _check_open(self) -> None:
        if self.closed:
            raise Unavailable("the client has been closed")


class InProcessGames:
    def __init__(self, backend: InProcessBackend, options: AgentOptions) -> None:
        self._backend = backend
        self._engine = backend.engine
        self._options = options
        self.handles: list[str] = []

    def open(self) -> Call[Policy]:
        def opened(reply: OpenReply) -> Policy:
            self.handles = reply.handles
            return _policy(reply.version)

        options, snapshots = self._options, list(LazySnapshots(self._options.snapshots))
        while True:
            try:
                call = OpenCall(options.policy, options.count, options.sample, options.seeds, snapshots, options.keys)
                return self._backend.call(partial(self._engine.open, stream=self._backend.stream), call, opened)
            except VersionGone as error:
                version = snapshots[error.rows[0]].version
                rows = [row for row, saved in enumerate(snapshots) if saved.version == version and saved.state]
                if not (rows and options.forget_if_gone):
                    raise VersionGone(str(error), rows or error.rows) from None
                for row in rows:
                    snapshots[row] = GameSnapshot(snapshots[row].seed, step_number=snapshots[row].step_number)

    def step(self, step: StepInput) -> Call[StepResult]:
        signals.deliver()
        self._check_open()
        handles = self.handles if step.rows is None else [self.handles[row] for row in step.rows]
        try:
            return self._backend.call(self._engine.step, _step_call(handles, step), _step_result)
        except PlaycallError as error:
            raise error if step.rows is None else among(error, step.rows, len(self.handles)) from None

    def snapshots(self) -> Call[list[wire.Snapshot]]:
        self._check_open()
        return self._backend.call(self._engine.snapshots, self.handles, _wire_snapshots)

    def idle(self) -> Call[None]:
        return Call()

    def close(self, last: CloseInput | None) -> Call[None]:
        if self.handles and not self._backend.closed:
            call = CloseCall(self.handles)
            if last is not None:
                rewards = _as_float32(last.rewards)
                call = CloseCall(self.handles, False, rewards, last.episode_ends, _truncations(last), _statistics(last))
            self._backend.call(self._engine.close, call, list)
        self.handles = []
        return Call()

    def _check_open(self) -> None:
        if not self.handles:
            raise UnknownHandle(f'this agent of policy "{self._options.policy}" has been closed')


def _step_call(handles: list[str], step: StepInput) -> StepCall:
    observations, rewards = [*step.observations.items()], _as_float32(step.rewards)
    call = StepCall(
        handles, observations, rewards, step.episode_starts, (), step.outputs, truncations=_truncations(step)
    )
    if shown := step.demonstrations:
        call.demonstrations = DemonstratedRows(list(shown), [*concatenated([*shown.values()]).items()])
    if step.statistics:
        call.statistics = _statistics(step)
    return call


def _as_float32(rewards: list[float]) -> list[float]:
    """As they would cross the wire, so that returns, and so snapshots, are the same."""
    return array("f", rewards).tolist() if any(rewards) else rewards


def _truncations(step: StepInput | CloseInput) -> Truncations | None:
    return Truncations(list(step.truncated), [*step.final_observations.items()]) if step.final_observations else None


def _statistics(step: StepInput | CloseInput) -> StatisticLists | None:
    entries = [(row, name, value) for row, stats in (step.statistics or {}).items() for name, value in stats.items()]
    return StatisticLists(*zip(*entries, strict=True)) if entries else None


def _policy(version: Version) -> Policy:
    return Policy(version.name, version.number, version.spec)


def _step_result(reply: StepReply) -> StepResult:
    return StepResult(_copy(reply.actions), _copy(reply.outputs) if reply.outputs else {}, reply.versions)


def _act_result(reply: ActReply) -> ActResult:
    return ActResult(_copy(reply.actions), _copy(reply.outputs), _copy(reply.state), reply.version, reply.digest)


def _wire_snapshots(snapshots: list[GameSnapshot]) -> list[wire.Snapshot]:
    return [wire.Snapshot(**fields) for fields in write_snapshots(snapshots)]


def _copy(arrays: ArrayDict) -> ArrayDict:
    return {name: each.copy() for name, each in arrays.items()}
