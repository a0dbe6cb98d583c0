"""Open games, whose memory the server keeps."""

from collections.abc import Sequence
from typing import Any, Generic, Self, TypeVar

from numpy.typing import ArrayLike

from playcall.aio.link import Link
from playcall.core.players import LonePlayer, Player, VectorPlayer
from playcall.results import Decision, Policy
from playcall.snapshots import Snapshot

P = TypeVar("P", bound=Player)


class _OpenGames(Generic[P]):
    def __init__(self, link: Link, player: P) -> None:
        self._link = link
        self._player = player

    @classmethod
    async def _open(cls, link: Link, player: P) -> Self:
        try:
            await link.run(player.open())
        except BaseException:
            link.start(player.leave())
            raise
        return cls(link, player)

    @property
    def policy(self) -> Policy:
        """The policy as it was when the games were opened."""
        return self._player.policy

    async def snapshot(self, *, timeout: float | None = None) -> Snapshot:
        """The memory after the last step, to save and to reopen later. Play can go on."""
        return await self._link.run(self._player.snapshot(), timeout)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            await self._link.run(self._player.leave())
        else:
            # The server may be the cause, and waiting for it would hold the error back.
            self._link.start(self._player.leave())


class Agent(_OpenGames[LonePlayer]):
    """One game."""

    async def step(
        self,
        observation: Any,
        reward: float = 0.0,
        episode_start: bool = False,
        *,
        outputs: Sequence[str] = (),
        final_observation: Any = None,
        timeout: float | None = None,
    ) -> Decision:
        """What to do now. `reward` is what the previous action earned.

        `final_observation` goes with an episode start, if a time limit cut the last episode short.
        A step that times out or is cancelled is still taken: repeat it to get its answer, or go on with the next.
        """
        return await self._link.run(
            self._player.step(observation, reward, episode_start, outputs, final_observation), timeout
        )

    async def close(
        self,
        reward: float = 0.0,
        episode_end: bool = False,
        *,
        final_observation: Any = None,
        timeout: float | None = None,
    ) -> None:
        """Ends the game, with what its last action earned. Closing again does nothing."""
        await self._link.run(self._player.close(reward, episode_end, final_observation), timeout)


class Agents(_OpenGames[VectorPlayer]):
    """A vector of games. Every array has one row per game."""

    def __len__(self) -> int:
        return self._player.count

    async def step(
        self,
        observations: Any,
        rewards: ArrayLike | None = None,
        episode_starts: ArrayLike | None = None,
        *,
        outputs: Sequence[str] = (),
        rows: ArrayLike | None = None,
        truncated: ArrayLike | None = None,
        final_observations: Any = None,
        timeout: float | None = None,
    ) -> Decision:
        """As `Agent.step`. With `rows`, only those games move, and every array has one row for each of them.

        `final_observations` has one row for each game that `truncated` marks.
        """
        job = self._player.step(observations, rewards, episode_starts, outputs, rows, truncated, final_observations)
        return await self._link.run(job, timeout)

    async def close(
        self,
        rewards: ArrayLike | None = None,
        episode_ends: ArrayLike | None = None,
        *,
        truncated: ArrayLike | None = None,
        final_observations: Any = None,
        timeout: float | None = None,
    ) -> None:
        """Ends the games, with what their last actions earned. Closing again does nothing."""
        await self._link.run(self._player.close(rewards, episode_ends, truncated, final_observations), timeout)
