"""The client's side of sessions, whose state a server keeps from step to step."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, Self

from numpy.typing import ArrayLike

from playcall.client.core import inputs
from playcall.client.core.backend import AgentOptions, AsyncBackend
from playcall.client.core.decisions import single_decision, vector_decision
from playcall.client.core.groups import BaseGroup, Key
from playcall.client.settings import seconds
from playcall.errors import BadInput, TimedOut
from playcall.results import Decision, Policy
from playcall.snapshots import Snapshot


class AsyncBaseAgent:
    """What `Agent` and `Agents` have in common."""

    _policy: Policy
    _parameters: Mapping[str, float] | None

    def __init__(self, backend: AsyncBackend, options: AgentOptions) -> None:
        self._backend = backend
        self._options = options
        self._games = backend.games(options)

    async def _open(self) -> Self:
        try:
            self._policy = await self._backend.run(self._games.open(), None)
        except BaseException:
            self._backend.start([self._games.close(None)])
            raise
        self._parameters = self._policy.parameters
        return self

    @property
    def policy(self) -> Policy:
        """The policy as it was when the sessions were opened."""
        return self._policy

    @property
    def parameters(self) -> dict[str, float]:
        """The settings that a listening trainer's curriculum asks of the game. It is empty if the policy is served."""
        return dict(self._parameters or {})

    async def snapshot(self, *, timeout: float | None = None) -> Snapshot:
        """Returns the state after the last step, which you can save and resume later. The agent can go on playing."""
        timeout = inputs.timeout_seconds(timeout)
        games = await self._backend.run(self._games.snapshots(), timeout)
        return Snapshot(self._policy.name, self._options.sample, tuple(games))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            await self._backend.run(self._games.close(None), None)
        else:
            # The server may be the cause, and waiting for it would hold the error back.
            self._backend.start([self._games.close(None)])


class Agent(AsyncBaseAgent):
    """Runs a policy for one agent, one episode after another. `Client.agent` makes it. Its calls, in order:

    step(observation)                               # the first decision
    step(observation, reward)                       # each later one
    step(observation, reward, episode_start=True)   # the first decision of the next episode
    close(reward, episode_end=True)                 # the last reward
    """

    async def step(
        self,
        observation: Any,
        reward: float = 0.0,
        episode_start: bool = False,
        *,
        action: Any = None,
        outputs: Sequence[str] = (),
        final_observation: Any = None,
        stats: Mapping[str, float] | None = None,
        timeout: float | None = None,
    ) -> Decision:
        """Returns the policy's decision for an observation. `reward` is what the previous action earned.

        If a time limit ended the last episode, pass its `final_observation` together with `episode_start`.
        `stats` are numbers about that episode for a trainer to log. With `action`, the step is a demonstration.
        A step that times out or is cancelled is still taken. Repeat it to get its answer, or go on with the next.
        """
        if timeout is not None:
            timeout = seconds("timeout", timeout)
        step = inputs.single_step(self._policy, observation, reward, episode_start, outputs, final_observation)
        if action is not None:
            inputs.add_demonstration(self._policy, step, action)
        if stats is not None:
            inputs.add_statistics(step, [stats], "episode_start")
        result = await self._backend.run(self._games.step(step), timeout)
        self._parameters = result.parameters
        return single_decision(result)

    async def close(
        self,
        reward: float = 0.0,
        episode_end: bool = False,
        *,
        final_observation: Any = None,
        stats: Mapping[str, float] | None = None,
        timeout: float | None = None,
    ) -> None:
        """Ends the session, with what its last action earned. Closing again does nothing."""
        timeout = inputs.timeout_seconds(timeout)
        last = inputs.single_close(self._policy, reward, episode_end, final_observation)
        if stats is not None:
            inputs.add_statistics(last, [stats], "episode_end")
        await self._backend.run(self._games.close(last), timeout)


