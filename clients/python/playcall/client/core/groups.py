"""The part of an `AgentGroup` that never waits: its queue of steps to send, and the replies that have arrived."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from playcall.client.core import inputs
from playcall.client.core.backend import AgentOptions, BaseBackend, Call, CloseInput, OpenGames, StepInput
from playcall.client.core.decisions import single_decision
from playcall.errors import BadInput, PlaycallError, UnknownHandle
from playcall.formats.members import ArrayDict
from playcall.results import Decision, Policy
from playcall.snapshots import Snapshot

Key = str | int

_MAX_REWARD = float(np.finfo(np.float32).max)

log = logging.getLogger("playcall")


@dataclass(slots=True, eq=False)
class GroupAgent:
    key: Key
    options: AgentOptions
    games: OpenGames | None = None
    """None until it is first sent, and again if it could not be opened."""
    reward: float = 0.0
    """What it has earned and not yet sent."""
    waiting: tuple[ArrayDict, tuple[str, ...]] | None = None
    """The observation and outputs of its next step."""
    last: CloseInput | None = None
    """Set once it has left the group: how its episode ends."""
    opening: Call[Policy] | None = None
    sent_reward: float = 0.0


class BaseGroup:
    def __init__(self, backend: BaseBackend, policy: Policy, template: AgentOptions, sample: bool | None) -> None:
        self.policy = policy
        """The policy as it was when the group was made."""
        self.errors: dict[Key, PlaycallError] = {}
        """What went wrong up to the end of the last poll, by key."""
        self.skipped = 0
        """How many observations were replaced by a later one before they could be sent."""
        self._start, self._steps, self._games = backend.start, backend.steps, backend.games
        self._template = template
        self._sample = sample
        self._spawned = 0
        self._closed = False
        self._agents: dict[Key, GroupAgent] = {}
        self._leaving: dict[Key, GroupAgent] = {}
        """Those that are finished but not yet closed, until their keys are used again."""
        self._queued: dict[GroupAgent, None] = {}
        """Those with a step or a close to send, in order."""
        self._stepping: dict[GroupAgent, Call[Any]] = {}
        self._closing: dict[GroupAgent, Call[None]] = {}
        self._decisions: dict[Key, Decision] = {}
        self._errors: dict[Key, PlaycallError] = {}

    def __len__(self) -> int:
        return len(self._agents)

    def __contains__(self, key: object) -> bool:
        return key in self._agents

    def submit(
        self,
        key: Key,
        observation: Any,
        reward: float = 0.0,
        *,
        outputs: Sequence[str] = (),
        snapshot: Snapshot | None = None,
    ) -> None:
        """Queues an agent's observation, and what its previous action earned, for the next `poll`.

        A new key spawns an agent, or with `snapshot` resumes a saved one. A bad observation is reported in `errors`.
        """
        if type(key) is not int and type(key) is not str:
            _check_key(key)
        agent = self._agents.get(key)
        try:
            if agent is None:
                agent, snapshot = self._spawn(key, snapshot), None
            _earn(agent, reward)
            if snapshot is not None:
                raise BadInput("it is already playing, so it takes no `snapshot`; finish it first")
            names = () if type(outputs) is tuple and not outputs else inputs.output_names(outputs)
            step = inputs.observation_arrays(self.policy, observation, None), names
        except BadInput as error:
            self._report(key, error)
            return
        if agent.waiting is not None:
            self.skipped += 1
        agent.waiting = step
        self._queued[agent] = None

    def finish(self, key: Key, reward: float = 0.0, *, final_observation: Any = None) -> None:
        """Queues the end of an agent's episode, and frees its key. After a time limit, pass `final_observation`."""
        _check_key(key)
        if (agent := self._agents.get(key)) is None:
            return
        try:
            _earn(agent, reward)
            last = inputs.single_close(self.policy, 0.0, True, final_observation)
        except BadInput as error:
            self._report(key, error)
            last = None
        self._retire(agent, last)

    def _spawn(self, key: Key, snapshot: Snapshot | None) -> GroupAgent:
        if self._closed:
            raise UnknownHandle(f'this group of policy "{self._template.policy}" has been closed')
        self._leaving.pop(key, None)
        if key in self._errors:
            _log_superseded(self._errors.pop(key))
        template, number = self._template, self._spawned
        self._spawned += 1
        seed = (template.seeds[0] + number) % 2**64 if template.seeds and snapshot is None else None
        options = inputs.agent_options(template.policy, 1, self._sample, seed, snapshot, template.forget_if_gone)
        options.grouped = True
        agent = self._agents[key] = GroupAgent(key, options)
        return agent

    def _retire(self, agent: GroupAgent, last: CloseInput | None) -> None:
        """With no `last`, the session is closed in the middle of its episode."""
        self._leaving[agent.key] = self._agents.pop(agent.key)
        self._decisions.pop(agent.key, None)
        agent.waiting, agent.last = None, last or CloseInput([0.0], [False])
        self._queued[agent] = None

    def _send(self, *, closing: bool = False) -> list[Call[Any]]:
        """Sends the queue, except for agents with a step in flight unless `closing`. Returns the unanswered calls."""
        calls: list[Call[Any]] = []
        agents, steps = [], []
        ready = [agent for agent in self._queued if closing or agent not in self._stepping]
        for agent in ready:
            del self._queued[agent]
            if agent.waiting is not None:
                if agent.games is None:
                    agent.games = self._games(agent.options)
                    calls.append(opening := _attempt(agent.games.open))
                    agent.opening = opening
                    if opening.error is not None:
                        agent.waiting, self._stepping[agent] = None, opening
                        continue
                (observations, outputs), agent.waiting = agent.waiting, None
                agent.sent_reward, agent.reward = agent.reward, 0.0
                agents.append(agent)
                steps.append((agent.games, StepInput(observations, [agent.sent_reward], [False], outputs)))
            elif agent.games is not None:
                if agent.last is not None and agent.last.episode_ends[0]:
                    agent.last.rewards[0] = agent.reward
                calls.append(close := _attempt(agent.games.close, agent.last))
                self._closing[agent] = close
            else:
                self._forget(agent)
        if steps:
            calls += (stepping := self._steps(steps))
            self._stepping.update(zip(agents, stepping, strict=True))
        if calls:
            self._start([call for call in calls if not call.done])
        return [*self._closing.values(), *self._stepping.values()]

    def _collect(self) -> None:
        for agent in [agent for agent, call in self._stepping.items() if call.done]:
            call = self._stepping.pop(agent)
            if call.error is None:
                if agent.last is None:
                    self._decisions[agent.key] = single_decision(call.value)
                continue
            error = call.error
            if agent.opening is not None and agent.opening.error is not None:
                # Its next step tries again.
                error, agent.games = agent.opening.error, None
            agent.reward, agent.sent_reward = agent.reward + agent.sent_reward, 0.0
            self._report_for(agent, error)
        for agent in [agent for agent, call in self._closing.items() if call.done]:
            if (failure := self._closing.pop(agent).error) is not None:
                self._report_for(agent, failure)
                # The session is still open. Ending its episode with no final observation would record a termination.
                agent.last = CloseInput([0.0], [False])
                self._queued[agent] = None
            else:
                self._forget(agent)

    def _forget(self, agent: GroupAgent) -> None:
        if self._leaving.get(agent.key) is agent:
            del self._leaving[agent.key]

    def _hand_over(self) -> dict[Key, Decision]:
        decisions, self._decisions = self._decisions, {}
        self.errors, self._errors = self._errors, {}
        return decisions

    def _retire_all(self) -> None:
        self._closed = True
        for agent in list(self._agents.values()):
            self._retire(agent, None)

    def _conclude(self, *, waited: bool) -> None:
        """No poll follows a close, so a game would not otherwise hear of what failed."""
        outstanding = self._send(closing=True)
        self._hand_over()
        for error in self.errors.values():
            log.warning("%s", error)
        if waited and not all(call.done for call in outstanding):
            log.warning("the group closed before a server had heard the last of its agents")

    def _living(self, key: Key) -> GroupAgent:
        _check_key(key)
        if key not in self._agents:
            raise BadInput(f"the group has no agent {key!r}")
        return self._agents[key]

    def _report(self, key: Key, error: Exception) -> None:
        self._errors[key] = _named(key, error)

    def _report_for(self, agent: GroupAgent, error: Exception) -> None:
        """An error goes under a key only if this agent is the latest to have had that key."""
        if agent in (self._agents.get(agent.key), self._leaving.get(agent.key)):
            self._report(agent.key, error)
        else:
            _log_superseded(_named(agent.key, error))


def _named(key: Key, error: Exception) -> PlaycallError:
    if not isinstance(error, PlaycallError):
        raise error
    return type(error)(f"agent {key!r}: {error}")


def _log_superseded(error: PlaycallError) -> None:
    log.warning("%s (this agent has left the group, and a new one has its key)", error)


def _earn(agent: GroupAgent, reward: Any) -> None:
    total = agent.reward + (reward if type(reward) is float else inputs.single_reward(reward))
    if not abs(total) <= _MAX_REWARD:
        raise BadInput(f"`reward` must be a finite float32, not {reward!r}")
    agent.reward = total


def _check_key(key: Any) -> None:
    if not isinstance(key, str | Integral):
        raise BadInput(f"an agent's key is a string or an integer, not {key!r}")


def _attempt(method: Callable[..., Call[Any]], *arguments: Any) -> Call[Any]:
    try:
        return method(*arguments)
    except PlaycallError as error:
        return Call(error=error)
