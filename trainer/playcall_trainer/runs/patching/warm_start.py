"""Starts a run from an earlier policy, and protects that policy during the first updates."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from playcall.errors import BadInput
from playcall_trainer import ranks
from playcall_trainer.agents.shared.action_critics import ActionCriticSettings
from playcall_trainer.console import say
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.experience.trajectory import Rollout, Trajectory
from playcall_trainer.networks.actions import MASKED
from playcall_trainer.networks.heads import CategoricalHead, GaussianHead, SquashedHead
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.runs.patching.labels import Element
from playcall_trainer.runs.patching.members import Members
from playcall_trainer.runs.patching.weights import carry_over, keeps_critic, silence
from playcall_trainer.runs.storage.checkpoints import Checkpoint
from playcall_trainer.runs.storage.folder import load_checkpoint
from playcall_trainer.stateful import Stateful

# A new critic learns alone for this many steps, or for a tenth of a shorter run.
_CRITIC_STEPS = 10_000
# In the median state, a clone must try something other than its favourite choice at least this often.
_LEAST_EXPLORATION = 0.05
# A clone's standard deviation is raised to at least this share of `initial_std`.
_LEAST_STD = 0.5


def load_start(recipe: Recipe) -> Checkpoint:
    """The checkpoint may import only the modules that the recipe, or its own run's folder, names."""
    assert recipe.start_from
    return load_checkpoint(Path(recipe.start_from), [name.partition(":")[0] for name in recipe.imports])


