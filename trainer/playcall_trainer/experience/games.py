"""Experience from copies of a game that the trainer runs itself."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from playcall.formats.members import ArrayDict
from playcall.formats.spec import GameSpec
from playcall.games import Games, TimeStep, make_games
from playcall_trainer.experience.lockstep import LockstepSource
from playcall_trainer.experience.outcomes import Parameters
from playcall_trainer.experience.rewards import RewardSettings
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock


class GameSource(LockstepSource):
    def __init__(
        self, games: Games, policy: TorchPolicy, clock: Clock, seed: int, discount: float, rewards: RewardSettings
    ) -> None:
        self.games, self.game, self.name = games, games.spec, games.spec.id
        super().__init__(games.count, policy, clock, seed, discount, rewards)

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"games": self.games.save()}

    def resume(self, state: dict[str, Any]) -> bool:
        self.load_state_dict(state)
        return self.games.restore(state["games"])

    def set_parameters(self, parameters: Parameters) -> bool:
        super().set_parameters(parameters)
        return self.games.set_reset_options(parameters)

    def call(self, method: str, *arguments: Any, **keywords: Any) -> list[Any]:
        return self.games.call(method, arguments, keywords)

    @contextmanager
    def playing(self, game: GameSpec) -> Iterator[None]:
        own = self.games
        try:
            with closing(make_games(game, self.count)) as self.games:
                self.restart()
                yield
        finally:
            self.games = own

    def close(self) -> None:
        self.games.close()

    def _reset(self, seed: int) -> ArrayDict:
        return self.games.reset(seed)

    def _execute(self, actions: ArrayDict) -> TimeStep:
        return self.games.step(actions)
