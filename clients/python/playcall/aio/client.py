"""A connection to a server."""

from collections.abc import Sequence
from typing import Any, Self

from numpy.typing import ArrayLike

from playcall.aio.agents import Agent, Agents
from playcall.aio.link import Link
from playcall.aio.opening import Opening
from playcall.core import stateless
from playcall.core.inputs import policy_name
from playcall.core.players import LonePlayer, VectorPlayer
from playcall.results import Decision, Policy, State
from playcall.snapshots import Snapshot
from playcall.transport import DEFAULT_ADDRESS, DEFAULT_TIMEOUT, Endpoint


def connect(
    address: str = DEFAULT_ADDRESS, *, timeout: float = DEFAULT_TIMEOUT, wait: float = 0.0
) -> Opening["Client"]:
    """`timeout` is the default for every call. `wait` gives a server that is still starting that many seconds."""
    return Opening(_connect(Endpoint(address, timeout, wait)))


async def _connect(endpoint: Endpoint) -> "Client":
    return Client(await Link(endpoint).connect())


class Client:
    """Shared by the tasks of one event loop. Steps that wait at the same moment travel in one message."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._described: dict[str, Policy] = {}

    def agent(
        self, policy: str, *, sample: bool | None = None, seed: int | None = None, snapshot: Snapshot | None = None
    ) -> Opening[Agent]:
        """Opens one game, or continues a saved one. It takes the best action unless it, or the saved one, samples."""
        return Opening(Agent._open(self._link, LonePlayer(policy, sample, seed, snapshot)))

    def agents(
        self,
        policy: str,
        count: int | None = None,
        *,
        sample: bool | None = None,
        seed: int | None = None,
        snapshot: Snapshot | None = None,
    ) -> Opening[Agents]:
        """Opens `count` games, or continues saved ones. Game r samples with the seed `seed + r`."""
        return Opening(Agents._open(self._link, VectorPlayer(policy, count, sample, seed, snapshot)))

    async def act(
        self,
        policy: str,
        observations: Any,
        *,
        state: State | None = None,
        rewards: ArrayLike | None = None,
        episode_starts: ArrayLike | None = None,
        outputs: Sequence[str] = (),
        sample: bool = False,
        seed: int | None = None,
        step_number: int | None = None,
        timeout: float | None = None,
    ) -> Decision:
        """A step for a batch of games that the server keeps nothing of. Pass the last decision's `state` back."""
        if policy_name(policy) not in self._described:
            self._described[policy] = await self._link.policy(policy, timeout)
        known = self._described[policy]
        job = stateless.act(
            policy, known, observations, state, rewards, episode_starts, outputs, sample, seed, step_number
        )
        return await self._link.run(job, timeout)

    async def policies(self) -> list[Policy]:
        """The current version of each policy."""
        return await self._link.policies()

    async def describe(self, policy: str) -> Policy:
        return await self._link.policy(policy_name(policy))

    async def close(self) -> None:
        """Ends the connection, and any games that are still open on it."""
        await self._link.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
