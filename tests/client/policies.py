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


def write_mirror(path, size):
    """Has no state: the action is the observation."""
    spaces = (Space("", FLOAT, (size,)),)
    graph = f"""
        mirror (float[batch, {size}] observation) => (float[batch, {size}] action)
        {{
            action = Identity(observation)
        }}"""
    return write_policy(path, PolicySpec(observations=spaces, actions=spaces), graph)


def write_balancer(path, game=CARTPOLE, **about):
    """Pushes a cart the way its pole is falling. Sampling, it pushes right whenever the noise is above a half."""
    spec = PolicySpec(
        observations=(Space("", FLOAT, (4,)),),
        actions=(Space("", CHOICE, (), (0.0,), (1.0,), discrete=True),),
        noise_size=1,
        game=game,
        about=about,
    )
    graph = """
        balancer (float[batch, 4] observation, bool[batch] sample, float[batch, 1] noise) => (int64[batch] action)
        <float[4] weights = {0.0, 0.0, 1.0, 1.0}, float[1] one = {1.0}, float half = {0.5}, float zero = {0.0}>
        {
            lean = MatMul(observation, weights)
            drawn = MatMul(noise, one)
            centred = Sub(drawn, half)
            push = Where(sample, centred, lean)
            right = Greater(push, zero)
            action = Cast<to = 7>(right)
        }"""
    return write_policy(path, spec, graph)
