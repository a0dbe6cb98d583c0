"""Asynchronous advantage actor-critic (Mnih et al., 2016): A2C in several processes, on shared weights.

Each process has its own games and optimiser. It copies the shared weights, plays a rollout, and adds its
optimiser's step to them with no lock. The run's own process is one of the workers.
"""

import copy
import multiprocessing
import signal
from multiprocessing.process import BaseProcess
from multiprocessing.sharedctypes import Synchronized
from multiprocessing.synchronize import Event
from typing import ClassVar, Literal, Self

import cloudpickle
import torch
from pydantic import Field, model_validator

from playcall.errors import BadInput, PolicyFailed
from playcall.games import make_games
from playcall_trainer.agents.a2c import A2c, AdvantageSettings
from playcall_trainer.experience.games import GameSource
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Rollout
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.schedules import Clock
from playcall_trainer.settings import MAX_PROCESSES
from playcall_trainer.tensors import Tensors


class A3cSettings(AdvantageSettings):
    kind: Literal["a3c"] = "a3c"
    workers: int = Field(2, ge=2, le=MAX_PROCESSES)
    """Processes, each with its own `game.copies`."""
    needs_cpu: ClassVar[bool] = True
    can_imitate: ClassVar[bool] = False
    can_be_curious: ClassVar[bool] = False
    makes_its_own_games: ClassVar[bool] = True
    starts_processes: ClassVar[bool] = True

    @model_validator(mode="after")
    def _keeps_no_replay(self) -> Self:
        if self.replays:
            raise ValueError("self_imitation and auxiliary go with a2c or ppo, not with a3c")
        return self

    @property
    def data_parallel(self) -> bool:
        return False

    def build(self, source: ExperienceSource) -> "A3c":
        if source.policy.device.type != "cpu":
            raise BadInput("a3c shares its weights through main memory; pass --device cpu")
        return A3c(self, source)


class SharedPolicy:
    """The weights and the count of steps that every worker sees."""

    def __init__(self, policy: TorchPolicy, clock: Clock) -> None:
        self.policy = copy.deepcopy(policy).share_memory()
        self.total = clock.total
        self.steps: Synchronized[int] = multiprocessing.get_context("spawn").Value("q", clock.steps)


class A3cWorker(A2c[A3cSettings]):
    shared: SharedPolicy

    def collect(self) -> Rollout:
        self.policy.load_state_dict(self.shared.policy.state_dict())
        with self.shared.steps.get_lock():
            self.clock.steps = self.shared.steps.value
            self.shared.steps.value += self.steps_per_round
        return super().collect()

    def update(self, rollout: Rollout) -> Tensors:
        before = [parameter.detach().clone() for parameter in self.policy.parameters()]
        report = super().update(rollout)
        with torch.no_grad():
            for shared, new, old in zip(self.shared.policy.parameters(), self.policy.parameters(), before, strict=True):
                shared.add_(new - old)
        return report

    @property
    def steps_per_round(self) -> int:
        return self.settings.rollout * self.source.count


class A3c(A3cWorker):
    """Also starts the other workers, and is the only one to update the shared normalisers."""

    def __init__(self, settings: A3cSettings, source: ExperienceSource) -> None:
        super().__init__(settings, source)
        self._workers: list[BaseProcess] = []

    def collect(self) -> Rollout:
        # Not before the first round, so that they start from any weights that were loaded.
        if not self._workers:
            self._start_workers()
        self._check_workers()
        return super().collect()

    def update(self, rollout: Rollout) -> Tensors:
        report = super().update(rollout)
        for shared, own in zip(self.shared.policy.buffers(), self.policy.buffers(), strict=True):
            shared.copy_(own)
        return report

    def close(self) -> None:
        for process in self._workers:
            process.kill()
            process.join()

    def _start_workers(self) -> None:
        context, source = multiprocessing.get_context("spawn"), self.source
        game = cloudpickle.dumps(source.game)  # It may hold a lambda.
        self.shared = SharedPolicy(self.policy, self.clock)
        events = [context.Event() for _ in range(self.settings.workers - 1)]
        for ready in events:
            arguments = self.settings, self.shared, game, source.count, int(torch.randint(2**31, ())), ready
            process = context.Process(target=_work, args=arguments, daemon=True)
            process.start()
            self._workers.append(process)
        for ready in events:
            while not ready.wait(0.1):
                self._check_workers()

    def _check_workers(self) -> None:
        for process in self._workers:
            if process.exitcode:
                raise PolicyFailed(f"an a3c worker ended with status {process.exitcode}")


def _work(settings: A3cSettings, shared: SharedPolicy, game: bytes, copies: int, seed: int, ready: Event) -> None:
    # Ctrl-C and a scheduler's SIGTERM reach every process, but only the main one should act on them.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    policy, parent = copy.deepcopy(shared.policy), multiprocessing.parent_process()
    games = make_games(cloudpickle.loads(game), copies)
    worker = A3cWorker(
        settings, GameSource(games, policy, Clock(shared.total), seed, settings.discount, settings.rewards)
    )
    worker.shared = shared
    ready.set()
    # Stop early enough that the workers' last rounds together do not exceed the run's steps.
    last_start = shared.total - 2 * settings.workers * worker.steps_per_round
    while shared.steps.value <= last_start and parent and parent.is_alive():
        with policy.parameter_noise():
            worker.update(worker.collect())
        worker.source.episode_returns.clear()
        worker.source.outcomes.clear()
