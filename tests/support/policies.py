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


def write_adder(path, *, gain=1.0, size=2):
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
