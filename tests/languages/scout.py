"""A policy with a list, a critic-only member, a mask and a last action, whose answers can be worked out by hand."""

from dataclasses import replace

import numpy as np

from playcall.formats.spec import PolicySpec, Space, list_members
from tests.support.policies import FLOAT, write_policy

WHOLE = np.dtype(np.int64)
MOST_ENEMIES = 3
SIGHT = {"self": [1, 2], "action_mask": [1, 1, 1]}


def write_scout(path, *, critic_only=("hidden",), reordered=False):
    """It takes the first allowed `move` (from 1 to 3), and its `aim` (from 0 to 4) is always [2, 2].

    The outputs show what it was given, and what it remembers:

        seen = [the sum of `self`, the sum of `enemies`, the number of enemies]
        last = its last action: one-hot for `move`, and then `aim` scaled to [-1, 1]
        sum  = the sum of `last` over the episode so far

    `reordered` lists its actions backwards, and changes nothing else.
    """
    spec = PolicySpec(
        observations=(
            Space("self", FLOAT, (2,)),
            *list_members(Space("enemies", FLOAT, (2,)), MOST_ENEMIES),
            Space("action_mask", FLOAT, (3,)),
        ),
        actions=(Space("aim", FLOAT, (2,), (0,), (4,)), Space("move", WHOLE, (), (1,), (3,), discrete=True)),
        state=(Space("sum", FLOAT, (5,)), Space("last_action", FLOAT, (5,))),
        outputs=(Space("seen", FLOAT, (3,)), Space("last", FLOAT, (5,)), Space("sum", FLOAT, (5,))),
        critic_only=tuple(Space(name, FLOAT, (2,), critic_only=True) for name in critic_only),
    )
    graph = """
        scout (float[batch, 2] "observation.self", float[batch, 3, 2] "observation.enemies",
               int32[batch] "observation.enemies.count", float[batch, 3] "observation.action_mask",
               float[batch, 5] "state.sum", float[batch, 5] "state.last_action")
           => (float[batch, 2] "action.aim", int64[batch] "action.move",
               float[batch, 5] "next_state.sum", float[batch, 5] "next_state.last_action",
               float[batch, 3] "output.seen", float[batch, 5] "output.last", float[batch, 5] "output.sum")
        <float zero = {0.0}, float two = {2.0}, int64 one = {1}, int64[1] last = {1}, int64[3] choices = {0, 1, 2}>
        {
            zeros = Mul("observation.self", zero)
            "action.aim" = Add(zeros, two)
            choice = ArgMax<axis = 1, keepdims = 0>("observation.action_mask")
            "action.move" = Add(choice, one)
            column = Unsqueeze(choice, last)
            chosen = Equal(column, choices)
            one_hot = Cast<to = 1>(chosen)
            "next_state.last_action" = Concat<axis = 1>(one_hot, zeros)
            "next_state.sum" = Add("state.sum", "state.last_action")
            "output.last" = Identity("state.last_action")
            "output.sum" = Identity("next_state.sum")
            own = ReduceSum<keepdims = 1>("observation.self", last)
            columns = ReduceSum<keepdims = 0>("observation.enemies", last)
            theirs = ReduceSum<keepdims = 1>(columns, last)
            count = Cast<to = 1>("observation.enemies.count")
            counted = Unsqueeze(count, last)
            "output.seen" = Concat<axis = 1>(own, theirs, counted)
        }"""
    return write_policy(path, replace(spec, actions=spec.actions[::-1]) if reordered else spec, graph)
