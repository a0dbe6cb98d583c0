"""One Play stream, seen from the client: jobs' requests go in, messages come out, and replies resume the jobs."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Protocol

from playcall.core.jobs import Job, Operation
from playcall.core.pulse import Pulse
from playcall.core.steps import Answers, Likeness, Share, Step, step_request
from playcall.errors import Draining, PlaycallError, Unavailable
from playcall.formats.reasons import error_from_proto
from playcall.v1 import policy_service_pb2 as wire

# Below any server's limit. Steps that have to wait go on merging, so a full window costs little.
_MOST_UNANSWERED = 32
# A message of fewer games than this costs more than it saves by letting the two ends overlap.
_WORTH_A_MESSAGE = 24

Question = wire.ListPoliciesRequest | wire.GetPolicyRequest


class Lost(Unavailable):
    """A request got no answer from one replica. Another may give it."""


class Query(NamedTuple):
    """A request that a stream cannot carry. The driver makes a unary call of it, and passes the outcome to `settle`."""

    id: int
    question: Question

    @property
    def method(self) -> str:
        return type(self.question).__name__.removesuffix("Request")


class Tenant(Protocol):
    """Games that live on a stream."""

    count: int

    def evacuate(self) -> None: ...


@dataclass(slots=True)
class _Message:
    """Either one job's ready-made request, or the steps of one or more jobs."""

    jobs: list[Job[Any]]
    request: wire.PlayRequest | Question | None = None
    steps: list[Step] = field(default_factory=list)
    rows: int = 0


