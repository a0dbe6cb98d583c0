"""Tells the user why remote games are playing and no update comes."""

import time

from playcall_trainer.console import say, warn
from playcall_trainer.experience.actors.sequences import SequenceQueue

FIRST_PATIENCE_SECONDS = 10.0


class StallWatch:
    """Call `begin` when the learner starts to wait for a round, and `check` now and then while it waits."""

    def __init__(self, queue: SequenceQueue) -> None:
        self._queue = queue
        # It doubles with each message, so that a game which is merely slow gets few.
        self._patience = FIRST_PATIENCE_SECONDS
        self._demonstrated = 0
        self.begin()

    def begin(self) -> None:
        self._began = self._checked = time.monotonic()
        self._added, self._unrewarded = self._queue.added_steps, self._queue.unrewarded_steps

    def check_demonstrations(self, open_games: int, demonstrated: int) -> None:
        """In place of `check`, for a learner that waits only for demonstrations."""
        now = time.monotonic()
        if not open_games:
            self.begin()
        if now - self._checked >= self._patience:
            cause = (
                "no demonstrated episode has ended" if demonstrated else "no step has carried an `action` to imitate"
            )
            say(f"No update for {now - self._began:.0f} s: {cause}")
            self._checked, self._patience = now, 2 * self._patience

    def check(self, open_games: int, last_act: float, last_refusal: tuple[float, str], demonstrated: int = 0) -> None:
        """`last_act` and `last_refusal` give times of the monotonic clock. `demonstrated` counts all such steps."""
        queue, now = self._queue, time.monotonic()
        added, unrewarded = queue.added_steps - self._added, queue.unrewarded_steps - self._unrewarded
        (refused_at, refusal), (gathered, wanted) = last_refusal, queue.progress
        if not (open_games or added or max(last_act, refused_at) > self._began):
            self.begin()  # The wait counts from when a game comes.
        if now - self._checked < self._patience:
            return

        causes, shown = [], demonstrated - self._demonstrated
        if refused_at > self._began:
            causes.append(f"the trainer refused a game: {refusal}")
        if last_act > self._began:
            causes.append("games call `act`, which has no episodes to learn from; step an agent or a group instead")
        if 2 * unrewarded > added:
            causes.append(
                f"{unrewarded:,} of {added:,} steps never got a reward, because their agents were closed or restored "
                "first; keep each agent open from step to step, and finish it with its last reward"
            )
        elif stopped := self._stopped_agents(added):
            causes.append(
                f"{stopped:,} of the {queue.agents:,} agents in mid-episode have stopped stepping; "
                "finish each agent whose episode is over"
            )
        elif open_games and not (added or shown or causes):
            causes.append(
                "games are connected, but no step has come; they may be paused, or their client may be refusing "
                'observations that do not fit "spaces"'
            )
        waited = f"update for {now - self._began:.0f} s"
        if causes:
            warn(f"no {waited}: {'. Also, '.join(causes)}")
        elif shown > added:
            say(
                f"No {waited}: {demonstrated:,} demonstrated steps have been kept, and an update also needs the "
                'policy\'s own steps; "agent: bc" learns from demonstrations alone'
            )
        else:
            say(
                f"No {waited}: the next round has {gathered:,} of its {wanted:,} steps in whole sequences, "
                f"from {queue.agents:,} unfinished agents; "
                'a shorter "agent.rollout" or fewer "remote.copies" would update sooner'
            )
        self._checked, self._patience, self._demonstrated = now, 2 * self._patience, demonstrated

    def _stopped_agents(self, added: int) -> int:
        """How many took none of the later half of the `added` steps, if that had room for all and they are many."""
        agents = self._queue.agents
        stopped = agents - self._queue.stepping_agents(since=self._added + added // 2)
        return stopped if added >= 2 * agents and 3 * stopped > agents else 0
