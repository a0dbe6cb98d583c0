"""Experience from games that connect to the trainer as they would to a server.

To the server's engine, the source is both the model, which acts, and the observer, which learns what each action
earned. The engine tells it of no repeated, replayed or failed step.
"""

import hashlib
import math
from collections.abc import Mapping, Sequence

from pydantic import NonNegativeInt

from playcall.errors import BadInput, Draining
from playcall.formats.members import ArrayDict
from playcall.formats.spec import ACTION_MASK
from playcall_server.engine.games import OpenGame
from playcall_server.engine.model import ModelInputs, ModelOutputs
from playcall_server.engine.policy import ServedPolicy
from playcall_trainer.console import say, warn
from playcall_trainer.experience.actors.endpoint import Endpoint, EndpointSettings, training_finished
from playcall_trainer.experience.actors.sequence_source import SequenceSettings, SequenceSource
from playcall_trainer.experience.actors.sequences import AgentStep
from playcall_trainer.experience.actors.stalls import StallWatch
from playcall_trainer.experience.source import CollectionInterrupted, Explorer
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock
from playcall_trainer.settings import Copies, Settings

_WAIT_SECONDS = 0.1


class RemoteSettings(Settings):
    """For `--listen`."""

    copies: Copies = 8
    """The fewest games' worth of steps in a round. With fewer games connected, each gives several shares."""
    max_lag: NonNegativeInt = 4
    """PPO and A2C drop steps that were chosen more than this many updates ago."""
    wait: bool = False
    """Slow the games down when they are ahead of the learner, rather than drop their steps."""


class RemoteSource(SequenceSource):
    device = "cpu"

    def __init__(
        self, endpoint: EndpointSettings, policy: TorchPolicy, clock: Clock, settings: SequenceSettings, *, wait: bool
    ) -> None:
        super().__init__(policy, clock, settings)
        self.spec = policy.spec(about={"sample": "true"})
        if any(space.name.startswith(f"{ACTION_MASK}.") for space in self.spec.observations):
            raise BadInput(
                f'"spaces" splits "{ACTION_MASK}" into members, which would be no mask; '
                f"give it as one member of shape [{sum(self.spec.branches)}], with every action's choices end to end"
            )
        # It leaves out the weights, so a game's memory is valid throughout the run, and after a restart.
        self.digest = hashlib.sha256(self.spec.to_json().encode()).digest()
        self._waits = wait
        self._paused = True  # Until the first round, when a resumed run has loaded its weights.
        self._finished = self._closed = self._said_waiting = False
        self._new_returns: list[float] = []
        self._returns_to_score: list[float] = []
        self._scored = 0
        self._stalls = StallWatch(self.queue)
        self._served = ServedPolicy(endpoint.name, 1, self)
        self._served.observer = self
        self._endpoint = Endpoint(endpoint, self._served)
        self.name = f'games that play "{endpoint.name}" at {self._endpoint.addresses}'
        for warning in self._endpoint.warnings:
            warn(warning)

    def evaluate(self, episodes: int, seed: int, sample: bool) -> float | None:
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
        self._finished = True
        self._endpoint.finish()
        self._stop_pausing()
        super().finish()
        if self.steps_played and not self._returns_to_score:
            warn("no episode ended, so no checkpoint has a new score; finish each agent when its episode is over")

    def close(self) -> None:
        self._stop_pausing()
        self._endpoint.close()

    def expected_seconds(self, games: int) -> float:
        """A paused step waits on another thread, so that the loop still answers the clients' probes."""
        return math.inf if self._paused else 0.0

    def run(self, inputs: ModelInputs) -> ModelOutputs:
        """It explores whether or not a game asks to sample."""
        with self._lock:
            self._lock.wait_for(lambda: not self._paused)
        if self._finished:
            raise training_finished(self._served.name)
        if not self.actor.version:
            raise Draining("this trainer stopped before it began to train")
        self._latest, acted = self.actor.act(inputs.observations, inputs.rewards, inputs.state, critics=True)
        return ModelOutputs(acted.actions, acted.state, acted.outputs)

    def on_step(
        self, games: Sequence[OpenGame], starts: Sequence[int], inputs: ModelInputs, outputs: ModelOutputs
    ) -> None:
        flags = [False] * len(games)
        for row in starts:
            flags[row] = True
        with self._lock:
            # The engine runs one batch at a time, so these games' step was the latest.
            self.queue.add(games, flags, inputs.rewards, self._latest)
            self._signal_if_ready()

    def on_episode_end(
        self, games: Sequence[OpenGame], rewards: Sequence[float], final_observations: Mapping[int, ArrayDict]
    ) -> None:
        finals = {
            row: self.actor.final_inputs(observation, rewards[row], _state_of(games[row]))
            for row, observation in final_observations.items()
        }
        with self._lock:
            for row, game in enumerate(games):
                self.queue.finish(game, rewards[row], finals.get(row))
                self._new_returns.append(game.episode_return)
            self._signal_if_ready()

    def on_close(self, games: Sequence[OpenGame]) -> None:
        with self._lock:
            for game in games:
                self.queue.cut(game)

    on_resume = on_close

    def _signal_if_ready(self) -> None:
        if self.queue.ready and not self._closed:
            self._paused = self._waits
            self._lock.notify_all()

    def _wait(self) -> None:
        self._unpause()
        if self.interrupted():
            raise CollectionInterrupted
        if self._lock.wait(_WAIT_SECONDS):
            return
        idle = not len(self._served.games)
        self._stalls.check(len(self._served.games), self._served.current.last_act, self._endpoint.last_refusal)
        if idle and not self._said_waiting:
            say(f"Waiting for {self.name}")
        self._said_waiting = idle

    def _remedy_for_drops(self) -> str:
        if self._waits:
            return super()._remedy_for_drops()
        return (
            'set "remote.wait" to true, so that games wait for the learner; '
            'games that cannot wait need fewer agents, or a larger "remote.max_lag"'
        )

    def _take(self, explore: Explorer, length: int, max_lag: int | None) -> list[list[AgentStep]]:
        self._stalls.begin()
        return super()._take(explore, length, max_lag)

    def _after_taking(self) -> None:
        self.episode_returns += self._new_returns
        self._returns_to_score += self._new_returns
        self._new_returns.clear()
        # With no lag allowed, whatever was played during the update would be dropped.
        if self._settings.max_lag and not self.queue.ready:
            self._unpause()

    def _unpause(self) -> None:
        if self._paused:
            self._paused = False
            self._lock.notify_all()

    def _stop_pausing(self) -> None:
        with self._lock:
            self._closed = True
            self._unpause()


def _state_of(game: OpenGame) -> ArrayDict:
    return {name: array[game.slot, ...] for name, array in game.version.state.items()}
