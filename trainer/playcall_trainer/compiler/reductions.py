"""ONNX's operators that work along axes: sums, normalisations, rankings and lookups."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from playcall_trainer.compiler.builder import Builder, Value
from playcall_trainer.compiler.elementwise import truncated
from playcall_trainer.compiler.expressions import INDEX, Operand, Tensor, call, equal, less, where
from playcall_trainer.compiler.nodes import Node, Operator

_Reduction: TypeAlias = Callable[[Builder, Tensor, Sequence[int]], Tensor]


def _fold(function: str, term: Callable[[Tensor], Operand] = lambda x: x) -> _Reduction:
    return lambda builder, x, axes: builder.reduce(x.dtype, function, term(x), axes)


def _mean(builder: Builder, x: Tensor, axes: Sequence[int]) -> Tensor:
    mean = builder.reduce(x.dtype, "add", x, axes) / math.prod(x.shape[axis] for axis in axes)
    return builder.compute(x.dtype, mean if x.dtype.kind == "f" else truncated(mean))


def _norm(builder: Builder, x: Tensor, axes: Sequence[int]) -> Tensor:
    return builder.compute(x.dtype, call("sqrt", builder.reduce(x.dtype, "add", x * x, axes)))


def _log_sum_exp(builder: Builder, x: Tensor, axes: Sequence[int]) -> Tensor:
    highest = builder.reduce(x.dtype, "max", x, axes)
    return builder.compute(
        x.dtype, highest + call("log", builder.reduce(x.dtype, "add", call("exp", x - highest), axes))
    )


def _reduce(reduction: _Reduction, builder: Builder, node: Node) -> Value:
    x = builder.tensor(node[0])
    # The axes were an attribute in older opsets.
    axes = node.attribute("axes") or node.constant(1, "axes", ()).ravel().tolist()
    if not axes and not node.attribute("noop_with_empty_axes"):
        axes = range(x.ndim)
    result = reduction(builder, x, axes)
    return result if node.attribute("keepdims", 1) else result.rearranged(np.squeeze, tuple(axes))


def _global_pool(reduction: _Reduction, builder: Builder, node: Node) -> Value:
    return reduction(builder, builder.tensor(node[0]), range(2, node[0].ndim))


def _softmax(builder: Builder, node: Node, *, logarithm: bool) -> Value:
    x = builder.tensor(node[0])
    # Until opset 13, it was taken over all the axes from this one on.
    axes = [node.attribute("axis", -1)] if node.opset >= 13 else range(x.ndim)[node.attribute("axis", 1) :]
    shifted = x - builder.reduce(x.dtype, "max", x, axes)
    powers = builder.compute(x.dtype, call("exp", shifted))
    total = builder.reduce(x.dtype, "add", powers, axes)
    return builder.compute(x.dtype, shifted - call("log", total) if logarithm else powers / total)


def _layer_norm(builder: Builder, node: Node) -> Sequence[Value]:
    x, bias = builder.tensor(node[0]), node.optional(2)
    axes = range(x.ndim)[node.attribute("axis", -1) :]
    mean = _mean(builder, x, axes)
    centred = builder.compute(x.dtype, x - mean)
    variance = builder.reduce(x.dtype, "add", centred * centred, axes) / math.prod(x.shape[axis] for axis in axes)
    scale = builder.compute(x.dtype, 1 / call("sqrt", variance + node.attribute("epsilon", 1e-5)))
    return builder.compute(x.dtype, centred * scale * node[1] + (0 if bias is None else bias)), mean, scale


def _batch_norm(builder: Builder, node: Node) -> Value:
    node.require_defaults(training_mode=0)
    x = builder.tensor(node[0])
    by_channel = (-1,) + (1,) * (x.ndim - 2)
    gain, bias, mean, variance = (node.constant(position, "statistics").reshape(by_channel) for position in range(1, 5))
    return builder.compute(x.dtype, (x - mean) * (gain / np.sqrt(variance + node.attribute("epsilon", 1e-5))) + bias)


def _ranked(builder: Builder, x: Tensor, axis: int, count: int, *, largest: bool) -> Tensor:
    scores = x.rearranged(np.moveaxis, axis, -1)
    return builder.rank(scores if largest else -scores, count).rearranged(np.moveaxis, -1, axis)


def _arg_extreme(builder: Builder, node: Node, *, largest: bool) -> Value:
    x, axis = builder.tensor(node[0]), node.attribute("axis", 0)
    if node.attribute("select_last_index"):
        from_the_end = _ranked(builder, x.rearranged(np.flip, axis), axis, 1, largest=largest)
        index = builder.compute(INDEX, x.shape[axis] - 1 - from_the_end)
    else:
        index = _ranked(builder, x, axis, 1, largest=largest)
    return index if node.attribute("keepdims", 1) else index.rearranged(np.squeeze, axis)


def _top_k(builder: Builder, node: Node) -> Sequence[Value]:
    x, axis = builder.tensor(node[0]), node.attribute("axis", -1)
    count = node.attribute("k") or node.constant(1, "a k").item()
    indices = _ranked(builder, x, axis, count, largest=node.attribute("largest", 1))
    return _along_axis(builder, x, indices, axis), indices


def _along_axis(builder: Builder, data: Value, indices: Tensor, axis: int) -> Tensor:
    coordinates: list[Value] = list(np.indices(indices.shape, sparse=True))
    coordinates[axis] = indices
    return builder.look_up(data, coordinates)


def _gather(builder: Builder, node: Node) -> Value:
    data, indices = node[0], builder.tensor(node[1])
    axis = node.attribute("axis", 0) % data.ndim
    before, after = data.shape[:axis], data.shape[axis + 1 :]
    coordinates: list[Value] = list(np.indices((*before, 1, *after), sparse=True))
    coordinates[axis] = indices.reshape(-1, *(1,) * len(after))
    return builder.look_up(data, coordinates).reshape(*before, *indices.shape, *after)


def _gather_nd(builder: Builder, node: Node) -> Value:
    data, indices, shared = node[0], builder.tensor(node[1]), node.attribute("batch_dims", 0)
    *outer, depth = indices.shape
    inner = data.shape[shared + depth :]
    grid = np.indices((*outer, *inner), sparse=True)
    chosen = [indices[..., axis].reshape(*outer, *(1,) * len(inner)) for axis in range(depth)]
    return builder.look_up(data, [*grid[:shared], *chosen, *grid[len(outer) :]])


def _one_hot(builder: Builder, node: Node) -> Value:
    indices, depth = builder.tensor(node[0])[..., None], int(node.constant(1, "a depth").item())
    values = builder.tensor(node[2])
    chosen = truncated(indices) + where(less(indices, 0), depth, 0)
    table = builder.compute(values.dtype, where(equal(chosen, np.arange(depth)), values[1], values[0]))
    return table.rearranged(np.moveaxis, -1, node.attribute("axis", -1))


OPERATORS: dict[str, Operator] = {
    "ReduceSum": partial(_reduce, _fold("add")),
    "ReduceProd": partial(_reduce, _fold("multiply")),
    "ReduceMax": partial(_reduce, _fold("max")),
    "ReduceMin": partial(_reduce, _fold("min")),
    "ReduceSumSquare": partial(_reduce, _fold("add", lambda x: x * x)),
    "ReduceL1": partial(_reduce, _fold("add", partial(call, "abs"))),
    "ReduceL2": partial(_reduce, _norm),
    "ReduceMean": partial(_reduce, _mean),
    "ReduceLogSumExp": partial(_reduce, _log_sum_exp),
    "GlobalAveragePool": partial(_global_pool, _mean),
    "GlobalMaxPool": partial(_global_pool, _fold("max")),
    "Softmax": partial(_softmax, logarithm=False),
    "LogSoftmax": partial(_softmax, logarithm=True),
    "LayerNormalization": _layer_norm,
    "BatchNormalization": _batch_norm,
    "ArgMax": partial(_arg_extreme, largest=True),
    "ArgMin": partial(_arg_extreme, largest=False),
    "TopK": _top_k,
    "Gather": _gather,
    "GatherND": _gather_nd,
    "GatherElements": lambda builder, node: _along_axis(
        builder, node[0], builder.tensor(node[1]), node.attribute("axis", 0)
    ),
    "OneHot": _one_hot,
}
