"""One Play stream, with no I/O: tasks' requests go in, messages come out, and replies resume the tasks."""

from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any, Protocol

from google.protobuf.message import DecodeError

from playcall.client.addresses import Target
from playcall.client.core.backend import AgentOptions, StepResult
from playcall.client.core.encoding import ReplyReader
from playcall.client.core.heartbeat import Heartbeat
from playcall.client.core.messages import BatchKey, Buffers, Pending, Window
from playcall.client.core.tasks import RunQueue, Task
from playcall.errors import Draining, PlaycallError, Unavailable
from playcall.formats.reasons import error_from_proto
from playcall.v1 import policy_service_pb2 as wire

# The heartbeat closes no sessions, which does nothing but get a reply. No task waits for its id, which is zero.
_PROBE = wire.PlayRequest(close=wire.CloseRequest()).SerializeToString()
# Splitting steps in two lets client and server work at once, but only pays if each message has this many sessions.
_MIN_SPLIT_SESSIONS = 24


class ConnectionLost(Unavailable):
    """A request got no answer from one replica. Another may give it."""


class NoServer(ConnectionLost):
    """Nothing listens at an address, or something other than Playcall does."""


class SessionOwner(Protocol):
    """An agent that has sessions on a connection, and can take them elsewhere."""

    options: AgentOptions

    def evacuate(self, connection: "Connection") -> None: ...

    def move(self, source: "Connection", target: "Connection", count: int) -> Task[None]: ...


