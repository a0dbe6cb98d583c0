"""Tiny policy files whose right answers can be worked out by hand."""

import numpy as np
import onnx
import onnx.parser

from playcall.formats.spec import METADATA_KEY, PolicySpec, Space

FLOAT = np.dtype(np.float32)


def write_policy(path, spec, graph):
    """Writes a policy file from a graph in ONNX's text syntax."""
    model = onnx.parser.parse_model('<ir_version: 10, opset_import: ["" : 20]>' + graph)
    onnx.helper.set_model_props(model, {METADATA_KEY: spec.to_json()})
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)
    return path


def write_adder(path, *, gain=1.0, size=2, **about):
    """A policy whose action is the sum of all it has seen this episode, so any slip in state is a wrong number.

        total = total + gain * observation + reward + (noise if sampling)

    `action` is `total`, and the output `value` is the sum of its elements.
    """
    spec = PolicySpec(
        observations=(Space("", FLOAT, (size,)),),
        actions=(Space("", FLOAT, (size,)),),
        state=(Space("total", FLOAT, (size,)),),
        outputs=(Space("value", FLOAT),),
        noise_size=size,
        uses_reward=True,
        about=about,
    )
    graph = f"""
        adder (float[batch, {size}] observation, float[batch, {size}] "state.total", float[batch] reward,
               bool[batch] sample, float[batch, {size}] noise)
           => (float[batch, {size}] action, float[batch, {size}] "next_state.total", float[batch] "output.value")
        <float gain = {{{float(gain)}}}, float zero = {{0.0}}, int64[1] last = {{1}}>
        {{
            scaled = Mul(observation, gain)
            seen = Add("state.total", scaled)
            rewards = Unsqueeze(reward, last)
            rewarded = Add(seen, rewards)
            sampling = Unsqueeze(sample, last)
            drawn = Where(sampling, noise, zero)
            action = Add(rewarded, drawn)
            "next_state.total" = Identity(action)
            "output.value" = ReduceSum<keepdims = 0>(action, last)
        }}"""
    return write_policy(path, spec, graph)


def write_doubler(path, size=2):
    """Has the adder's observations and actions, but no state, outputs or noise. Its action is twice what it sees."""
    spaces, tensor = (Space("", FLOAT, (size,)),), f"float[batch, {size}]"
    graph = f"doubler ({tensor} observation) => ({tensor} action) {{ action = Add(observation, observation) }}"
    return write_policy(path, PolicySpec(observations=spaces, actions=spaces), graph)


def write_chooser(path):
    """A stateless policy that takes the allowed choice of the highest score, and cannot sample.

    Its observations are `scores` [3], `action_mask` [3] and `level`, a choice from 1 to 4 that it ignores.
    The output `logits` is the logarithm of the scores, so NaN where one is negative.
    """
    whole = np.dtype(np.int64)
    spec = PolicySpec(
        observations=(
            Space("scores", FLOAT, (3,)),
            Space("action_mask", np.dtype(bool), (3,)),
            Space("level", whole, (), (1,), (4,), discrete=True),
        ),
        actions=(Space("", whole, (), (0,), (2,), discrete=True),),
        outputs=(Space("logits", FLOAT, (3,)),),
    )
    graph = """
        chooser (float[batch, 3] "observation.scores", bool[batch, 3] "observation.action_mask",
                 int64[batch] "observation.level")
             => (int64[batch] action, float[batch, 3] "output.logits")
        <float zero = {0.0}>
        {
            allowed = Where("observation.action_mask", "observation.scores", zero)
            "output.logits" = Log(allowed)
            action = ArgMax<axis = 1, keepdims = 0>("output.logits")
        }"""
    return write_policy(path, spec, graph)


def write_dawdler(path, *, threshold=0):
    """A slow policy whose action is the sum of all it has seen this episode.

    A run takes some milliseconds for each unit of the largest observation in its batch, beyond `threshold`.
    """
    spec = PolicySpec(
        observations=(Space("", FLOAT, (1,)),), actions=(Space("", FLOAT, (1,)),), state=(Space("total", FLOAT, (1,)),)
    )
    graph = f"""
        dawdler (float[batch, 1] observation, float[batch, 1] "state.total")
             => (float[batch, 1] action, float[batch, 1] "next_state.total")
        <float rounds_per_unit = {{5000.0}}, float threshold = {{{float(threshold)}}}, bool always = {{1}}>
        {{
            largest = ReduceMax<keepdims = 0>(observation)
            excess = Sub(largest, threshold)
            scaled = Mul(excess, rounds_per_unit)
            rounds = Cast<to = 7>(scaled)
            seen = Loop(rounds, always, observation) <
                body = dawdle (int64 round, bool going, float[batch, 1] before) => (bool still, float[batch, 1] after)
                {{
                    still = Identity(going)
                    after = Abs(before)
                }}>
            action = Add("state.total", seen)
            "next_state.total" = Identity(action)
        }}"""
    return write_policy(path, spec, graph)


def write_recurrent(path, *, seed=0):
    """A policy with two states of one shape, whose action is one of four choices, sampled by the Gumbel trick."""
    spec = PolicySpec(
        observations=(Space("", FLOAT, (4,)),),
        actions=(Space("", np.dtype(np.int64), (), (0,), (3,), discrete=True),),
        state=(Space("hidden", FLOAT, (4,)), Space("cell", FLOAT, (4,))),
        outputs=(Space("logits", FLOAT, (4,)),),
        noise_size=4,
        uses_reward=True,
    )
    weights = ", ".join(f"{weight:.3f}" for weight in np.random.default_rng(seed).normal(size=16))
    graph = f"""
        recurrent (float[batch, 4] observation, float[batch, 4] "state.cell", float[batch, 4] "state.hidden",
                   float[batch, 4] noise, bool[batch] sample, float[batch] reward)
               => (float[batch, 4] "output.logits", float[batch, 4] "next_state.cell",
                   float[batch, 4] "next_state.hidden", int64[batch] action)
        <float[4, 4] weights = {{{weights}}}, float half = {{0.5}}, float zero = {{0.0}}, int64[1] last = {{1}}>
        {{
            recalled = MatMul("state.hidden", weights)
            kept = Mul("state.cell", half)
            rewards = Unsqueeze(reward, last)
            "next_state.cell" = Sum(recalled, kept, observation, rewards)
            "next_state.hidden" = Tanh("next_state.cell")
            "output.logits" = Identity("next_state.hidden")
            log_noise = Log(noise)
            exponential = Neg(log_noise)
            gumbel = Log(exponential)
            sampling = Unsqueeze(sample, last)
            drawn = Where(sampling, gumbel, zero)
            scores = Sub("output.logits", drawn)
            action = ArgMax<axis = 1, keepdims = 0>(scores)
        }}"""
    return write_policy(path, spec, graph)
