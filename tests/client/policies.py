"""Policies for the client's tests, beyond the adder."""

import numpy as np

from playcall.formats.spec import GameSpec, PolicySpec, Space
from tests.support.policies import FLOAT, write_policy

CHOICE = np.dtype(np.int64)
CARTPOLE = GameSpec("CartPole-v1", {"max_episode_steps": 40})


def write_echo(path):
    """Nested spaces: the action is `{"move": pose[0], "say": word}`."""
    spec = PolicySpec(
        observations=(
            Space("pose.0", FLOAT, (2,)),
            Space("pose.1", np.dtype(np.uint8), (3,)),
            Space("word", CHOICE, (), (1.0,), (4.0,), discrete=True),
        ),
        actions=(Space("move", FLOAT, (2,)), Space("say", CHOICE, (), (1.0,), (4.0,), discrete=True)),
    )
    graph = """
        echo (float[batch, 2] "observation.pose.0", uint8[batch, 3] "observation.pose.1",
              int64[batch] "observation.word") => (float[batch, 2] "action.move", int64[batch] "action.say")
        {
            "action.move" = Identity("observation.pose.0")
            "action.say" = Identity("observation.word")
        }"""
    return write_policy(path, spec, graph)


def write_picker(path, order, *, bounds=((), ()), mines=3):
    """`take` is the best coin and `avoid` the best mine, and the logits are those observations, end to end."""
    seen = {"coin": Space("coin", FLOAT, (2,), *bounds), "mine": Space("mine", FLOAT, (mines,))}
    done = {"coin": Space("take", CHOICE, (), (0,), (1,), True), "mine": Space("avoid", CHOICE, (), (0,), (2,), True)}
    logits = (Space("logits", FLOAT, (2 + mines,)),)
    spec = PolicySpec(tuple(map(seen.get, order)), tuple(map(done.get, order)), outputs=logits)
    graph = f"""
        picker (float[batch, 2] "observation.coin", float[batch, {mines}] "observation.mine")
            => (int64[batch] "action.take", int64[batch] "action.avoid", float[batch, {2 + mines}] "output.logits")
        {{
            "action.take" = ArgMax<axis = 1, keepdims = 0>("observation.coin")
            "action.avoid" = ArgMax<axis = 1, keepdims = 0>("observation.mine")
            "output.logits" = Concat<axis = 1>("observation.{order[0]}", "observation.{order[1]}")
        }}"""
    write_policy(path, spec, graph)


def write_balancer(path, game=CARTPOLE, weights=(0, 0, 1, 1), **about):
    """Pushes a cart right if the weighted sum of its observation is positive, or if sampled noise is above a half."""
    spec = PolicySpec(
        observations=(Space("", FLOAT, (4,)),),
        actions=(Space("", CHOICE, (), (0.0,), (1.0,), discrete=True),),
        noise_size=1,
        game=game,
        about=about,
    )
    graph = f"""
        balancer (float[batch, 4] observation, bool[batch] sample, float[batch, 1] noise) => (int64[batch] action)
        <float[4] weights = {{{", ".join(str(float(weight)) for weight in weights)}}},
         float[1] one = {{1.0}}, float half = {{0.5}}, float zero = {{0.0}}>
        {{
            lean = MatMul(observation, weights)
            drawn = MatMul(noise, one)
            centred = Sub(drawn, half)
            push = Where(sample, centred, lean)
            right = Greater(push, zero)
            action = Cast<to = 7>(right)
        }}"""
    return write_policy(path, spec, graph)
