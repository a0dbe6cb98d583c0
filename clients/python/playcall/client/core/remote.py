"""The backend whose policies run on servers, apart from the waiting and the I/O, which are its driver's."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from playcall.client.core.backend import ActInput, ActResult, AgentOptions, GroupStep
from playcall.client.core.balance import Balancer
from playcall.client.core.calls import RemoteAgent
from playcall.client.core.connection import Connection
from playcall.client.core.encoding import arrays_of
from playcall.client.core.failover import Sessions
from playcall.client.core.group_steps import GroupTask
from playcall.client.core.messages import PendingCall, among, concatenated, max_rows
from playcall.client.core.pool import ReplicaPool
from playcall.client.core.tasks import Operation, Task, gather
from playcall.client.settings import ClientSettings
from playcall.errors import BadInput, PlaycallError, TimedOut, Unavailable, UnknownPolicy
from playcall.formats.tensors import encode
from playcall.results import Policy, read_parameters
from playcall.v1 import policy_service_pb2 as wire


class RemoteBackend:
    def __init__(self, settings: ClientSettings) -> None:
        self.timeout = settings.timeout
        self._settings = settings
        self._pool = ReplicaPool(str(settings.addresses), settings.failover_timeout, settings.hang_timeout)
        self._balancer = Balancer()
        self._pid = os.getpid()

    def games(self, options: AgentOptions) -> RemoteAgent:
        return RemoteAgent(Sessions(self._pool, options))

    def policies(self) -> Task[list[Policy]]:
        return Task(self._pool.anywhere(_list_policies))

    def describe(self, policy: str) -> Task[Policy]:
        return Task(self._pool.anywhere(partial(_describe, policy)))

    def act(self, act: ActInput) -> Task[ActResult]:
        return Task(self._pool.anywhere(partial(_act, act)))

    def stats(self, policy: str, since: Mapping[str, int]) -> Task[dict[str, wire.GetStatsResponse]]:
        """The episode statistics of every replica that answers. `since` and the result are keyed by address."""
        return Task(_stats_of_all(self._pool, policy, since))

    def start(self, calls: Sequence[Any]) -> None:
        self._pool.tasks.resume([(task, None, None) for task in calls if task.enqueue()])

    def step_group(self, step: GroupStep) -> GroupTask:
        return GroupTask(step, self._pool.tasks)

    def _check_process(self) -> None:
        """A child shares its parent's sockets, so each could step the other's games and read its replies."""
        if os.getpid() != self._pid:
            raise BadInput("this client was connected before the process forked; connect again in the child")

    def _tick(self) -> None:
        self._pool.tick()
        self._balancer.tick(self._pool.now, self._pool.usable())

    def _timed_out(self, seconds: float) -> TimedOut:
        return TimedOut(f"the server at {self._settings.addresses} did not answer within {seconds:g} s")


def _list_policies(connection: Connection) -> Operation[list[Policy]]:
    response = yield partial(connection.send, PendingCall(wire.PlayRequest(list_policies=wire.ListPoliciesRequest())))
    return [Policy.from_proto(policy) for policy in response.list_policies.policies]


def _describe(policy: str, connection: Connection) -> Operation[Policy]:
    request = wire.PlayRequest(get_policy=wire.GetPolicyRequest(policy=policy))
    response = yield partial(connection.send, PendingCall(request))
    reply = response.get_policy
    return replace(Policy.from_proto(reply.policy), parameters=read_parameters(reply.parameters))


def _stats_of_all(
    pool: ReplicaPool, policy: str, since: Mapping[str, int]
) -> Operation[dict[str, wire.GetStatsResponse]]:
    found, causes = {}, []

    def ask(connection: Connection) -> Operation[None]:
        request = wire.GetStatsRequest(policy=policy, since=since.get(connection.address, 0))
        try:
            response = yield partial(connection.send, PendingCall(wire.PlayRequest(get_stats=request)))
            found[connection.address] = response.get_stats
        except (Unavailable, UnknownPolicy) as error:
            causes.append(str(error))

    yield from gather([ask(connection) for connection in pool.usable()])
    if not found:
        raise Unavailable(min(causes, default="no replica answers"))
    return found


def _act(act: ActInput, connection: Connection) -> Operation[ActResult]:
    name, count = act.policy.partition("@")[0], len(act.rewards)
    if not connection.max_message_bytes:
        yield from _describe(name, connection)
    most = _rows_that_fit(act, connection.max_message_bytes)
    replies: list[wire.ActResponse] = []
    for start in range(0, count, most):
        rows = slice(start, start + most)
        request = wire.ActRequest(
            # One decision comes from one version, even if a newer one appears meanwhile.
            policy=f"{name}@{replies[0].version}" if replies else act.policy,
            observations=[encode(key, array[rows]) for key, array in act.observations.items()],
            state=[encode(key, array[rows]) for key, array in act.state.items()],
            rewards=act.rewards[rows],
            episode_starts=act.episode_starts[rows],
            sample=bool(act.sample),
            sample_as_scored=act.sample is None,
            seeds=act.seeds[rows],
            step_numbers=act.step_numbers[rows],
            outputs=act.outputs,
            digest=replies[0].digest if replies else act.digest,
        )
        try:
            replies.append((yield partial(connection.send, PendingCall(wire.PlayRequest(act=request), name))).act)
        except PlaycallError as error:
            raise among(error, range(count)[rows], count) from None
    return ActResult(
        concatenated([arrays_of(reply.actions) for reply in replies]),
        concatenated([arrays_of(reply.outputs) for reply in replies]),
        concatenated([arrays_of(reply.state) for reply in replies]),
        replies[0].version,
        replies[0].digest,
    )


def _rows_that_fit(act: ActInput, max_message_bytes: int) -> int:
    members = [*act.observations.items(), *act.state.items()]
    return max_rows([name for name, _ in members], sum(array[0].nbytes for _, array in members), max_message_bytes)
