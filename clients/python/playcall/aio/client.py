"""A connection to a server, or to its replicas."""

from collections.abc import Sequence
from typing import Any, Self

from numpy.typing import ArrayLike

from playcall.aio.agents import Agent, AgentGroup, Agents
from playcall.aio.driver import AsyncDriver
from playcall.aio.opening import opening
from playcall.client.access import File, Tls
from playcall.client.core import inputs
from playcall.client.core.backend import AgentOptions, AsyncBackend
from playcall.client.core.groups import Key
from playcall.client.environment import DefaultSeeds
from playcall.client.settings import DEFAULT_FAILOVER_TIMEOUT, DEFAULT_HANG_TIMEOUT, DEFAULT_TIMEOUT, ClientSettings
from playcall.formats.members import nest
from playcall.results import Decision, Policy, State
from playcall.snapshots import Snapshot


@opening
async def connect(
    address: str | Sequence[str] | None = None,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    wait: float = 0.0,
    failover_timeout: float = DEFAULT_FAILOVER_TIMEOUT,
    hang_timeout: float = DEFAULT_HANG_TIMEOUT,
    tls: bool | Tls = False,
    token: str | None = None,
    token_file: File | None = None,
    allow_plaintext_token: bool = False,
) -> "Client":
    """Connects to one server, or to every replica in a list or behind a DNS name. Times are in seconds.

    An address is HOST:PORT for gRPC, or a ws:// or wss:// URL for WebSocket. With none, it is read from
    PLAYCALL_SERVER or PLAYCALL_WEBSOCKET, or else it is localhost:50051.
    `timeout` is the default for every call, and `wait` is for a server that is still starting. A call goes on
    looking for a replica for `failover_timeout`, and a replica that is silent for `hang_timeout` counts as lost.
    A token goes beyond this machine only over TLS, unless `allow_plaintext_token` is set.
    """
    settings = ClientSettings(
        address, timeout, wait, failover_timeout, hang_timeout, tls, token, token_file, allow_plaintext_token
    )
    driver = AsyncDriver(settings)
    await driver.connect()
    return Client(driver)


class Client:
    """A connection to the servers that run your policies. `connect` makes it. Its calls, in order:

        policies(), describe(policy)                          # see what is served
        agent(policy), agents(policy, count), group(policy)   # open sessions, and step them
        close()                                               # end the connections

    Share one client among game loops, because steps that wait at the same moment are sent in one message.
    """

    def __init__(self, backend: AsyncBackend) -> None:
        self._backend = backend
        self._described: dict[str, Policy] = {}
        self._seeds = DefaultSeeds()

    @opening
    async def agent(
        self,
        policy: str,
        *,
        sample: bool | None = None,
        seed: int | None = None,
        snapshot: Snapshot | None = None,
        forget_if_gone: bool = False,
        key: Key | None = None,
    ) -> Agent:
        """Opens a session for one agent, or resumes one from `snapshot`.

        Unless `sample` or the snapshot says otherwise, it samples its actions if the policy was scored that way.
        If the episode's policy version is gone, `forget_if_gone` goes on with cleared state instead of raising.
        `key` names the agent in a server's recordings.
        """
        options = self._options(policy, 1, sample, seed, snapshot, forget_if_gone)
        if key is not None:
            inputs.add_keys(options, [key])
        return await Agent(self._backend, options)._open()

    @opening
    async def agents(
        self,
        policy: str,
        count: int | None = None,
        *,
        sample: bool | None = None,
        seed: int | None = None,
        snapshot: Snapshot | None = None,
        forget_if_gone: bool = False,
        keys: Sequence[Key] | None = None,
    ) -> Agents:
        """Opens `count` sessions, or resumes them from `snapshot`. Agent r samples with the seed `seed + r`."""
        options = self._options(policy, count, sample, seed, snapshot, forget_if_gone)
        if keys is not None:
            inputs.add_keys(options, keys)
        return await Agents(self._backend, options)._open()

    @opening
    async def group(
        self, policy: str, *, sample: bool | None = None, seed: int | None = None, forget_if_gone: bool = False
    ) -> AgentGroup:
        """Makes an empty group, for agents that come and go. Agent n, from 0, samples with the seed `seed + n`."""
        template = self._options(policy, 1, sample, seed, None, forget_if_gone)
        return AgentGroup(self._backend, await self.describe(policy), template, sample)

    async def act(
        self,
        policy: str,
        observations: Any,
        *,
        state: State | None = None,
        rewards: ArrayLike | None = None,
        episode_starts: ArrayLike | None = None,
        outputs: Sequence[str] = (),
        sample: bool | None = None,
        seed: int | None = None,
        step_number: int | None = None,
        timeout: float | None = None,
    ) -> Decision:
        """Steps a batch of agents without opening sessions. Pass each decision's `state` to the next call."""
        backend, timeout = self._backend, inputs.timeout_seconds(timeout)
        if inputs.policy_name(policy) not in self._described:
            self._described[policy] = await backend.run(backend.describe(policy), timeout)
        known = self._described[policy]
        act = inputs.act_input(
            policy, known, observations, state, rewards, episode_starts, outputs, sample, seed, step_number
        )
        result = await backend.run(backend.act(act), timeout)
        state = State(known.name, result.version, result.state, result.digest)
        return Decision(nest(result.actions), result.outputs, result.version, state)

    async def policies(self) -> list[Policy]:
        """The current version of each policy."""
        return await self._backend.run(self._backend.policies(), None)

    async def describe(self, policy: str) -> Policy:
        return await self._backend.run(self._backend.describe(inputs.policy_name(policy)), None)

    async def close(self) -> None:
        """Ends the connections, and any sessions that are still open on them."""
        await self._backend.close()

    def _options(
        self,
        policy: str,
        count: int | None,
        sample: bool | None,
        seed: int | None,
        saved: Snapshot | None,
        forget: bool,
    ) -> AgentOptions:
        options = inputs.agent_options(policy, count, sample, seed, saved, forget)
        if seed is None and saved is None and (first := self._seeds.next()) is not None:
            options.seeds = [(first + row) % 2**64 for row in range(options.count)]
        return options

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
