"""ONNX's matrix products, convolutions and pooling."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from playcall_trainer.compiler.builder import Builder, Value
from playcall_trainer.compiler.expressions import FLOAT, Operand, Tensor, joined
from playcall_trainer.compiler.nodes import Node, Operator


def _product(builder: Builder, left: Value, right: Value) -> Tensor:
    """As `left @ right` in numpy."""
    rows = builder.tensor(left)
    if isinstance(right, np.ndarray) and right.ndim == 2 and right.dtype == FLOAT:
        return builder.dense(rows, right.T)
    columns = builder.tensor(right)
    if columns.ndim == 1:
        return builder.reduce(rows.dtype, "add", rows * columns, [-1])[..., 0]
    terms = rows[..., None] * (columns if rows.ndim == 1 else columns[..., None, :, :])
    return builder.reduce(rows.dtype, "add", terms, [-2])[..., 0, :]


def _gemm(builder: Builder, node: Node) -> Value:
    left, right = (
        value if not node.attribute(flag) else value.rearranged(np.transpose) if isinstance(value, Tensor) else value.T
        for value, flag in ((node[0], "transA"), (node[1], "transB"))
    )
    alpha, beta, bias = node.attribute("alpha", 1.0), node.attribute("beta", 1.0), node.optional(2)
    bias = np.zeros((), node.dtype) if bias is None else bias
    is_layer = isinstance(right, np.ndarray) and isinstance(bias, np.ndarray) and bias.shape[:-1] in ((), (1,))
    if is_layer and node.dtype == FLOAT:
        return builder.dense(builder.tensor(left), alpha * np.asarray(right).T, beta * np.asarray(bias).ravel())
    return builder.compute(node.dtype, alpha * _product(builder, left, right) + beta * builder.tensor(bias))


def _windows(builder: Builder, node: Node, x: Tensor, kernel: Sequence[int], fill: float) -> Tensor:
    """From [batch, channels, *sides] to [batch, channels, *positions, *kernel]."""
    node.require_defaults(ceil_mode=0)
    axes = len(kernel)
    strides, dilations = (node.attribute(name, [1] * axes) for name in ("strides", "dilations"))
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(kernel, dilations, strict=True)]
    pads = node.attribute("pads", [0] * 2 * axes)
    if (mode := node.attribute("auto_pad", "")).startswith("SAME"):
        sides = zip(x.shape[2:], strides, spans, strict=True)
        totals = [max(0, span - 1 - (side - 1) % stride) for side, stride, span in sides]
        smaller, larger = [total // 2 for total in totals], [total - total // 2 for total in totals]
        pads = smaller + larger if mode == "SAME_UPPER" else larger + smaller
    if any(pads):
        widths = [(0, 0), (0, 0), *zip(pads[:axes], pads[axes:], strict=True)]
        x = Tensor(x.dtype, np.pad(x.addresses, widths, constant_values=builder.tensor(np.array(fill, x.dtype)).start))
    # The windows of a contiguous tensor are evenly spaced, so their loops need no table of addresses.
    windows = builder.contiguous(x).rearranged(sliding_window_view, spans, tuple(range(2, 2 + axes)))
    return windows[(..., *(slice(None, None, step) for step in (*strides, *dilations)))]


def _conv(builder: Builder, node: Node) -> Value:
    weights = node.constant(1, "weights")
    if weights.dtype != FLOAT:
        raise node.unsupported(f"weights of {weights.dtype}")
    bias, groups = node.constant(2, "a bias", np.zeros(len(weights))), node.attribute("group", 1)
    (_, channels, *kernel), axes = weights.shape, weights.ndim - 2
    windows = _windows(builder, node, builder.tensor(node[0]), kernel, 0)
    results = []
    for group, (filters, offsets) in enumerate(zip(np.split(weights, groups), np.split(bias, groups), strict=True)):
        own = windows[:, group * channels : (group + 1) * channels].rearranged(np.moveaxis, 1, 1 + axes)
        patches = builder.contiguous(own).reshape(*own.shape[: 1 + axes], -1)
        results.append(builder.dense(patches, filters.reshape(len(filters), -1), offsets))
    return joined(results, -1).rearranged(np.moveaxis, -1, 1)


def _pooled(builder: Builder, node: Node, x: Tensor, function: str, fill: float) -> Tensor:
    kernel = node.attribute("kernel_shape")
    axes = tuple(range(-len(kernel), 0))
    return builder.reduce(x.dtype, function, _windows(builder, node, x, kernel, fill), axes).rearranged(
        np.squeeze, axes
    )


def _max_pool(builder: Builder, node: Node) -> Value:
    return _pooled(
        builder, node, builder.tensor(node[0]), "max", -math.inf if node.dtype.kind == "f" else np.iinfo(node.dtype).min
    )


def _average_pool(builder: Builder, node: Node) -> Value:
    x = builder.tensor(node[0])
    count: Operand = math.prod(node.attribute("kernel_shape"))
    if not node.attribute("count_include_pad"):
        count = _pooled(builder, node, builder.tensor(np.ones((1, 1, *x.shape[2:]), x.dtype)), "add", 0)
    return builder.compute(x.dtype, _pooled(builder, node, x, "add", 0) / count)


OPERATORS: dict[str, Operator] = {
    "MatMul": lambda builder, node: _product(builder, node[0], node[1]),
    "Gemm": _gemm,
    "Conv": _conv,
    "MaxPool": _max_pool,
    "AveragePool": _average_pool,
}
