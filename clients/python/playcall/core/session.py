"""One Play stream, seen from the client: jobs go in, messages come out, and replies finish the jobs."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from playcall.core.jobs import Job
from playcall.core.steps import Answers, Step, step_request
from playcall.errors import PlaycallError
from playcall.formats.reasons import error_from_proto
from playcall.v1 import policy_service_pb2 as wire

# Below any server's limit. Steps that have to wait go on merging, so a full window costs little.
_MOST_UNANSWERED = 32

_Likeness = tuple[str, tuple[str, ...]]


@dataclass(slots=True)
class _Message:
    """Either one job's ready-made request, or the steps of one or more jobs."""

    jobs: list[Job[Any]]
    request: wire.PlayRequest | None = None
    steps: list[Step] = field(default_factory=list)
    rows: int = 0


class Session:
    """Not safe across threads: a driver that has threads holds a lock around it."""

    def __init__(self) -> None:
        self._waiting: deque[_Message] = deque()
        self._joinable: dict[_Likeness, _Message] = {}
        self._unanswered: dict[int, _Message] = {}
        self._last_id = 0
        self.ended: PlaycallError | None = None

    def submit(self, job: Job[Any]) -> None:
        job.lane.append(job)
        if len(job.lane) == 1:
            self._resume(job)

    @property
    def can_send(self) -> bool:
        return bool(self._waiting) and len(self._unanswered) < _MOST_UNANSWERED

    def next_request(self) -> wire.PlayRequest:
        """Call it as late as possible: until then, like steps join the ones that are waiting."""
        message = self._waiting.popleft()
        if message.request is not None:
            request = message.request
        else:
            likeness = _likeness(message.steps[0])
            if self._joinable.get(likeness) is message:
                del self._joinable[likeness]
            request = wire.PlayRequest(step=step_request(message.steps))
        request.id = self._last_id = self._last_id + 1
        self._unanswered[request.id] = message
        return request

    def receive(self, response: wire.PlayResponse) -> None:
        message = self._unanswered.get(response.id)
        if message is None:
            return
        failed = response.HasField("error")
        # Decoded while the message is still listed, so that a garbled reply ends its jobs with the session.
        answers = Answers.from_proto(response.step) if message.steps and not failed else None
        del self._unanswered[response.id]
        if answers is not None:
            start = 0
            for job, step in zip(message.jobs, message.steps, strict=True):
                stop = start + len(step.handles)
                self._resume(job, (answers, slice(start, stop)))
                start = stop
        elif not failed:
            self._resume(message.jobs[0], response)
        elif len(message.jobs) == 1:
            self._resume(message.jobs[0], error=error_from_proto(response.error))
        else:
            self._send_again(message, set(response.error.rows))

    def end(self, error: PlaycallError) -> None:
        """The stream is gone: every request, now and later, fails with the first such error."""
        self.ended = self.ended or error
        messages = [*self._unanswered.values(), *self._waiting]
        self._unanswered.clear()
        self._waiting.clear()
        self._joinable.clear()
        for message in messages:
            for job in message.jobs:
                self._resume(job, error=_copy(self.ended))

    def _send_again(self, message: _Message, faulty_rows: set[int]) -> None:
        """A failed message advanced nothing. Suspects go alone, so that an error speaks of its caller's rows only."""
        someone_is_named = not faulty_rows.isdisjoint(range(message.rows))
        start = 0
        for job, step in zip(message.jobs, message.steps, strict=True):
            stop = start + len(step.handles)
            self._queue(job, step, may_merge=someone_is_named and faulty_rows.isdisjoint(range(start, stop)))
            start = stop

    def _resume(self, job: Job[Any], reply: Any = None, error: PlaycallError | None = None) -> None:
        """Runs a job up to its next request. If it finishes instead, the next in its lane starts."""
        while True:
            try:
                request = job.operation.send(reply) if error is None else job.operation.throw(error)
            except StopIteration as stop:
                job.value = stop.value
            except Exception as failure:
                job.error = failure
            else:
                if self.ended is not None:
                    error = _copy(self.ended)
                    continue
                if isinstance(request, Step):
                    self._queue(job, request, may_merge=not request.moves.truncated)
                else:
                    self._waiting.append(_Message([job], request))
                return
            job.lane.popleft()
            if job.wake is not None:
                job.wake()
            if not job.lane:
                return
            job, reply, error = job.lane[0], None, None

    def _queue(self, job: Job[Any], step: Step, *, may_merge: bool) -> None:
        likeness, rows = _likeness(step), len(step.handles)
        message = self._joinable.get(likeness) if may_merge else None
        if message is None or message.rows + rows > step.layout.rows_per_message:
            message = _Message([])
            self._waiting.append(message)
            if may_merge:
                self._joinable[likeness] = message
        message.jobs.append(job)
        message.steps.append(step)
        message.rows += rows


def _likeness(step: Step) -> _Likeness:
    return step.policy, step.moves.outputs


def _copy(error: PlaycallError) -> PlaycallError:
    """An exception gathers a traceback where it is raised, so callers cannot share one."""
    return type(error)(str(error))
