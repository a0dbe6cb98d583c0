"""The ports, and any launched copies of the game, that all of a listening trainer's policies share."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from playcall.formats.members import ArrayDict
from playcall_server.host import Host, Limits, ListenSettings, Model, ModelInputs, ModelOutputs, Observer, OpenGame
from playcall_trainer.console import warn
from playcall_trainer.experience.actors.endpoint import Gate, training_finished
from playcall_trainer.experience.actors.launcher import Launcher, LaunchSettings
from playcall_trainer.experience.actors.sequences import SequenceQueue
from playcall_trainer.experience.outcomes import Parameters

GRACE_SECONDS = 10.0
Served = Mapping[str, tuple[Model, Observer]]
"""By the name that games ask for."""


@dataclass(frozen=True)
class EndpointSettings:
    listen: ListenSettings
    limits: Limits = field(default_factory=Limits)
    grace_period: float = GRACE_SECONDS
    launch: LaunchSettings | None = None


class RemoteGames:
    """It listens from when the last of its `policies` has been added until it is closed.

    games = RemoteGames(endpoint, policies=2, wait=False)
    games.add(served)    # once for each policy
    games.play(seed)     # with the gate's lock, whenever steps are wanted
    games.finish()       # optional: tell the games that the trainer will not be back
    games.close()
    """

    host: Host

    def __init__(
        self, endpoint: EndpointSettings, *, policies: int = 1, wait: bool = False, parameters: Parameters | None = None
    ) -> None:
        self.gate = Gate(threading.Condition(), wait=wait)
        self.launcher: Launcher | None = None
        self.should_pause: Callable[[], bool] = lambda: False
        """Asked while a round waits for steps. If so, that round is abandoned."""
        self.queues: list[SequenceQueue] = []
        self.parameters = parameters or {}
        self.policies = self._missing = policies
        self._endpoint = endpoint
        self._on_listening: list[Callable[[], None]] = []
        self._served: dict[str, tuple[Model, Observer]] = {}

    @property
    def launches(self) -> bool:
        return self._endpoint.launch is not None

    @property
    def steps_played(self) -> int:
        """By the agents of all policies, since the run began or resumed."""
        return sum(queue.added_steps for queue in self.queues)

    def add(self, served: Served, on_listening: Callable[[], None] = lambda: None) -> None:
        self._on_listening.append(on_listening)
        for name, (model, observer) in served.items():
            self._served[name] = model, _Reporting(observer, self) if self.launches else observer
        if self._missing == 1:
            parameters = {name: dict(self.parameters) for name in self._served}
            self.host = Host(self._endpoint.listen, self._endpoint.limits, self._served, parameters=parameters)
            for warning in self.host.warnings:
                warn(warning)
            for call in self._on_listening:
                call()
        self._missing -= 1

    def set_parameters(self, parameters: Parameters) -> None:
        self.parameters = parameters
        for name in () if self._missing else self._served:
            self.host.set_parameters(name, dict(parameters))

    def play(self, seed: Callable[[], int]) -> None:
        """Lets the games go on. The first call launches them, with seeds from `seed()` on."""
        self.gate.open()
        if (launch := self._endpoint.launch) and not self.launcher:
            self.launcher = Launcher(launch, self.host, seed(), lambda: not self.gate.is_open)
            self.launcher.start()
        if self.launcher:
            self.launcher.check()

    def finish(self) -> None:
        self._stop_copies()
        self.gate.finished = True
        self.host.finish(training_finished, self._endpoint.grace_period)
        self._release()

    def close(self) -> None:
        self._release()
        self._stop_copies()
        if not self._missing:
            self.host.close()

    def _stop_copies(self) -> None:
        if self.launcher:
            self.launcher.close()

    def _release(self) -> None:
        with self.gate.lock:
            self.gate.open(for_good=True)


class _Reporting:
    """An observer that also tells the launcher which copies are playing."""

    def __init__(self, observer: Observer, games: RemoteGames) -> None:
        self._observer, self._games = observer, games

    def on_step(
        self, games: Sequence[OpenGame], starts: Sequence[int], inputs: ModelInputs, outputs: ModelOutputs
    ) -> None:
        if launcher := self._games.launcher:
            launcher.report(games)
        self._observer.on_step(games, starts, inputs, outputs)

    def on_episode_end(
        self,
        games: Sequence[OpenGame],
        rewards: Sequence[float],
        final_observations: Mapping[int, ArrayDict],
        statistics: Mapping[int, dict[str, float]],
    ) -> None:
        if launcher := self._games.launcher:
            launcher.report(games, episode_ended=True)
        self._observer.on_episode_end(games, rewards, final_observations, statistics)

    def on_resume(self, games: Sequence[OpenGame]) -> None:
        self._observer.on_resume(games)

    def on_close(self, games: Sequence[OpenGame]) -> None:
        self._observer.on_close(games)
