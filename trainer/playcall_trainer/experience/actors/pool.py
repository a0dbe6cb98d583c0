"""The past selves that a policy plays against."""

import itertools
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from playcall_trainer.experience.actors.actor import Actor
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.settings import Fraction, Settings
from playcall_trainer.tensors import Tensors


class SelfPlaySettings(Settings):
    pool: int = Field(10, gt=0, le=1000)
    """How many past policies are kept. Each evaluation adds one."""
    latest_share: Fraction = 0.5
    """Of the episodes, in which the opponent is the policy as it is now."""
    team: tuple[str, ...] = ()
    """The agents of one team. The default suits a game of two agents, or of two roles."""


@dataclass(frozen=True)
class PastSelf:
    actor: Actor
    rating: float
    number: int
    """Counts from 1, in the order of joining."""


class Pool:
    def __init__(self, learner: Actor, size: int) -> None:
        self.members: list[PastSelf] = []
        """Oldest first. The list is replaced and never changed, so another thread may read it."""
        self._learner, self._size = learner, size
        self._numbers = itertools.count(1)

    def frozen(self, policy: TorchPolicy) -> Actor:
        """A copy of the policy, which samples. It acts through onnxruntime if the learner's actor does."""
        actor = Actor(policy, critics=self._learner.acting.critics)
        actor.acting.share_export(self._learner.acting)
        actor.load(actor.policy, actor.policy.sample)
        return actor

    def add(self, actor: Actor, rating: float) -> None:
        self.members = [*self.members, PastSelf(actor, rating, next(self._numbers))][-self._size :]

    def share_export(self) -> None:
        """Call this once the learner's actor has been exported."""
        self.members = [PastSelf(self.frozen(each.actor.policy), each.rating, each.number) for each in self.members]

    def state_dict(self) -> list[tuple[Tensors, float]]:
        return [(each.actor.policy.state_dict(), each.rating) for each in self.members]

    def load_state_dict(self, state: list[tuple[Any, float]]) -> None:
        self.members = []
        for weights, rating in state:
            actor = self.frozen(self._learner.policy)
            actor.policy.load_state_dict(weights)
            self.add(actor, rating)
