"""First-order model-agnostic meta-learning (Finn et al., 2017): initial weights that adapt in a few updates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self

import torch
from pydantic import Field, NonNegativeInt, model_validator
from torch import Tensor

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games import make_games
from playcall_trainer.agents.a2c import A2c, A2cSettings
from playcall_trainer.agents.ppo import Ppo, PpoSettings
from playcall_trainer.agents.shared.base import AgentSettings, Algorithm
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.networks.network import Network
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.settings import Size
from playcall_trainer.tensors import Tensors, average, concatenate, detached

FIRST_TRAINING_TASK = 2**24
"""Tasks below this are held out for scoring."""


class MamlSettings(AgentSettings):
    """The learning rate and the optimiser here are the outer ones."""

    kind: Literal["maml"] = "maml"
    inner: Annotated[PpoSettings | A2cSettings, Field(discriminator="kind")] = A2cSettings(rollout=128)
    shots: NonNegativeInt = 1
    """Inner updates per task. With none, this is plain multi-task training."""
    tasks: Size = 4
    """Per outer update."""
    task_option: str = "task"
    """The option of the game that takes a task's number."""
    gradient_at: Literal["adapted", "initial"] = "adapted"
    makes_its_own_games: ClassVar[bool] = True
    can_imitate: ClassVar[bool] = False

    @model_validator(mode="after")
    def _inner_is_plain(self) -> Self:
        if self.inner.replays:
            raise ValueError("the inner agent lives for a few updates, so it takes no self_imitation or auxiliary")
        for key in ("discount", "rewards"):
            if getattr(self.inner, key) != AgentSettings.model_fields[key].default:
                raise ValueError(f'both loops share one {key}; set "agent.{key}", not "agent.inner.{key}"')
        return self

    def build_network(self, preprocessor: Preprocessor) -> Network:
        return self.inner.build_network(preprocessor)

    def build(self, source: ExperienceSource) -> "Maml":
        try:
            make_games(self.task(source, FIRST_TRAINING_TASK), 1).close()
        except BadInput as error:
            raise BadInput(
                f'maml gives each task\'s number to the option that "agent.task_option" names: {error}'
            ) from None
        return Maml(self, source)

    def task(self, source: ExperienceSource, number: int) -> GameSpec:
        assert source.game, "maml learns only from games"
        return replace(source.game, options=source.game.options | {self.task_option: number})


def inner_loop(agent: Ppo[Any] | A2c[Any], shots: int) -> None:
    """Adapts the weights to the source's task. The normalisers stay fixed, as part of the shared initialisation."""
    for _ in range(shots):
        agent.optimise(agent.collect())


def first_order_gradient(
    parameters: Sequence[Tensor],
    initial: Sequence[Tensor],
    loss: Callable[[], tuple[Tensor, Tensors]],
    *,
    at_initial: bool,
) -> tuple[list[Tensor], Tensors]:
    """The gradient of `loss` at the adapted `parameters` or at their `initial` values, and the loss's terms.

    Either way the parameters end at their initial values.
    """
    if at_initial:
        _assign(parameters, initial)
    total, terms = loss()
    gradients = torch.autograd.grad(total, parameters, materialize_grads=True)
    _assign(parameters, initial)
    return list(gradients), detached(terms)


@torch.no_grad()
def _assign(parameters: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for parameter, value in zip(parameters, values, strict=True):
        parameter.copy_(value)


@dataclass(frozen=True)
class TaskResult:
    gradients: list[Tensor]
    observations: Tensors
    report: Tensors


class Maml(Algorithm[MamlSettings, list[TaskResult]]):
    def collect(self) -> list[TaskResult]:
        tasks = torch.randint(FIRST_TRAINING_TASK, 2**31, (self.settings.tasks,)).tolist()
        return [self._run_task(task) for task in tasks]

    def update(self, results: list[TaskResult]) -> Tensors:
        gradients = zip(*(result.gradients for result in results), strict=True)
        self.optimiser.apply_gradients([torch.stack(each).mean(0) for each in gradients])
        self.policy.update_statistics(concatenate([result.observations for result in results]))
        return average([result.report for result in results])

    def _run_task(self, task: int) -> TaskResult:
        settings, parameters = self.settings, list(self.policy.parameters())
        initial = [parameter.detach().clone() for parameter in parameters]
        inner = settings.inner.build(self.source)
        with self.source.playing(settings.task(self.source, task)):
            inner_loop(inner, settings.shots)
            rollout = inner.collect()
        gradients, terms = first_order_gradient(
            parameters, initial, partial(inner.loss, rollout), at_initial=settings.gradient_at == "initial"
        )
        steps = rollout.trajectory
        return TaskResult(gradients, steps.observations, terms | {"adapted_reward": steps.rewards.mean()})
