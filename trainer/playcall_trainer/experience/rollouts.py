"""Fresh experience for on-policy learners."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from playcall_trainer.experience.actor import Actor, Explorer, Step
from playcall_trainer.experience.trajectory import Trajectory
from playcall_trainer.networks.network import Prediction
from playcall_trainer.tensors import Tensors, align, concatenate, select


@dataclass(frozen=True)
class Rollout:
    trajectory: Trajectory
    log_probs: Tensor
    """Of each action, under the policy that acted."""
    outputs: Tensors
    """That policy's extra outputs at each step."""
    after_cuts: Prediction
    """Its prediction [1, cuts] for the final observation that followed each cut."""
    actions_after_cuts: Tensor
    """What it would have done there."""

    def following(self, values: Tensor, after_cuts: Tensor) -> Tensor:
        """For each step, the value [T, B, ...] of what came next, from each step's own and those after the cuts."""
        return values.roll(-1, 0).masked_scatter_(align(self.trajectory.cuts, values), after_cuts)

    @property
    def next_values(self) -> Tensor:
        return self.following(self.outputs["value"], self.after_cuts.outputs["value"])


@torch.no_grad()
def collect_rollout(
    actor: Actor, explore: Explorer, length: int, keep: Callable[[Step], None] | None = None
) -> Rollout:
    """`keep` is given each step too, for a store of its own."""
    # One pass over the whole rollout is much cheaper than a pass at every step.
    judge_later = actor.policy.network.critics_stand_apart and not keep
    steps = [actor.step(explore, critics=not judge_later) for _ in range(length)]
    if keep:
        for step in steps:
            keep(step)
    trajectory = concatenate([step.trajectory for step in steps])
    if judge_later:
        predictions = [(actor.policy.predict(trajectory.view, {}), trajectory.actions)]
    else:
        predictions = [(step.prediction, step.trajectory.actions) for step in steps]

    # The rollout's end cuts every game. Those that a time limit cut there too keep their own final observation.
    *earlier, last = steps
    ending, timed_out = actor.peek(), last.trajectory.cuts[0]
    if last.finals:
        both = concatenate([ending, last.finals], dim=1)
        rows = torch.arange(len(timed_out), device=timed_out.device)
        ending = select(both, (slice(None), torch.where(timed_out, len(rows) + timed_out.cumsum(0) - 1, rows)))
    finals = concatenate([*(step.finals for step in earlier if step.finals), ending], dim=1)
    cuts = torch.cat([trajectory.cuts[:-1], torch.ones_like(last.trajectory.cuts)])

    after_cuts = actor.policy.predict(finals.view, select(finals.states, 0))
    return Rollout(
        replace(trajectory, cuts=cuts),
        log_probs=torch.cat([prediction.distribution.log_prob(actions) for prediction, actions in predictions]),
        outputs=concatenate([prediction.outputs for prediction, _ in predictions]),
        after_cuts=after_cuts,
        actions_after_cuts=explore(after_cuts, cuts.new_zeros(next(iter(finals.view.values())).shape[:2])),
    )