class Connection:
    """Not thread-safe: the blocking driver holds one lock around all of a client's connections and agents."""

    def __init__(self, target: Target, hang_timeout: float, tasks: RunQueue, changed: Callable[[], None]) -> None:
        """`changed` is called when the server first answers, and when the connection ends."""
        self.target = target
        self.address = target.address
        self.wake: Callable[[], object] = lambda: None
        """Set by the transport, which then calls `next_message` until it gives None. Also called at the end."""
        self.answered = False
        self.ended: PlaycallError | None = None
        self.max_message_bytes = 0
        """Zero until a reply has stated it."""
        self.agents: dict[SessionOwner, int] = {}
        """How many sessions each agent has here, or is opening here."""
        self.games = 0
        self._tasks = tasks
        self._changed = changed
        self._draining = False
        self._heartbeat = Heartbeat(hang_timeout)
        self._waiting: dict[BatchKey, deque[Pending]] = {}
        self._unanswered: dict[int, list[Pending]] = {}
        self._in_flight: dict[Window, int] = defaultdict(int)
        self._replies = ReplyReader()
        self._woken = True

    @property
    def usable(self) -> bool:
        return self.answered and not self._draining and self.ended is None

    @property
    def expects_reply(self) -> bool:
        return self.ended is None and (bool(self._unanswered) or self._heartbeat.probing)

    def reserve(self, agent: SessionOwner, games: int) -> None:
        if self._draining:
            raise self._drained()
        self.agents[agent] = self.agents.get(agent, 0) + games
        self.games += games

    def release(self, agent: SessionOwner, games: int) -> None:
        self.games -= games
        self.agents[agent] -= games
        if not self.agents[agent]:
            del self.agents[agent]

    def send(self, pending: Pending, task: Task[Any]) -> None:
        """Queues a request. Its reply, or its error, resumes the task."""
        if self.ended is not None:
            task.resume(error=ConnectionLost(str(self.ended)))
            return
        pending.task = task
        if (queue := self._waiting.get(pending.key)) is None:
            queue = self._waiting[pending.key] = deque()
        queue.append(pending)
        if not self._woken:
            self._woken = True
            self.wake()

    def next_message(self) -> Buffers | None:
        """Call it as late as possible: until then, more requests can join the message."""
        if self._heartbeat.probe_due and self.ended is None:
            self._heartbeat.probe_due = False
            return [_PROBE]
        # The tasks in a backlog are about to add requests, which should share the message.
        for key in () if self._tasks.backlogged else self._waiting:
            if self._in_flight[key.window] < key.window.size:
                break
        else:
            self._woken = False
            return None
        queue = self._waiting.pop(key)
        batch = [first := queue.popleft()]
        if queue:
            self._fill(batch, queue)
        if queue:
            self._waiting[key] = queue
        # Small ids are reused, so that a step's request and its reply begin with the same bytes as earlier ones.
        request_id = len(self._unanswered) + 1
        while request_id in self._unanswered:
            request_id -= 1
        self._unanswered[request_id] = batch
        self._in_flight[key.window] += 1
        return first.encode(request_id, batch)

    def receive(self, content: bytes) -> None:
        try:
            request_id, response = self._replies.read(content)
            batch, refusal = self._unanswered.get(request_id), None
            # Decoded while the batch is still listed, so that a garbled reply fails its tasks with the connection.
            if isinstance(response, StepResult):
                replies = batch[0].share(response, batch) if batch else []
            elif response.HasField("error"):
                refusal = response.error
            else:
                replies = batch[0].decode(response, batch) if batch else []
        except (DecodeError, KeyError, TypeError, ValueError, PlaycallError) as error:
            self.end(ConnectionLost(f"a reply from {self.address} cannot be read: {error}"))
            return
        self._heartbeat.heard()
        if type(response) is wire.PlayResponse:
            self._update_server_state(response)
        if batch is None or self.ended is not None:
            return
        del self._unanswered[request_id]
        first = batch[0]
        self._in_flight[first.key.window] -= 1
        if self._waiting:
            self._wake()
        if refusal is not None:
            self._refused(batch, error_from_proto(refusal))
        elif len(batch) == 1:
            first.task.resume(replies[0])
        else:
            self._tasks.resume([(pending.task, reply, None) for pending, reply in zip(batch, replies, strict=True)])

    def flush(self) -> None:
        if self._waiting:
            self._wake()

    def tick(self, seconds: float) -> None:
        heartbeat = self._heartbeat
        heartbeat.tick(seconds, awaiting_reply=bool(self._unanswered))
        if heartbeat.stopped:
            silence = f"the server at {self.address} was silent for {heartbeat.hang_timeout:g} s"
            # A server without TLS takes the handshake for the start of an HTTP request, and waits for the rest.
            may_be_plain = self.address.startswith("wss://") and not self.answered
            self.end(ConnectionLost(f"{silence}; if it does not use TLS, write ws://" if may_be_plain else silence))
        elif self._draining and not (self.agents or self._unanswered or self._waiting):
            self.end(self._drained())
        elif heartbeat.probe_due:
            self._wake()

    def end(self, cause: PlaycallError) -> None:
        """Every request, now and later, fails with `ConnectionLost`."""
        if self.ended is not None:
            return
        self.ended = cause
        batches = [*self._unanswered.values(), *self._waiting.values()]
        self._unanswered.clear()
        self._waiting.clear()
        self.wake()
        self._tasks.resume((pending.task, None, ConnectionLost(str(cause))) for batch in batches for pending in batch)
        self._changed()

    def _fill(self, batch: list[Pending], queue: deque[Pending]) -> None:
        first = batch[0]
        size, capacity = first.size, first.capacity
        split = first.key.window.splits and self.games >= 2 * _MIN_SPLIT_SESSIONS
        enough = self.games / 2 if split else capacity
        while queue and not first.alone and size < enough:
            following = queue[0]
            size += following.size
            if following.capacity < capacity:
                capacity = following.capacity
            if following.alone or size > capacity:
                break
            batch.append(queue.popleft())

    def _update_server_state(self, response: wire.PlayResponse) -> None:
        result = response.WhichOneof("result")
        if result in ("open", "get_policy"):
            self.max_message_bytes = getattr(response, result).max_message_bytes
        draining = result == "draining" or (result == "error" and response.error.reason == wire.REASON_DRAINING)
        if draining and not self._draining:
            self._draining = True
            for agent in list(self.agents):
                agent.evacuate(self)
        if not self.answered:
            self.answered = True
            self._changed()

    def _refused(self, batch: list[Pending], error: PlaycallError) -> None:
        """A refused message changed nothing, so its requests are sent again.

        Those that may have caused the refusal each get their own message, so that only their callers see an error.
        """
        if len(batch) == 1 or isinstance(error, Draining):
            self._tasks.resume((pending.task, None, type(error)(str(error), error.rows)) for pending in batch)
            return
        invalid, stop = set(error.rows), 0
        named = [not invalid.isdisjoint(range(stop, stop := stop + pending.count)) for pending in batch]
        for pending, suspect in zip(batch, named if any(named) else [True] * len(batch), strict=True):
            pending.alone = suspect
        batch.sort(key=lambda pending: pending.alone)
        self._waiting.setdefault(batch[0].key, deque()).extendleft(reversed(batch))
        self._wake()

    def _wake(self) -> None:
        if not self._woken:
            self._woken = True
            self.wake()

    def _drained(self) -> Draining:
        return Draining(f"the server at {self.address} is shutting down")
