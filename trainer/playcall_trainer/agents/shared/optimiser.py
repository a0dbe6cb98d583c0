"""Gradient steps, with a learning-rate schedule and gradient clipping."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Literal, Protocol

import torch
from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor, nn
from torch.optim.adam import adam

from playcall_trainer import ranks
from playcall_trainer.schedules import Clock, Schedule
from playcall_trainer.settings import Settings
from playcall_trainer.tensors import Tensors

# A dead unit's moments decay into subnormal numbers, on which a CPU is many times slower. They are flushed to zero.
_FLUSH_BELOW, _FLUSH_EVERY = 1e-30, 128
# Nobody takes the report of a critic's optimiser, so its norms must not pile up.
_NORMS_KEPT = 256


class OptimiserSettings(Settings):
    kind: Literal["adam", "adamw", "rmsprop", "adadelta", "sgd"] = "adam"
    epsilon: PositiveFloat = 1e-5
    """Added to the denominator of an adaptive step."""
    weight_decay: NonNegativeFloat = 0.0
    clip_norm: PositiveFloat | None = 0.5
    """Maximum gradient norm."""
    clip_value: PositiveFloat | None = None
    """Maximum absolute value of each element of the gradient."""


class ExtraLoss(Protocol):
    """A loss with batches of its own, which it keeps in tensors that change only in place."""

    @property
    def active(self) -> bool: ...

    def draw(self) -> None:
        """Takes the batch for the next gradient step."""

    def loss(self) -> Tensor: ...


class Optimiser:
    extra_loss: ExtraLoss | None = None
    """While it is active, it is added to every loss that is minimised."""

    def __init__(
        self, parameters: Iterable[nn.Parameter], settings: OptimiserSettings, learning_rate: Schedule, clock: Clock
    ) -> None:
        self._parameters = list(parameters)
        self._settings = settings
        self._learning_rate = learning_rate
        self._clock = clock
        self._steps = 0
        self._norms: deque[Tensor] = deque(maxlen=_NORMS_KEPT)
        fused = not self._parameters[0].is_meta
        makers: dict[str, Callable[..., torch.optim.Optimizer]] = {
            "adam": partial(torch.optim.Adam, eps=settings.epsilon, fused=fused),
            "adamw": partial(torch.optim.AdamW, eps=settings.epsilon, fused=fused),
            "rmsprop": partial(torch.optim.RMSprop, eps=settings.epsilon, foreach=True),
            "adadelta": partial(torch.optim.Adadelta, eps=settings.epsilon, foreach=True),
            "sgd": partial(torch.optim.SGD, fused=fused),
        }
        self._inner = makers[settings.kind](self._parameters, weight_decay=settings.weight_decay)
        self._fused_adam = fused and settings.kind in ("adam", "adamw")
        self.device = self._parameters[0].device
        self.obstacle = None if self._fused_adam else f"only adam and adamw are compiled, and not {settings.kind}"
        self._recording = False
        self._replayed_rate = torch.zeros((), device=self.device)
        self.last_norm = torch.zeros((), device=self.device)

    @property
    def started(self) -> bool:
        return self._steps > 0

    @property
    def learning_rate(self) -> float:
        return self._learning_rate.at(self._clock)

    @property
    def adds_a_loss(self) -> bool:
        """A recorded step can be replayed only while this is as it was."""
        return self.extra_loss is not None and self.extra_loss.active

    def take_report(self) -> Tensors:
        """The mean gradient norm since the last call, before clipping. With no clipping, that of the first step."""
        norms = list(self._norms)
        self._norms.clear()
        return {"gradient_norm": torch.stack(norms).mean() if len(norms) > 1 else norms[0]} if norms else {}

    def minimise(self, loss: Tensor) -> None:
        """One gradient step. Only this optimiser's parameters receive a gradient."""
        if self.extra_loss and self.extra_loss.active:
            if not self._recording:
                self.extra_loss.draw()
            loss = loss + self.extra_loss.loss()
        for parameter in self._parameters:
            parameter.grad = None
        loss.backward(inputs=self._parameters)
        self._step()

    def apply_gradients(self, gradients: Iterable[Tensor]) -> None:
        """One step along gradients that were computed elsewhere."""
        for parameter, gradient in zip(self._parameters, gradients, strict=True):
            parameter.grad = torch.empty_like(parameter).copy_(gradient)
        self._step()

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Steps within this can be replayed, between `before_replay` and `after_replay`. They are undone at its end."""
        changed = [each.detach() for each in self._parameters] + self._state("step", "exp_avg", "exp_avg_sq")
        before = [each.clone() for each in changed]
        self._recording = True
        try:
            yield
        finally:
            self._recording = False
            for tensor, value in zip(changed, before, strict=True):
                tensor.copy_(value)

    def before_replay(self) -> None:
        self._replayed_rate.fill_(self.learning_rate)
        if self.extra_loss and self.extra_loss.active:
            self.extra_loss.draw()

    def after_replay(self, norm: Tensor) -> None:
        if self._reports_norm:
            self._norms.append(norm.clone())
        self._count_step()

    @property
    def _reports_norm(self) -> bool:
        return bool(self._settings.clip_norm or not self._norms)

    @torch.no_grad()
    def _step(self) -> None:
        settings = self._settings
        moved = [parameter for parameter in self._parameters if parameter.grad is not None]
        gradients = [gradient for parameter in moved if (gradient := parameter.grad) is not None]
        ranks.average(gradients)
        if settings.clip_value:
            nn.utils.clip_grad_value_(moved, settings.clip_value, foreach=True)
        if self._recording or self._reports_norm:
            self.last_norm = torch.linalg.vector_norm(torch.cat([gradient.flatten() for gradient in gradients]))
        excess = (self.last_norm / settings.clip_norm).clamp_(min=1) if settings.clip_norm else None
        states = [self._inner.state[parameter] for parameter in moved]
        if self._recording:
            self._adam_step(list(moved), gradients, states, self._replayed_rate, excess)
            return
        # `step` creates each parameter's state on first use.
        if self._fused_adam and all(states):
            self._adam_step(list(moved), gradients, states, self.learning_rate, excess)
        else:
            if excess is not None:
                for gradient in gradients:
                    gradient.div_(excess)
            self._inner.param_groups[0]["lr"] = self.learning_rate
            self._inner.step()
        if self._reports_norm:
            self._norms.append(self.last_norm)
        self._count_step()

    def _count_step(self) -> None:
        self._steps += 1
        if self._fused_adam and self._steps % _FLUSH_EVERY == 0:
            for moment in self._state("exp_avg", "exp_avg_sq"):
                moment.masked_fill_(moment.abs() < _FLUSH_BELOW, 0)

    def _state(self, *keys: str) -> list[Tensor]:
        return [state[key] for state in self._inner.state.values() if state for key in keys]

    def _adam_step(
        self,
        parameters: list[Tensor],
        gradients: list[Tensor],
        states: list[dict[str, Tensor]],
        rate: Tensor | float,
        excess: Tensor | None,
    ) -> None:
        """Torch's functional Adam, which clips inside its kernel. For a small network `step` costs twice as much."""
        means, squares, counts = ([state[key] for state in states] for key in ("exp_avg", "exp_avg_sq", "step"))
        settings, (beta1, beta2) = self._settings, self._inner.defaults["betas"]
        adam(
            parameters,
            gradients,
            means,
            squares,
            [],
            counts,
            fused=True,
            grad_scale=excess,
            decoupled_weight_decay=settings.kind == "adamw",
            amsgrad=False,
            beta1=beta1,
            beta2=beta2,
            lr=rate,
            weight_decay=settings.weight_decay,
            eps=settings.epsilon,
            maximize=False,
        )

    def state_dict(self) -> dict[str, Any]:
        return self._inner.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._inner.load_state_dict(state)
        # So that a resumed run flushes at the same steps as an uninterrupted one.
        self._steps = max((int(each.get("step", 0)) for each in state["state"].values()), default=0)
