"""First-order model-agnostic meta-learning (Finn et al., 2017): weights that a few updates fit to any one task."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

import torch
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator
from torch import Tensor

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games import make_games
from playcall_trainer.agents.a2c import A2cSettings
from playcall_trainer.agents.actor_critic import ActorCritic
from playcall_trainer.agents.base import Agent, AgentSettings
from playcall_trainer.agents.ppo import PpoSettings
from playcall_trainer.experience.actor import Actor
from playcall_trainer.networks.network import Network
from playcall_trainer.networks.senses import Senses
from playcall_trainer.tensors import Tensors, average, concatenate, detached

FIRST_TRAINING_TASK = 2**24
"""Those below are left for honest scores."""


class MamlSettings(AgentSettings):
    """The learning rate and the optimiser here are the outer ones."""

    kind: Literal["maml"] = "maml"
    inner: Annotated[PpoSettings | A2cSettings, Field(discriminator="kind")] = A2cSettings(rollout=128)
    shots: NonNegativeInt = 1
    """Inner updates per task. With none, the outer optimiser simply learns all tasks at once."""
    tasks: PositiveInt = 4
    """Per outer update."""
    task_option: str = "task"
    """The option of the game that takes a task's number."""
    gradient_at: Literal["adapted", "initial"] = "adapted"

    @model_validator(mode="after")
    def _inner_is_plain(self) -> Self:
        if self.inner.replays:
            raise ValueError("the inner agent lives for a few updates, so it takes no self_imitation or auxiliary")
        for key in ("discount", "rewards"):
            if getattr(self.inner, key) != AgentSettings.model_fields[key].default:
                raise ValueError(f'both loops share one {key}; set "agent.{key}", not "agent.inner.{key}"')
        return self

    def build_network(self, senses: Senses) -> Network:
        return self.inner.build_network(senses)

    def build(self, actor: Actor) -> "Maml":
        try:
            make_games(self.task(actor.games.spec, FIRST_TRAINING_TASK), 1).close()
        except BadInput as error:
            raise BadInput(
                f'maml gives each task\'s number to the option that "agent.task_option" names: {error}'
            ) from None
        return Maml(self, actor)

    def task(self, game: GameSpec, number: int) -> GameSpec:
        return replace(game, options=game.options | {self.task_option: number})


def take_shots(agent: ActorCritic[Any], shots: int) -> None:
    """The normalisers stay as they are, for they are part of what every task starts from."""
    for _ in range(shots):
        agent.improve(agent.collect())


def first_order_gradient(
    parameters: Sequence[Tensor], adapt: Callable[[], Callable[[], Tensor]], *, at_initial: bool
) -> list[Tensor]:
    """`adapt` changes the parameters, and returns the loss of fresh experience. They are put back afterwards."""
    initial = [parameter.detach().clone() for parameter in parameters]

    @torch.no_grad()
    def put_back() -> None:
        for parameter, value in zip(parameters, initial, strict=True):
            parameter.copy_(value)

    loss = adapt()
    if at_initial:
        put_back()
    gradients = torch.autograd.grad(loss(), parameters, materialize_grads=True)
    put_back()
    return list(gradients)


@dataclass(frozen=True)
class Lesson:
    """What one task gave."""

    gradients: list[Tensor]
    view: Tensors
    report: Tensors


class Maml(Agent[MamlSettings, list[Lesson]]):
    def collect(self) -> list[Lesson]:
        tasks = torch.randint(FIRST_TRAINING_TASK, 2**31, (self.settings.tasks,)).tolist()
        return [self._study(task) for task in tasks]

    def update(self, lessons: list[Lesson]) -> Tensors:
        gradients = zip(*(lesson.gradients for lesson in lessons), strict=True)
        self.optimiser.follow([torch.stack(each).mean(0) for each in gradients])
        self.policy.learn_statistics(concatenate([lesson.view for lesson in lessons]))
        return average([lesson.report for lesson in lessons])

    def _study(self, task: int) -> Lesson:
        settings = self.settings
        view: Tensors = {}
        report: Tensors = {}
        inner = settings.inner.build(self.actor)

        def adapt() -> Callable[[], Tensor]:
            take_shots(inner, settings.shots)
            rollout = inner.collect()
            view.update(rollout.trajectory.view)

            def loss() -> Tensor:
                terms = inner.loss_terms(rollout)
                report.update(detached(terms), adapted_reward=rollout.trajectory.rewards.mean())
                return settings.inner.total_loss(terms, self.clock)

            return loss

        with self._playing(task):
            parameters = list(self.policy.parameters())
            gradients = first_order_gradient(parameters, adapt, at_initial=settings.gradient_at == "initial")
        return Lesson(gradients, view, report)

    @contextmanager
    def _playing(self, task: int) -> Iterator[None]:
        own = self.actor.games
        with closing(make_games(self.settings.task(own.spec, task), own.count)) as self.actor.games:
            self.actor.restart()
            try:
                yield
            finally:
                self.actor.games = own
