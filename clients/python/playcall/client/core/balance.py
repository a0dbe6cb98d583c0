"""Moves sessions from the replica that has the most to those that have the fewest."""

from typing import NamedTuple

from playcall.client.core.connection import Connection, SessionOwner
from playcall.client.core.tasks import Task

# Each tick moves this share of the difference, or a few sessions, so that no frame pays for many.
_SHARE = 1 / 16
_MIN_SESSIONS = 4
# A vector on two replicas costs two messages a step, which a few sessions are not worth.
_MIN_SPLIT_SESSIONS = 8
_REFUSAL_SECONDS = 5.0


class _Move(NamedTuple):
    task: Task[None]
    agent: SessionOwner
    source: Connection
    target: Connection


class Balancer:
    def __init__(self) -> None:
        self._moves: list[_Move] = []
        self._refusals: dict[tuple[Connection, str], float] = {}
        """When a replica last refused sessions of a policy."""

    def tick(self, now: float, usable: list[Connection]) -> None:
        """`usable` are in order, from the fewest sessions to the most."""
        if not all(move.task.done for move in self._moves):
            return
        self._record_refusals(now)
        if len(usable) >= 2 and usable[-1].games - usable[0].games >= 2:
            source = usable[-1]
            for target in usable[:-1]:
                if not self._moves and not source.target.may_share_a_host_with(target.target):
                    self._moves = self._choose(source, target)
            for move in self._moves:
                move.task.start()

    def _choose(self, source: Connection, target: Connection) -> list[_Move]:
        difference = source.games - target.games
        surplus = difference // 2
        quota = min(surplus, max(_MIN_SESSIONS, int(difference * _SHARE)))
        moves = []
        for agent, held in source.agents.items():
            if quota <= 0:
                break
            count = min(held, quota) if agent.options.count >= _MIN_SPLIT_SESSIONS else held
            if count <= surplus and (target, agent.options.policy) not in self._refusals:
                moves.append(_Move(agent.move(source, target, count), agent, source, target))
                quota, surplus = quota - count, surplus - count
        return moves

    def _record_refusals(self, now: float) -> None:
        self._refusals = {key: then for key, then in self._refusals.items() if now - then < _REFUSAL_SECONDS}
        for task, agent, source, target in self._moves:
            if task.error is not None:
                self._refusals[target, agent.options.policy] = now
                # Others go first next time, in case it was this agent's version that the target lacks.
                if agent in source.agents:
                    source.agents[agent] = source.agents.pop(agent)
        self._moves = []
