"""The part of an `AgentGroup` that never waits: its queue of steps to send, and the replies that have arrived."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from playcall.client.core import arrays, inputs
from playcall.client.core.backend import (
    AgentOptions,
    BaseBackend,
    Call,
    CloseInput,
    GroupStep,
    OpenGames,
    PackedObservation,
    StepResult,
)
from playcall.client.core.decisions import single_decisions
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
    waiting: PackedObservation | None = None
    """The observation of its next step."""
    outputs: tuple[str, ...] = ()
    """Those that its next step asks for."""
    action: ArrayDict | None = None
    """The one that its next step demonstrates, if any."""
    stepping: bool = False
    """Whether it has a step in flight."""
    last: CloseInput | None = None
    """Set once it has left the group: how its episode ends."""
    opening: Call[Policy] | None = None


class _SentStep(NamedTuple):
    agents: list[GroupAgent]
    step: GroupStep
    call: Call[None]


class BaseGroup:
    def __init__(self, backend: BaseBackend, policy: Policy, template: AgentOptions, sample: bool | None) -> None:
        self.policy = policy
        """The policy as it was when the group was made."""
        self.errors: dict[Key, PlaycallError] = {}
        """What went wrong up to the end of the last poll, by key."""
        self.parameters = dict(policy.parameters)
        """The settings that a listening trainer's curriculum asks of the game. It is empty if the policy is served."""
        self.skipped = 0
        """How many observations were replaced by a later one before they could be sent."""
        self._start, self._step, self._games = backend.start, backend.step_group, backend.games
        self._pack = arrays.observation_packer(policy)
        self._template = template
        self._sample = sample
        self._spawned = 0
        self._closed = False
        self._agents: dict[Key, GroupAgent] = {}
        self._leaving: dict[Key, GroupAgent] = {}
        """Those that are finished but not yet closed, until their keys are used again."""
        self._queued: dict[GroupAgent, None] = {}
        """Those with a step or a close to send, in order."""
        self._sent: list[_SentStep] = []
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
        action: Any = None,
        outputs: Sequence[str] = (),
        snapshot: Snapshot | None = None,
    ) -> None:
        """Queues an agent's observation, and what its previous action earned, for the next `poll`.

        A new key spawns an agent, or with `snapshot` resumes a saved one. A bad observation is reported in `errors`.
        With `action`, the step is a demonstration: that action is its decision, and a trainer learns from it.
        """
        if type(key) is not int and type(key) is not str:
            inputs.check_key(key)
        agent = self._agents.get(key)
        try:
            if agent is None:
                agent, snapshot = self._spawn(key, snapshot), None
            _earn(agent, reward)
            if snapshot is not None:
                raise BadInput("it is already playing, so it takes no `snapshot`; finish it first")
            names = () if type(outputs) is tuple and not outputs else inputs.output_names(outputs)
            packed = self._pack(observation)
            shown = None if action is None else arrays.action_arrays(self.policy, action, None)
        except BadInput as error:
            self._report(key, error)
            return
        if agent.waiting is not None:
            self.skipped += 1
        agent.waiting, agent.outputs, agent.action = packed, names, shown
        self._queued[agent] = None

    def finish(
        self, key: Key, reward: float = 0.0, *, final_observation: Any = None, stats: Mapping[str, float] | None = None
    ) -> None:
        """Queues the end of an agent's episode, and frees its key. After a time limit, pass `final_observation`.

        `stats` are numbers about the episode for a trainer to log, such as {"won": 1}.
        """
        inputs.check_key(key)
        if (agent := self._agents.get(key)) is None:
            return
        last = None
        try:
            _earn(agent, reward)
            last = inputs.single_close(self.policy, 0.0, True, final_observation)
            # If these are refused, the episode still ends, without them.
            if stats is not None:
                inputs.add_statistics(last, [stats], "episode_end")
        except BadInput as error:
            self._report(key, error)
        self._retire(agent, last)

    def _spawn(self, key: Key, snapshot: Snapshot | None) -> GroupAgent:
        if self._closed:
            raise UnknownHandle(f'this group of policy "{self._template.policy}" has been closed')
        self._leaving.pop(key, None)
        if key in self._errors:
            _log_superseded(self._errors.pop(key))
        template, number = self._template, self._spawned
        self._spawned += 1
        if snapshot is None:
            seeds = [(template.seeds[0] + number) % 2**64] if template.seeds else []
            options = AgentOptions(template.policy, 1, template.sample, seeds, (), template.forget_if_gone)
        else:
            options = inputs.agent_options(template.policy, 1, self._sample, None, snapshot, template.forget_if_gone)
        options.grouped, options.keys = True, [inputs.key_text(key)]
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
        by_outputs: dict[tuple[str, ...], list[GroupAgent]] = defaultdict(list)
        queued, self._queued = self._queued, {}
        for agent in queued:
            if agent.stepping and not closing:
                self._queued[agent] = None
            elif agent.waiting is None:
                calls += self._close(agent)
            else:
                if agent.games is None:
                    calls += self._open(agent)
                if agent.games is not None:
                    by_outputs[agent.outputs].append(agent)
        for outputs, agents in by_outputs.items():
            calls.append(self._take_step(agents, outputs))
        if calls:
            self._start([call for call in calls if not call.done])
        return [*self._closing.values(), *[sent.call for sent in self._sent]]

    def _open(self, agent: GroupAgent) -> list[Call[Any]]:
        games = self._games(agent.options)
        agent.opening = opening = _attempt(games.open)
        if opening.error is not None:
            agent.waiting = None
            self._report_for(agent, opening.error)
            return []
        agent.games = games
        return [opening]

    def _close(self, agent: GroupAgent) -> list[Call[Any]]:
        if agent.games is None:
            self._forget(agent)
            return []
        if agent.last is not None and agent.last.episode_ends[0]:
            agent.last.rewards[0] = agent.reward
        self._closing[agent] = close = _attempt(agent.games.close, agent.last)
        return [close]

    def _take_step(self, agents: list[GroupAgent], outputs: tuple[str, ...]) -> Call[None]:
        sessions: list[OpenGames | None] = []
        observations: list[Any] = []
        rewards: list[float] = []
        shown = {}
        for agent in agents:
            if agent.action is not None:
                shown[len(rewards)] = agent.action
            sessions.append(agent.games)
            observations.append(agent.waiting)
            rewards.append(agent.reward)
            agent.waiting, agent.reward, agent.stepping = None, 0.0, True
        step = GroupStep(self.policy.spec.observations, sessions, observations, rewards, outputs, shown)
        self._sent.append(_SentStep(agents, step, call := self._step(step)))
        return call

    def _collect(self) -> None:
        sent_steps, self._sent = self._sent, []
        for sent in sent_steps:
            # Read first, since another thread may add the last answer at any moment.
            if not sent.call.done:
                self._sent.append(sent)
            elif sent.call.error is not None:
                raise sent.call.error
            while sent.step.answers:
                self._take_answer(sent, *sent.step.answers.popleft())
        for agent in [agent for agent, call in self._closing.items() if call.done]:
            if (failure := self._closing.pop(agent).error) is not None:
                self._report_for(agent, failure)
                # The session is still open. Ending its episode with no final observation would record a termination.
                agent.last = CloseInput([0.0], [False])
                self._queued[agent] = None
            else:
                self._forget(agent)

    def _take_answer(self, sent: _SentStep, positions: Sequence[int], answer: StepResult | PlaycallError) -> None:
        agents, decisions = sent.agents, self._decisions
        if isinstance(answer, StepResult):
            if answer.parameters or self.parameters:
                self.parameters = dict(answer.parameters or {})
            for position, decision in zip(positions, single_decisions(answer), strict=True):
                agent = agents[position]
                agent.stepping = False
                if agent.last is None:
                    decisions[agent.key] = decision
            return
        for position in positions:
            agent = agents[position]
            agent.stepping = False
            agent.reward += sent.step.rewards[position]
            if agent.opening is not None and agent.opening.error is not None:
                # Its next step tries again.
                agent.games = None
                self._report_for(agent, agent.opening.error)
            else:
                self._report_for(agent, answer)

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

    def _turn_of(self, agent: GroupAgent) -> list[Call[None]]:
        """What to wait for until this agent's step is answered. Another replica may hold up the rest of the group's."""
        calls = [] if agent.games is None else [agent.games.idle()]
        self._start([call for call in calls if not call.done])
        return calls

    def _living(self, key: Key) -> GroupAgent:
        inputs.check_key(key)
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


def _attempt(method: Callable[..., Call[Any]], *arguments: Any) -> Call[Any]:
    try:
        return method(*arguments)
    except PlaycallError as error:
        return Call(error=error)
