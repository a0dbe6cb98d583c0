"""A connection to a server, or to its replicas."""

from collections.abc import Sequence
from typing import Any, Self

from numpy.typing import ArrayLike

from playcall.access import File, Tls
from playcall.addresses import DEFAULT_ADDRESS
from playcall.core import questions, stateless
from playcall.core.inputs import policy_name
from playcall.core.players import LonePlayer, VectorPlayer
from playcall.results import Decision, Policy, State
from playcall.snapshots import Snapshot
from playcall.sync.agents import Agent, Agents
from playcall.sync.link import Link
from playcall.transport import DEFAULT_FAILOVER_TIMEOUT, DEFAULT_HANG_TIMEOUT, DEFAULT_TIMEOUT, Settings


def connect(
    address: str | Sequence[str] = DEFAULT_ADDRESS,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    wait: float = 0.0,
    failover_timeout: float = DEFAULT_FAILOVER_TIMEOUT,
    hang_timeout: float = DEFAULT_HANG_TIMEOUT,
    tls: bool | Tls = False,
    token: str | None = None,
    token_file: File | None = None,
) -> "Client":
    """Connects to one server, or to every replica in a list or behind a DNS name. Times are in seconds.

    `timeout` is the default for every call, and `wait` is for a server that is still starting. A call goes on
    looking for a replica for `failover_timeout`, and a replica that is silent for `hang_timeout` counts as lost.
    """
    return Client(Link(Settings(address, timeout, wait, failover_timeout, hang_timeout, tls, token, token_file)))


class Client:
    """Safe to share among threads. Steps that wait at the same moment travel in one message."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._fleet = link.fleet
        self._described: dict[str, questions.Description] = {}

    def agent(
        self,
        policy: str,
        *,
        sample: bool | None = None,
        seed: int | None = None,
        snapshot: Snapshot | None = None,
        forget_if_gone: bool = False,
    ) -> Agent:
        """Opens one game, or continues a saved one. It takes the best action unless it, or the saved one, samples.

        If the version that made its memory is gone, `forget_if_gone` goes on with fresh memory instead of raising.
        """
        return Agent(self._link, LonePlayer(self._fleet, policy, 1, sample, seed, snapshot, forget_if_gone))

    def agents(
        self,
        policy: str,
        count: int | None = None,
        *,
        sample: bool | None = None,
        seed: int | None = None,
        snapshot: Snapshot | None = None,
        forget_if_gone: bool = False,
    ) -> Agents:
        """Opens `count` games, or continues saved ones. Game r samples with the seed `seed + r`."""
        return Agents(self._link, VectorPlayer(self._fleet, policy, count, sample, seed, snapshot, forget_if_gone))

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
            self._described[policy] = self._link.run(questions.describe(self._fleet, policy), timeout)
        known = self._described[policy]
        job = stateless.act(
            self._fleet, policy, known, observations, state, rewards, episode_starts, outputs, sample, seed, step_number
        )
        return self._link.run(job, timeout)

    def policies(self) -> list[Policy]:
        """The current version of each policy."""
        return self._link.run(questions.policies(self._fleet))

    def describe(self, policy: str) -> Policy:
        return (self._link.run(questions.describe(self._fleet, policy))).policy

    def close(self) -> None:
        """Ends the connections, and any games that are still open on them."""
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