class Session:
    """Not safe across threads: a driver that has threads holds one lock around the whole core."""

    def __init__(self, address: str, hang_timeout: float, changed: Callable[[], None]) -> None:
        """`changed` is called when the server first answers, and when the session ends."""
        self.address = address
        self.wake: Callable[[], None] = lambda: None
        """Set by the driver, and called when there may be something to send, or the session has ended."""
        self.answered = False
        self.ended: PlaycallError | None = None
        self.games = 0
        self._changed = changed
        self._draining = False
        self._pulse = Pulse(hang_timeout)
        self._tenants: set[Tenant] = set()
        self._waiting: deque[_Message] = deque()
        self._joinable: dict[Likeness, _Message] = {}
        self._unanswered: dict[int, _Message] = {}
        self._last_id = 0

    @property
    def usable(self) -> bool:
        return self.answered and not self._draining and self.ended is None

    def admit(self, tenant: Tenant) -> None:
        if self._draining:
            raise self._drained()
        self._tenants.add(tenant)
        self.games += tenant.count

    def release(self, tenant: Tenant) -> None:
        self._tenants.remove(tenant)
        self.games -= tenant.count

    def step(self, step: Step) -> Operation[Share]:
        self._check_alive()
        share: Share = yield partial(self._queue_step, step, not step.moves.truncated)
        return share

    def call(self, request: wire.PlayRequest | Question) -> Operation[Any]:
        """Gives a `PlayResponse`, or the response to a question."""
        self._check_alive()
        return (yield lambda job: self._queue(_Message([job], request)))

    @property
    def can_send(self) -> bool:
        has_room = len(self._unanswered) < _MOST_UNANSWERED
        return self.ended is None and (self._pulse.probe_due or (has_room and bool(self._waiting)))

    def next_request(self) -> wire.PlayRequest | Query:
        """Call it as late as possible: until then, like steps join the ones that are waiting."""
        if self._pulse.probe_due:
            self._pulse.probe_due = False
            # Closing no games does nothing, and no job awaits the id zero.
            return wire.PlayRequest(close=wire.CloseRequest())
        message = self._waiting.popleft()
        self._last_id += 1
        self._unanswered[self._last_id] = message
        request = message.request
        if request is None:
            likeness = message.steps[0].likeness
            if self._joinable.get(likeness) is message:
                del self._joinable[likeness]
            return wire.PlayRequest(id=self._last_id, step=step_request(message.steps))
        if isinstance(request, wire.PlayRequest):
            request.id = self._last_id
            return request
        return Query(self._last_id, request)

    def receive(self, response: wire.PlayResponse) -> None:
        self._pulse.heard()
        result = response.WhichOneof("result")
        if result == "draining" or (result == "error" and response.error.reason == wire.REASON_DRAINING):
            self._drain()
        if not self.answered:
            self.answered = True
            self._changed()
        if (message := self._unanswered.get(response.id)) is None:
            return
        if result == "error" and len(message.jobs) > 1:
            self._send_again(self._take(response.id), set(response.error.rows))
        elif result == "error":
            self.settle(response.id, error=error_from_proto(response.error))
        elif message.steps:
            # Decoded while the message is still listed, so that a garbled reply ends its jobs with the session.
            answers = Answers.from_proto(response.step)
            for job, _, rows in _shares(self._take(response.id)):
                job.resume((answers, rows))
        else:
            self.settle(response.id, response)

    def settle(self, request_id: int, reply: Any = None, error: PlaycallError | None = None) -> None:
        if request_id in self._unanswered:
            self._take(request_id).jobs[0].resume(reply, error)

    def tick(self, seconds: float) -> None:
        self._pulse.tick(seconds, awaiting_reply=bool(self._unanswered))
        if self._pulse.stopped:
            self.end(Lost(f"the server at {self.address} was silent for {self._pulse.hang_timeout:g} s"))
        elif self._draining and not (self._tenants or self._unanswered or self._waiting):
            self.end(self._drained())
        elif self.can_send:
            self.wake()

    def end(self, cause: PlaycallError) -> None:
        """The stream is gone: every request, now and later, is `Lost`."""
        if self.ended is not None:
            return
        self.ended = cause
        messages = [*self._unanswered.values(), *self._waiting]
        self._unanswered.clear()
        self._waiting.clear()
        self._joinable.clear()
        self.wake()
        for message in messages:
            for job in message.jobs:
                job.resume(error=Lost(str(cause)))
        self._changed()

    def _check_alive(self) -> None:
        if self.ended is not None:
            raise Lost(str(self.ended))

    def _drain(self) -> None:
        if not self._draining:
            self._draining = True
            for tenant in list(self._tenants):
                tenant.evacuate()

    def _drained(self) -> Draining:
        return Draining(f"the server at {self.address} is shutting down")

    def _take(self, request_id: int) -> _Message:
        if self._waiting:
            self.wake()
        return self._unanswered.pop(request_id)

    def _send_again(self, message: _Message, faulty_rows: set[int]) -> None:
        """A failed message advanced nothing. Suspects go alone, so that an error speaks of its caller's rows only."""
        someone_is_named = not faulty_rows.isdisjoint(range(message.rows))
        for job, step, rows in _shares(message):
            self._queue_step(step, someone_is_named and faulty_rows.isdisjoint(range(rows.start, rows.stop)), job)

    def _queue_step(self, step: Step, may_merge: bool, job: Job[Any]) -> None:
        rows = len(step.handles)
        message = self._joinable.get(step.likeness) if may_merge else None
        # A crowd goes in two halves, so that the server works on one while the callers work on the other.
        if (
            message is None
            or message.rows + rows > step.layout.rows_per_message
            or (2 * message.rows >= self.games >= 2 * _WORTH_A_MESSAGE)
        ):
            message = _Message([])
            self._queue(message)
            if may_merge:
                self._joinable[step.likeness] = message
        message.jobs.append(job)
        message.steps.append(step)
        message.rows += rows

    def _queue(self, message: _Message) -> None:
        self._waiting.append(message)
        self.wake()


def _shares(message: _Message) -> list[tuple[Job[Any], Step, slice]]:
    stop = 0
    return [
        (job, step, slice(stop, stop := stop + len(step.handles)))
        for job, step in zip(message.jobs, message.steps, strict=True)
    ]
