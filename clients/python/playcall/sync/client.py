"""A connection to a server."""

from collections.abc import Sequence
from typing import Any, Self

from numpy.typing import ArrayLike

from playcall.core import stateless
from playcall.core.inputs import policy_name
from playcall.core.players import LonePlayer, VectorPlayer
from playcall.results import Decision, Policy, State
from playcall.snapshots import Snapshot
from playcall.sync.agents import Agent, Agents
from playcall.sync.link import Link
from playcall.transport import DEFAULT_ADDRESS, DEFAULT_TIMEOUT, Endpoint


def connect(address: str = DEFAULT_ADDRESS, *, timeout: float = DEFAULT_TIMEOUT, wait: float = 0.0) -> "Client":
    """`timeout` is the default for every call. `wait` gives a server that is still starting that many seconds."""
    return Client(Link(Endpoint(address, timeout, wait)))


class Client:
    """Safe to share among threads. Steps that wait at the same moment travel in one message."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._described: dict[str, Policy] = {}

    def agent(
        self, policy: str, *, sample: bool | None = None, seed: int | None = None, snapshot: Snapshot | None = None
    ) -> Agent:
        """Opens one game, or continues a saved one. It takes the best action unless it, or the saved one, samples."""
        return Agent(self._link, LonePlayer(policy, sample, seed, snapshot))

    def agents(
        self,
        policy: str,
        count: int | None = None,
        *,
        sample: bool | None = None,
        seed: int | None = None,
        snapshot: Snapshot | None = None,
    ) -> Agents:
        """Opens `count` games, or continues saved ones. Game r samples with the seed `seed + r`."""
        return Agents(self._link, VectorPlayer(policy, count, sample, seed, snapshot))

    def act(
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
            self._described[policy] = self._link.policy(policy, timeout)
        known = self._described[policy]
        job = stateless.act(
            policy, known, observations, state, rewards, episode_starts, outputs, sample, seed, step_number
        )
        return self._link.run(job, timeout)

    def policies(self) -> list[Policy]:
        """The current version of each policy."""
        return self._link.policies()

    def describe(self, policy: str) -> Policy:
        return self._link.policy(policy_name(policy))

    def close(self) -> None:
        """Ends the connection, and any games that are still open on it."""
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
