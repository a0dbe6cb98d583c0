"""Experience from games that connect to the trainer as they would to a server."""

from collections.abc import Callable

from pydantic import NonNegativeInt

from playcall.errors import BadInput
from playcall.formats.spec import ACTION_MASK
from playcall_server.host import Host
from playcall_trainer.console import say, warn
from playcall_trainer.experience.actors.endpoint import (
    EndpointSettings,
    Gate,
    RemoteModel,
    RemoteObserver,
    training_finished,
)
from playcall_trainer.experience.actors.sequence_source import SequenceSettings, SequenceSource
from playcall_trainer.experience.actors.sequences import AgentStep
from playcall_trainer.experience.actors.stalls import StallWatch
from playcall_trainer.experience.source import CollectionInterrupted, Explorer
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock
from playcall_trainer.settings import Copies, Settings

_WAIT_SECONDS = 0.1


class RemoteSettings(Settings):
    """The recipe's keys for a listening trainer."""

    copies: Copies = 8
    """The fewest sequences in a round. If fewer agents are playing, each gives several."""
    max_lag: NonNegativeInt = 4
    """PPO and A2C drop steps that were chosen more than this many updates ago."""
    wait: bool = False
    """Slow the games down when they are ahead of the learner, rather than drop their steps."""


class RemoteSource(SequenceSource):
    """Gives the learner the steps of remote games. It listens from when it is made until it is closed."""

    def __init__(
        self, endpoint: EndpointSettings, policy: TorchPolicy, clock: Clock, settings: SequenceSettings, *, wait: bool
    ) -> None:
        super().__init__(policy, clock, settings, critics=True)
        spec = policy.spec(about={"sample": "true"})
        if any(space.name.startswith(f"{ACTION_MASK}.") for space in spec.observations):
            raise BadInput(
                f'"spaces" splits "{ACTION_MASK}" into members, which would be no mask; '
                f"give it as one member of shape [{sum(spec.branches)}], with every action's choices end to end"
            )
        self._endpoint, self._gate = endpoint, Gate(self._lock, wait=wait)
        self._model = RemoteModel(endpoint.name, spec, self.actor, self._gate)
        self._observer = RemoteObserver(self._model, self.queue, self._gate)
        self._stalls = StallWatch(self.queue)
        self._said_waiting = False
        self._returns_to_score: list[float] = []
        self._scored = 0
        self._host = Host(endpoint.listen, endpoint.limits, {endpoint.name: (self._model, self._observer)})
        self.name = f'games that play "{endpoint.name}" at {self._host.addresses}'
        for warning in self._host.warnings:
            warn(warning)

    def evaluate(self, episodes: int, seed: int, sample: bool, play: Callable[[], list[float]]) -> float | None:
        """The games' mean return since the last evaluation, or over the latest `episodes` if that is more."""
        returns = self._returns_to_score
        if len(returns) < episodes:
            return None
        score = self.reward_shaper.limiter.score(returns[min(self._scored, len(returns) - episodes) :])
        self._returns_to_score, self._scored = returns[-episodes:], episodes
        return score

    def diagnostics(self) -> dict[str, float]:
        return super().diagnostics() | {"agents": self.queue.agents}

    def finish(self) -> None:
        self._model.finished = True
        self._host.finish(training_finished, self._endpoint.grace_period)
        self._release_games()
        super().finish()
        if self.steps_played and not self._returns_to_score:
            warn("no episode ended, so no checkpoint has a new score; finish each agent when its episode is over")

    def close(self) -> None:
        self._release_games()
        self._host.close()

    def _wait(self) -> None:
        self._gate.open()
        if self.interrupted():
            raise CollectionInterrupted
        if self._lock.wait(_WAIT_SECONDS):
            return
        sessions = self._host.open_games(self._endpoint.name)
        self._stalls.check(sessions, self._host.last_act(self._endpoint.name), self._host.last_refusal)
        if not (sessions or self._said_waiting):
            say(f"Waiting for {self.name}")
        self._said_waiting = not sessions

    def _remedy_for_drops(self) -> str:
        if self._gate.waits:
            return super()._remedy_for_drops()
        return (
            'set "remote.wait" to true, so that games wait for the learner; '
            'games that cannot wait need fewer agents, or a larger "remote.max_lag"'
        )

    def _take(self, explore: Explorer, length: int, max_lag: int | None) -> list[list[AgentStep]]:
        self._stalls.begin()
        return super()._take(explore, length, max_lag)

    def _after_taking(self) -> None:
        self.episode_returns += self._observer.new_returns
        self._returns_to_score += self._observer.new_returns
        self._observer.new_returns.clear()
        # With no lag allowed, whatever was played during the update would be dropped.
        if self._settings.max_lag and not self.queue.ready:
            self._gate.open()

    def _release_games(self) -> None:
        with self._lock:
            self._gate.open(for_good=True)
