"""What a user might write: encoders, memories and agents, sound and not."""

import numpy as np
import torch
from torch import nn

import playcall_trainer
from playcall_trainer.agents.ppo import PpoSettings

OWN = __name__


class Encoder(nn.Sequential):
    def __init__(self, shape, width=8):
        super().__init__(nn.Flatten(), nn.Linear(int(np.prod(shape)), width), nn.Tanh())


class NoShape(nn.Module):
    def __init__(self): ...


class NoForward(nn.Module):
    def __init__(self, shape):
        super().__init__()

    def forward(self, observations, mask): ...


class Unflattened(Encoder):
    def forward(self, observations):
        return observations[:, None]


class Buggy(Encoder):
    def forward(self, observations):
        return 1 / 0


class Branching(Encoder):
    def forward(self, observations):
        return observations if observations.sum() > 0 else -observations


class Trace(playcall_trainer.Cell):
    def __init__(self, inputs, decay=0.9):
        super().__init__()
        self.size, self.decay, self.state_shapes = inputs, decay, {"trace": (inputs,)}

    def step(self, inputs, state):
        trace = self.decay * state["trace"] + inputs
        return trace, {"trace": trace}


class Forgetful(Trace):
    def step(self, inputs, state):
        return inputs, {}


class Imitator(playcall_trainer.PolicyGradientSettings):
    """An agent from scratch, which learns to take one action."""

    favourite: int
    learns_from = {"games", "remote games", "multi-agent games"}  # noqa: RUF012

    def build(self, source):
        return Imitation(self, source)


class Imitation(playcall_trainer.Algorithm):
    def collect(self):
        return self.source.rollout(self.explore, 8).trajectory

    def update(self, steps):
        distribution = self.policy.predict(steps.observations, steps.first_state, steps.starts).distribution
        loss = -distribution.log_prob(torch.full_like(steps.actions, self.settings.favourite)).mean()
        self.optimiser.minimise(loss)
        return {"=loss, of\nimitation$^$": loss.detach()}


class Patient(PpoSettings):
    epochs: int = 2