class WarmStart(Stateful):
    """It does nothing in a run that begins with fresh weights. A learner makes these calls, in order:

    warm_start.load(checkpoint)             # in the first process only
    warm_start.begin(source)                # in every process
    with warm_start.updating(experience):   # around each update
        algorithm.update(experience)
    """

    saved = ("_holds_actor", "_softens", "_dormant")

    def __init__(self, recipe: Recipe, policy: TorchPolicy) -> None:
        self._recipe, self._policy = recipe, policy
        self._holds_actor = self._softens = False
        self._reward_moments: dict[str, Tensor] = {}
        self._dormant: list[tuple[int, list[int]]] = []
        """The number of each member that has elements which have never varied, and their flat positions."""

    def load(self, checkpoint: Checkpoint) -> None:
        """Keeps all that still fits, and prints what that is."""
        recipe, policy = self._recipe, self._policy
        with torch.random.fork_rng(devices=()):
            earlier = checkpoint.policy()
        observations, actions = Members.of(checkpoint.spec, policy.spec())
        if not any(not (was.critic_only or now.critic_only) for was, now in observations.pairs):
            before, after = ([space.name for space in each] for each in (observations.before, observations.after))
            raise BadInput(
                f'"start_from" has no observation in common with this run: it has the members {before}, and this run '
                f"has {after}. A member must keep its name and its kind"
            )
        changes = list(observations.changes())
        if carry_over(earlier, policy, observations.names, actions.names):
            changes += actions.changes()
        else:
            changes.append(("New", "the layer that chooses the actions"))

        self._dormant = _never_varied(policy, observations.names.values())
        if keeps_critic(earlier, policy):
            changes.append(("Kept", "the critic"))
            # Its values are in the units of the normalised rewards.
            statistics = checkpoint.reward_statistics.items()
            self._reward_moments = {name: value for name, value in statistics if name.startswith("moments.")}
        elif policy.network.critics or isinstance(recipe.agent, ActionCriticSettings):
            changes.append(("New", "the critic, which learns alone at first"))
            self._holds_actor = True
        if checkpoint.recipe.agent.built_in_kind() == "bc" and recipe.agent.built_in_kind() != "bc":
            self._softens = True
            _raise_deviations(policy)
        _say_changes(f"Starting from {recipe.start_from}, at its step {checkpoint.steps:,}", changes)

    def begin(self, source: ExperienceSource) -> None:
        self._clock = source.clock
        state, moments = ranks.from_first((self.state_dict(), self._reward_moments))
        self.load_state_dict(state)
        if moments:
            source.reward_shaper.load_state_dict(source.reward_shaper.state_dict() | moments)

    @contextmanager
    def updating(self, experience: Any) -> Iterator[None]:
        """A new critic's advantages are noise, so until it has learnt, each update of the actor is undone.

        That suits every algorithm, whether its update is compiled or not, and it also warms up the optimiser.
        """
        held = [(weight, weight.clone()) for weight in self._actor_weights()] if self._holds_actor else []
        yield
        for weight, before in held:
            weight.copy_(before)
        if self._holds_actor and self._clock.steps >= self._held_until:
            self._holds_actor = False
        if self._dormant:
            self._silence_woken_inputs()
        if self._softens:
            self._softens = False
            steps = experience.trajectory if isinstance(experience, Rollout) else experience
            if isinstance(steps, Trajectory):
                _soften_choices(self._policy, steps)

    @property
    def _held_until(self) -> int:
        agent = self._recipe.agent
        random_steps = agent.start if isinstance(agent, ActionCriticSettings) else 0
        return random_steps + min(_CRITIC_STEPS, self._clock.total // 10)

    def _silence_woken_inputs(self) -> None:
        """A constant element was read as zero, so its weights are untrained. It is a new input once it varies."""
        woken = set()
        for number, positions in self._dormant:
            member = self._policy.preprocessor.all_members[number]
            assert member.normaliser
            scales = member.normaliser.scale
            varied = [at for at, scale in zip(positions, scales.flatten()[positions].tolist(), strict=True) if scale]
            positions[:] = sorted(set(positions) - set(varied))
            if varied:
                elements = list(np.ndindex(*(scales.shape or (1,))))
                woken |= {Element(member.space.name, elements[at]) for at in varied}
        if woken:
            self._dormant = [each for each in self._dormant if each[1]]
            silence(self._policy, woken)

    def _actor_weights(self) -> list[Tensor]:
        network = self._policy.network
        critic = {*network.critics.parameters(), *(network.critic_trunk.parameters() if network.critic_trunk else ())}
        return [weight.detach() for weight in network.parameters() if weight not in critic]


def _never_varied(policy: TorchPolicy, kept: Collection[str]) -> list[tuple[int, list[int]]]:
    """Convolutions share their weights between cells, so an image has no untrained ones."""
    found = []
    for number, member in enumerate(policy.preprocessor.all_members):
        if member.space.name in kept and member.normaliser and member.encoder.kind in ("mlp", "attention"):
            found.append((number, (member.normaliser.scale.flatten() == 0).nonzero().flatten().tolist()))
    return [each for each in found if each[1]]


@torch.no_grad()
def _raise_deviations(policy: TorchPolicy) -> None:
    """The clone of a script has almost no noise, and then every small update looks like a leap."""
    for head in policy.network.head.modules():
        if isinstance(head, GaussianHead):
            head.log_std.clamp_(min=torch.tensor(_LEAST_STD * head.initial_std).log().item())
        elif isinstance(head, SquashedHead):
            for tensor in head.mean_and_log_std.parameters():
                tensor.chunk(2)[1].zero_()


@torch.no_grad()
def _soften_choices(policy: TorchPolicy, steps: Trajectory) -> None:
    """Divides the logits by a temperature, which leaves every greedy choice as it is."""
    heads = [head for head in policy.network.head.modules() if isinstance(head, CategoricalHead)]
    if not heads:
        return
    prediction = policy.predict(steps.observations, steps.first_state, steps.starts, critics=False)
    logits = heads[0].actions.table(prediction.outputs["logits"])
    logits = logits[(logits > MASKED).sum(-1) > 1]
    scale = 1.0
    while len(logits) and scale > 1e-3 and (1 - (scale * logits).softmax(-1).amax(-1)).median() < _LEAST_EXPLORATION:
        scale *= 0.9
    ranks.average([shared := torch.tensor(scale)])
    if shared < 1:
        for weight in chain.from_iterable(head.parameters() for head in heads):
            weight.mul_(shared.item())
        if ranks.rank() == 0:
            say(f"The clone is too sure of itself to explore, so its logits are divided by {1 / shared.item():.2g}")


def _say_changes(title: str, changes: list[tuple[str, str]]) -> None:
    under: defaultdict[str, list[str]] = defaultdict(list)
    for heading, change in changes:
        under[heading].append(change)
    say(title)
    for heading in ("Kept", "Resized", "New", "Removed"):
        if under[heading]:
            say(f"  {heading}: {'; '.join(under[heading])}")
