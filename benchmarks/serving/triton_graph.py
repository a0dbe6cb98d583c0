"""A policy's graph, wrapped so that Triton's ONNX Runtime back end can serve it.

That back end runs nothing but a graph, so the wrapper does what `BareModel.step` does around the same network.
Every tensor of the wrapper is [sequences, games, ...], because the games of one call share a sequence. The state is
one tensor, which Triton keeps more cheaply than several.
"""

from pathlib import Path

import onnx
import onnx.parser

from benchmarks.serving.models import ACTIONS
from playcall.formats.spec import Space

_WRAPPER = """
wrapper (
    {dtype}[n, {games}, {shape}] observations, float[n, {games}, {columns}] packed, float[n, {games}, {size}] state
) => (int64[n, {games}] actions, float[n, {games}, {size}] next_state)
<
    int64[{rank}] observation_rows = {{-1, {shape}}}, int64[2] packed_rows = {{-1, {columns}}},
    int64[2] state_rows = {{-1, {size}}}, int64[1] flat = {{-1}}, int64[3] packed_parts = {{1, 1, {actions}}},
    int64[2] action_shape = {{-1, {games}}}, int64[3] state_shape = {{-1, {games}, {size}}}, float one = {{1}}
>
{{
    observation = Reshape(observations, observation_rows)
    rows = Reshape(packed, packed_rows)
    rewards, starts, noise = Split<axis = 1>(rows, packed_parts)
    goes_on = Sub(one, starts)
    kept_rewards = Mul(rewards, goes_on)
    reward = Reshape(kept_rewards, flat)
    sample = Equal(reward, reward)
    last_state = Reshape(state, state_rows)
    kept_state = Mul(last_state, goes_on)
    {state} = Split<axis = 1, num_outputs = {parts}>(kept_state)

    actions = Reshape(action, action_shape)
    joined_state = Concat<axis = 1>({next_state})
    next_state = Reshape(joined_state, state_shape)
}}
"""


def wrap(policy: Path, observation: Space, games: int) -> onnx.ModelProto:
    model = onnx.load(policy)
    state = [each for each in model.graph.input if each.name.startswith("state.")]
    text = _WRAPPER.format(
        dtype="float" if observation.dtype.kind == "f" else "uint8",
        shape=", ".join(map(str, observation.shape)),
        rank=1 + len(observation.shape),
        games=games,
        actions=ACTIONS,
        columns=2 + ACTIONS,
        size=sum(each.type.tensor_type.shape.dim[1].dim_value for each in state),
        parts=len(state),
        state=", ".join(f'"{each.name}"' for each in state),
        next_state=", ".join(f'"next_{each.name}"' for each in state),
    )
    graph = onnx.parser.parse_graph(text)
    # The policy's nodes go where the text has a blank line.
    before, after = graph.node[:-3], graph.node[-3:]
    nodes, weights = [*before, *model.graph.node, *after], [*graph.initializer, *model.graph.initializer]
    whole = onnx.helper.make_graph(nodes, graph.name, graph.input, graph.output, weights)
    return onnx.helper.make_model(whole, ir_version=model.ir_version, opset_imports=model.opset_import)