class Agents(AsyncBaseAgent):
    """Runs a policy for a fixed number of agents, as for a vector environment. `Client.agents` makes it.

    Every array has one row per agent. Its calls, in order:

        step(observations)                            # the first decisions
        step(observations, rewards, episode_starts)   # each later step
        close(rewards, episode_ends)                  # the last rewards
    """

    def __len__(self) -> int:
        return self._options.count

    async def step(
        self,
        observations: Any,
        rewards: ArrayLike | None = None,
        episode_starts: ArrayLike | None = None,
        *,
        outputs: Sequence[str] = (),
        rows: ArrayLike | None = None,
        actions: Any = None,
        demonstrated: ArrayLike | None = None,
        truncated: ArrayLike | None = None,
        final_observations: Any = None,
        stats: Sequence[Mapping[str, float] | None] | None = None,
        timeout: float | None = None,
    ) -> Decision:
        """`Agent.step` for every agent. With `rows`, only those agents step, and each array has only their rows.

        `final_observations` has one row for each agent that `truncated` marks. `actions` has one for each that
        `demonstrated` marks, which by default is all of them. `stats` has a dictionary or None for each agent.
        """
        if timeout is not None:
            timeout = seconds("timeout", timeout)
        policy = self._policy
        step = inputs.vector_step(policy, self._options.count, observations, rewards, episode_starts, outputs, rows)
        inputs.add_truncations(policy, step, truncated, final_observations)
        if actions is not None or demonstrated is not None:
            inputs.add_demonstrations(policy, step, actions, demonstrated)
        if stats is not None:
            inputs.add_statistics(step, stats, "episode_starts")
        result = await self._backend.run(self._games.step(step), timeout)
        self._parameters = result.parameters
        return vector_decision(result)

    async def close(
        self,
        rewards: ArrayLike | None = None,
        episode_ends: ArrayLike | None = None,
        *,
        truncated: ArrayLike | None = None,
        final_observations: Any = None,
        stats: Sequence[Mapping[str, float] | None] | None = None,
        timeout: float | None = None,
    ) -> None:
        """Ends the sessions, with what their last actions earned. Closing again does nothing."""
        timeout = inputs.timeout_seconds(timeout)
        last = inputs.vector_close(len(self), rewards, episode_ends)
        inputs.add_truncations(self._policy, last, truncated, final_observations)
        if stats is not None:
            inputs.add_statistics(last, stats, "episode_ends")
        await self._backend.run(self._games.close(last), timeout)


class AgentGroup(BaseGroup):
    """Runs one policy for a changing set of agents. `Client.group` makes it. It is not thread-safe. In each frame:

    submit(key, observation, reward)   # queue a step; a new key starts an episode
    finish(key, reward)                # queue the end of an episode
    poll(timeout)                      # send the queue, and collect the decisions
    """

    def __init__(self, backend: AsyncBackend, policy: Policy, template: AgentOptions, sample: bool | None) -> None:
        super().__init__(backend, policy, template, sample)
        self._backend = backend

    async def poll(self, timeout: float | None = None) -> dict[Key, Decision]:
        """Sends the queue, and returns the decisions that have arrived. Failures are in `errors`.

        It returns once nothing is outstanding, or after `timeout` seconds. Later decisions come with a later poll.
        """
        await self._exchange(self._deadline(timeout))
        return self._hand_over()

    async def snapshot(self, key: Key, *, timeout: float | None = None) -> Snapshot:
        """Waits for the steps that an agent has submitted, and returns its state after them. It can go on playing."""
        agent, deadline = self._living(key), self._deadline(timeout)
        while agent.waiting is not None or agent.stepping:
            self._send()
            if not await self._backend.wait(self._turn_of(agent), max(0.0, deadline - time.monotonic())):
                raise TimedOut(f"agent {key!r} cannot be saved, since its last step has not been answered in time")
            self._collect()
        if agent.games is None:
            raise BadInput(f"agent {key!r} cannot be saved, since none of its steps has been taken; see `errors`")
        games = await self._backend.run(agent.games.snapshots(), max(0.0, deadline - time.monotonic()))
        return Snapshot(self.policy.name, agent.options.sample, tuple(games))

    async def close(self, *, timeout: float | None = None) -> None:
        """Sends the queued finishes, and closes the other agents with no episode end. It logs what fails."""
        deadline = self._deadline(timeout)
        self._retire_all()
        try:
            await self._exchange(deadline)
        finally:
            self._conclude(waited=timeout != 0)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, failure: type[BaseException] | None, *_: object) -> None:
        # After a failure the server may be the cause, and waiting for it would hold the error back.
        await self.close(timeout=None if failure is None else 0)

    async def _exchange(self, deadline: float) -> None:
        self._collect()
        in_time = True
        while in_time and (outstanding := self._send()):
            in_time = await self._backend.wait(outstanding, max(0.0, deadline - time.monotonic()))
            self._collect()

    def _deadline(self, timeout: float | None) -> float:
        return time.monotonic() + (self._backend.timeout if timeout is None else seconds("timeout", timeout))
