"""Experience from games that connect to the trainer as they would to a server."""

import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import NonNegativeInt

from playcall.errors import BadInput
from playcall.formats.recordings import Recording
from playcall.formats.spec import ACTION_MASK
from playcall_trainer.console import say, warn
from playcall_trainer.experience.actors.demonstrations import DemonstrationFolder, DemonstrationLog
from playcall_trainer.experience.actors.endpoint import RemoteModel, RemoteObserver
from playcall_trainer.experience.actors.remote_games import RemoteGames, Served
from playcall_trainer.experience.actors.sequence_source import SequenceSettings, SequenceSource
from playcall_trainer.experience.actors.stalls import StallWatch
from playcall_trainer.experience.outcomes import Parameters
from playcall_trainer.experience.source import CollectionInterrupted, Explorer, draw_seed
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock
from playcall_trainer.settings import Copies, Settings

PLAYED_AS = "played_as"
"""The entry of a spec's `about` with the name by which games asked for the policy while it was trained."""
_WAIT_SECONDS = 0.1
# A game may have no agent for a moment, between two episodes.
_ABSENT_SECONDS = 5.0


class RemoteSettings(Settings):
    """The recipe's keys for a listening trainer."""

    copies: Copies = 8
    """The fewest sequences in a round. If fewer agents are playing, each gives several."""
    max_lag: NonNegativeInt = 4
    """PPO and A2C drop steps that were chosen more than this many updates ago."""
    wait: bool = False
    """Slow the games down when they are ahead of the learner, rather than drop their steps."""


class RemoteSource(SequenceSource):
    """Gives the learner the steps of the remote games that ask for the policy `played_as`."""

    def __init__(
        self,
        games: RemoteGames,
        played_as: str,
        demonstrations: Path,
        policy: TorchPolicy,
        clock: Clock,
        seed: int,
        settings: SequenceSettings,
    ) -> None:
        """`demonstrations` is the folder in which those are kept."""
        super().__init__(policy, clock, settings, critics=True)
        spec = policy.spec(about={"sample": "true"})
        if any(space.name.startswith(f"{ACTION_MASK}.") for space in spec.observations):
            raise BadInput(
                f'"spaces" splits "{ACTION_MASK}" into members, which would be no mask; '
                f"give it as one member of shape [{sum(spec.branches)}], with every action's choices end to end"
            )
        self._games, self._played_as, self._seed, self._lock = games, played_as, seed, games.gate.lock
        self.about = {PLAYED_AS: played_as}
        self._log = DemonstrationLog(spec)
        self._demonstrations = DemonstrationFolder(demonstrations, self._log, spec)
        self._model = RemoteModel(played_as, spec, self.actor, games.gate)
        self._observer = RemoteObserver(self._model, self.queue, self._log, games.gate)
        self._stalls = StallWatch(self.queue)
        self._said_waiting = self._only_imitates = self._any_episode_ended = False
        self._returns_to_score: list[float] = []
        self._scored, self._last_session = 0, -math.inf
        games.queues.append(self.queue)
        games.add(self._served(), self._take_name)

    @property
    def ready(self) -> bool:
        return self._demonstrations.has_new if self._only_imitates else super().ready

    def evaluate(self, episodes: int, seed: int, sample: bool, play: Callable[[], list[float]]) -> float | None:
        """The games' mean return since the last evaluation, or over the latest `episodes` if that is more."""
        returns = self._returns_to_score
        if len(returns) < episodes:
            return None
        score = self.reward_shaper.limiter.score(returns[min(self._scored, len(returns) - episodes) :])
        self._returns_to_score, self._scored = returns[-episodes:], episodes
        return score

    def set_parameters(self, parameters: Parameters) -> bool:
        self._games.set_parameters(parameters)
        self._observer.parameters = parameters
        self._returns_to_score, self._scored = [], 0
        return super().set_parameters(parameters)

    def take_demonstrations(self, *, wait: bool = False) -> list[Recording]:
        self._only_imitates |= wait
        self._demonstrations.write()
        if self._only_imitates:
            if not self.waiting:
                self._begin_round(self.policy.sample, 0)
            self.waiting = True
            with self._lock:
                self.queue.discard()
                while wait and not self._demonstrations.has_new:
                    self._wait()
                if wait:
                    self._games.gate.round_is_ready()
                self._report_outcomes()
            self.waiting = False
        return self._demonstrations.take()

    def diagnostics(self) -> dict[str, float]:
        found = {} if self._only_imitates else super().diagnostics() | {"agents": self.queue.agents}
        if self._log.steps:
            found["demonstrated_steps"] = self._log.steps
        if self._games.launcher:
            found["restarts"] = self._games.launcher.restarts
        return found

    def finish(self) -> None:
        self._games.finish()
        if self._only_imitates:
            return
        super().finish()
        if self.steps_played and not self._any_episode_ended:
            warn("no episode ended, so no checkpoint has a new score; finish each agent when its episode is over")

    def close(self) -> None:
        self._games.close()
        self._log.close()
        self._demonstrations.write(now=True)
        if self._log.steps:
            say(f"Kept {self._log.steps:,} demonstrated steps in {self._demonstrations.path}")

    def _take_name(self) -> None:
        launched = "launched " if self._games.launches else ""
        self.name = f'{launched}games that play "{self._played_as}" at {self._games.host.addresses}'

    def _served(self) -> Served:
        return {self._played_as: (self._model, self._observer)}

    def _wait(self) -> None:
        games, name = self._games, self._played_as
        if self.interrupted() or games.should_pause():
            raise CollectionInterrupted
        games.play(lambda: draw_seed(np.random.default_rng([self._seed, self.clock.steps])))
        if self._lock.wait(_WAIT_SECONDS):
            return
        self._demonstrations.write()
        sessions = games.host.open_games(name)
        if self._only_imitates:
            self._stalls.check_demonstrations(sessions, self._log.steps)
        else:
            self._stalls.check(sessions, games.host.last_act(name), games.host.last_refusal, self._log.steps)
        if sessions:
            self._said_waiting, self._last_session = False, time.monotonic()
        elif not (self._said_waiting or games.launches) and time.monotonic() - self._last_session > _ABSENT_SECONDS:
            self._said_waiting = True
            say(f"Waiting for {self.name}")

    def _remedy_for_drops(self) -> str:
        if self._games.gate.waits:
            return super()._remedy_for_drops()
        return (
            'set "remote.wait" to true, so that games wait for the learner; '
            'games that cannot wait need fewer agents, or a larger "remote.max_lag"'
        )

    def _begin_round(self, explore: Explorer, steps: int) -> None:
        self._stalls.begin()
        self._demonstrations.write()
        super()._begin_round(explore, steps)

    def _after_taking(self) -> None:
        self._last_session = time.monotonic()
        self._report_outcomes()
        # With no lag allowed, whatever was played during the update would be dropped.
        if self._settings.max_lag and not any(queue.ready for queue in self._games.queues):
            self._games.gate.open()

    def _report_outcomes(self) -> None:
        for outcome in self._observer.outcomes:
            self.end_episode(*outcome)
            self._any_episode_ended = True
            if outcome.parameters == self.parameters:
                self._returns_to_score.append(outcome.episode_return)
        self._observer.outcomes.clear()
