"""What a listening trainer gives the server's `Host`: a model that acts, and an observer that collects the steps.

Both run on the host's threads. The observer is never told of a repeated, replayed or failed step.
"""

import hashlib
import math
import threading
from collections.abc import Mapping, Sequence

from playcall.errors import Draining, UnknownPolicy
from playcall.formats.members import ArrayDict
from playcall.formats.spec import PolicySpec
from playcall_server.host import ModelInputs, ModelOutputs, OpenGame
from playcall_trainer.experience.actors.actor import Actor
from playcall_trainer.experience.actors.demonstrations import DemonstrationLog
from playcall_trainer.experience.actors.sequences import SequenceQueue
from playcall_trainer.experience.outcomes import Outcome, Parameters

_STREAMS_REMEMBERED = 2**14


def training_finished(name: str) -> UnknownPolicy:
    return UnknownPolicy(f'training has finished, so this trainer no longer plays "{name}"; serve its policy file')


class Gate:
    """Holds the games' steps while the learner is not ready for more. Callers of its methods must hold `lock`."""

    def __init__(self, lock: threading.Condition, *, wait: bool) -> None:
        self.lock, self.waits = lock, wait
        # It stays shut until the first round, by which time a resumed run has loaded its weights.
        self.is_open = self._stays_open = False
        self.finished = False
        """Training is over, so the steps that were held are refused."""

    def open(self, *, for_good: bool = False) -> None:
        self._stays_open |= for_good
        if not self.is_open:
            self.is_open = True
            self.lock.notify_all()

    def round_is_ready(self) -> None:
        """Wakes the learner. With `wait`, the games are held until it has taken the round."""
        if not self._stays_open:
            self.is_open = not self.waits
            self.lock.notify_all()


class RemoteModel:
    """Chooses the games' actions with the actor's weights. It explores whether or not a game asks to sample."""

    device = "cpu"

    def __init__(self, name: str, spec: PolicySpec, actor: Actor, gate: Gate) -> None:
        self.spec, self.actor, self._name, self._gate = spec, actor, name, gate
        # The digest leaves out the weights, so that a session's state is valid throughout the run and after a restart.
        self.digest = hashlib.sha256(spec.to_json().encode()).digest()

    def expected_seconds(self, games: int) -> float:
        """A held step must wait on another thread, so that the event loop still answers the clients' probes."""
        return 0.0 if self._gate.is_open else math.inf

    def run(self, inputs: ModelInputs) -> ModelOutputs:
        with self._gate.lock:
            self._gate.lock.wait_for(lambda: self._gate.is_open)
        if self._gate.finished:
            raise training_finished(self._name)
        if not self.actor.version:
            raise Draining("this trainer stopped before it began to train")
        return self._act(inputs)

    def _act(self, inputs: ModelInputs) -> ModelOutputs:
        self.latest_step, acted = self.actor.act(inputs.observations, inputs.rewards, inputs.state)
        return ModelOutputs(acted.actions, acted.state, acted.outputs)


class RemoteObserver:
    """Puts each of the model's own steps into the queue, with the reward that it earned, and logs the others."""

    def __init__(self, model: RemoteModel, queue: SequenceQueue, log: DemonstrationLog, gate: Gate) -> None:
        self._model, self._queue, self._log, self._gate = model, queue, log, gate
        self.outcomes: list[Outcome] = []
        """Of the episodes that the policy played with no help."""
        self.parameters: Parameters = {}
        self._last_told: dict[int | None, Parameters] = {}
        """What each stream's last reply said. A game sets up an episode before it sends the first step."""
        self._began_under: dict[OpenGame, Parameters] = {}

    def on_step(
        self, games: Sequence[OpenGame], starts: Sequence[int], inputs: ModelInputs, outputs: ModelOutputs
    ) -> None:
        flags = [False] * len(games)
        for row in starts:
            flags[row] = True
        if parameters := self.parameters:
            self._began_under |= {games[row]: self._last_told.get(games[row].stream, parameters) for row in starts}
            if len(self._last_told) > _STREAMS_REMEMBERED:
                self._last_told.clear()
            self._last_told |= {game.stream: parameters for game in games}
        self._log.on_step(games, starts, inputs, outputs)
        shown = set(inputs.demonstrations.rows) if inputs.demonstrations else ()
        with self._gate.lock:
            # The engine runs one batch of a policy at a time, so the model's latest step is this one.
            self._queue.add(games, flags, inputs.rewards, self._model.latest_step, demonstrated=shown)
            if self._queue.ready:
                self._gate.round_is_ready()

    def on_episode_end(
        self,
        games: Sequence[OpenGame],
        rewards: Sequence[float],
        final_observations: Mapping[int, ArrayDict],
        statistics: Mapping[int, Mapping[str, float]],
    ) -> None:
        finals = {
            row: self._model.actor.final_inputs(observation, rewards[row], games[row].state)
            for row, observation in final_observations.items()
        }
        self._log.on_episode_end(games, rewards, final_observations)
        with self._gate.lock:
            for row, game in enumerate(games):
                self._queue.finish(game, rewards[row], finals.get(row))
                parameters = self._began_under.pop(game, {})
                if not game.demonstrated:
                    self.outcomes.append(Outcome(game.episode_return, dict(statistics.get(row, ())), parameters))
            if self._queue.ready:
                self._gate.round_is_ready()

    def on_close(self, games: Sequence[OpenGame]) -> None:
        self._log.on_close(games)
        with self._gate.lock:
            for game in games:
                self._queue.cut(game)
                self._began_under.pop(game, None)

    on_resume = on_close
