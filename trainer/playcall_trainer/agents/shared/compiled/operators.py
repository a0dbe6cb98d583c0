"""An ONNX graph of fixed shapes, and the translation of torch's common operators into it.

`torch.onnx.export` would take longer over one gradient step than a short run takes to train. These tables need not be
complete, because torch itself runs any operator that they lack.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor
from torch.fx import Node

Operand = Node | float | str
"""A traced value, a number, or the name of a value in the ONNX graph."""
Axes = Sequence[int] | None


def example(node: Node) -> Tensor:
    """A tensor with the shape and the type of a traced value."""
    found: Tensor = node.meta["val"]
    return found


def onnx_type(dtype: torch.dtype) -> int:
    return helper.np_dtype_to_tensor_dtype(torch.empty(0, dtype=dtype).numpy().dtype)


class Graph:
    def __init__(self, name_of: Callable[[Node], str]) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.computed: set[str] = set()
        self._name_of = name_of

    def add(self, kind: str, *inputs: Node | str, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._name_of(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [output := f"value_{len(self.nodes)}"], **attributes))
        self.computed.add(output)
        return output

    def constant(self, value: Any, dtype: torch.dtype | None = torch.int64) -> str:
        array = torch.as_tensor(value, dtype=dtype).numpy()
        self.constants.append(numpy_helper.from_array(array, name := f"constant_{len(self.constants)}"))
        return name

    def cast(self, value: Operand, dtype: torch.dtype) -> str:
        if isinstance(value, Node):
            return (
                self._name_of(value) if example(value).dtype == dtype else self.add("Cast", value, to=onnx_type(dtype))
            )
        return value if isinstance(value, str) else self.constant(value, dtype)

    def reshape(self, value: Node | str, shape: Sequence[int]) -> str:
        return self.add("Reshape", value, self.constant(list(shape)), allowzero=1)


# Each translation takes the graph, an example of the result, and then the operator's own arguments.


def _elementwise(kind: str, graph: Graph, result: Tensor, *operands: Operand) -> str:
    return graph.add(kind, *(graph.cast(each, result.dtype) for each in operands))


def _additive(kind: str, graph: Graph, result: Tensor, left: Operand, right: Operand, alpha: float = 1) -> str:
    scaled = right if alpha == 1 else _elementwise("Mul", graph, result, right, alpha)
    return _elementwise(kind, graph, result, left, scaled)


def _compare(kind: str, graph: Graph, result: Tensor, left: Node, right: Node | float) -> str:
    common = torch.result_type(example(left), example(right) if isinstance(right, Node) else right)
    return graph.add(kind, graph.cast(left, common), graph.cast(right, common))


def _clamp(graph: Graph, result: Tensor, value: Operand, min: Operand | None = None, max: Operand | None = None) -> str:
    raised = value if min is None else _elementwise("Max", graph, result, value, min)
    return graph.cast(raised if max is None else _elementwise("Min", graph, result, raised, max), result.dtype)


def _where(graph: Graph, result: Tensor, condition: Node, chosen: Operand, otherwise: Operand) -> str:
    return graph.add("Where", condition, graph.cast(chosen, result.dtype), graph.cast(otherwise, result.dtype))


def _threshold_backward(graph: Graph, result: Tensor, gradient: Node, value: Node, threshold: float) -> str:
    # onnxruntime's Where is several times slower than this product.
    passes = graph.add("Cast", _compare("Greater", graph, result, value, threshold), to=onnx_type(result.dtype))
    return graph.add("Mul", gradient, passes)


def _reduce(
    kind: str, graph: Graph, result: Tensor, value: Node, dim: Axes = None, keepdim: bool = False, **_: Any
) -> str:
    axes = [graph.constant(list(dim))] if dim and example(value).ndim else []
    return graph.add(kind, graph.cast(value, result.dtype), *axes, keepdims=keepdim)


def _sum(graph: Graph, result: Tensor, value: Node, dim: Axes = None, keepdim: bool = False, **_: Any) -> str:
    like = example(value)
    if not (like.ndim == 2 and like.dtype == result.dtype == torch.float32 and list(dim or ()) == [0]):
        return _reduce("ReduceSum", graph, result, value, dim, keepdim)
    # This is the gradient of a bias. onnxruntime multiplies by ones several times faster than it sums down columns.
    return graph.add("MatMul", graph.constant(torch.ones(*result.shape[:-1], len(like)), None), value)


def _variance_and_mean(graph: Graph, _: Any, value: Node, dim: Sequence[int], *, correction: float) -> list[str]:
    like, axes = example(value), graph.constant(list(dim))
    offsets = graph.add("Sub", value, graph.add("ReduceMean", value, axes))
    squares = graph.add("ReduceSumSquare", offsets, axes, keepdims=0)
    count = math.prod(like.shape[axis] for axis in dim) - correction
    return [_elementwise("Div", graph, like, squares, count), graph.add("ReduceMean", value, axes, keepdims=0)]


def _argmax(graph: Graph, result: Tensor, value: Node, dim: int, keepdim: bool = False) -> str:
    return graph.add("ArgMax", value, axis=dim, keepdims=keepdim)


def _norm(graph: Graph, result: Tensor, value: Node) -> str:
    return graph.add("Sqrt", graph.add("ReduceSumSquare", value, keepdims=0))


def _permute(graph: Graph, result: Tensor, value: Node, dims: Sequence[int]) -> str:
    return graph.add("Transpose", value, perm=[dim % len(dims) for dim in dims])


def _reshape(graph: Graph, result: Tensor, value: Node, *_: Any) -> str:
    return (
        graph.cast(value, result.dtype) if example(value).shape == result.shape else graph.reshape(value, result.shape)
    )


def _expand(graph: Graph, result: Tensor, value: Node, *_: Any, **__: Any) -> str:
    return graph.add("Expand", graph.cast(value, result.dtype), graph.constant(list(result.shape)))


def _slice(
    graph: Graph,
    result: Tensor,
    value: Node,
    dim: int = 0,
    start: int | None = 0,
    end: int | None = None,
    step: int = 1,
) -> str:
    bounds = start or 0, example(value).shape[dim] if end is None else end, dim, step
    return graph.add("Slice", value, *(graph.constant([each]) for each in bounds))


def _split(graph: Graph, result: Sequence[Tensor], value: Node, sizes: Any, dim: int = 0) -> list[str]:
    ends = [0, *accumulate(part.shape[dim] for part in result)]
    return [_slice(graph, part, value, dim, *bounds) for part, bounds in zip(result, pairwise(ends), strict=True)]


def _cat(graph: Graph, result: Tensor, parts: Sequence[Node], dim: int = 0) -> str:
    return graph.add("Concat", *(graph.cast(part, result.dtype) for part in parts), axis=dim)


def _scatter_add(graph: Graph, result: Tensor, into: Node, dim: int, index: Node, values: Node) -> str:
    return graph.add("ScatterElements", into, index, values, axis=dim, reduction="add")


def _each(translate: Callable[..., str], **kinds: str) -> dict[str, Callable[..., str]]:
    return {name: partial(translate, kind) for name, kind in kinds.items()}


VIEWS: dict[str, Callable[..., str]] = {
    **dict.fromkeys(("alias", "detach", "view", "_unsafe_view", "squeeze", "unsqueeze"), _reshape),
    "expand": _expand,
    "permute": _permute,
    "slice": _slice,
    "select": lambda graph, _, value, dim, index: graph.add("Gather", value, graph.constant(index), axis=dim),
}
"""The operators whose result shares the memory of their first argument."""

TRANSLATIONS: dict[str, Callable[..., Any]] = {
    **_each(_elementwise, abs="Abs", cos="Cos", exp="Exp", log="Log", neg="Neg", sign="Sign", sqrt="Sqrt"),
    **_each(_elementwise, relu="Relu", sigmoid="Sigmoid", tanh="Tanh", logical_and="And", logical_not="Not"),
    **_each(_elementwise, mul="Mul", div="Div", pow="Pow", maximum="Max", minimum="Min", mm="MatMul"),
    **_each(_additive, add="Add", sub="Sub"),
    **_each(_compare, eq="Equal", gt="Greater", ge="GreaterOrEqual", lt="Less", le="LessOrEqual"),
    **_each(_reduce, mean="ReduceMean", amax="ReduceMax", amin="ReduceMin"),
    "_log_softmax": lambda graph, _, value, dim, __: graph.add("LogSoftmax", value, axis=dim),
    "_softmax": lambda graph, _, value, dim, __: graph.add("Softmax", value, axis=dim),
    "_to_copy": lambda graph, result, value, **_: graph.add("Cast", value, to=onnx_type(result.dtype)),
    "addmm": lambda graph, _, bias, left, right: graph.add("Gemm", left, right, bias),
    "argmax": _argmax,
    "cat": _cat,
    "clamp": _clamp,
    "clone": lambda graph, _, value, **__: graph.add("Identity", value),
    "copy": lambda graph, result, _, value: _expand(graph, result, value),
    "gather": lambda graph, _, value, dim, index: graph.add("GatherElements", value, index, axis=dim),
    "linalg_vector_norm": _norm,
    "ne": lambda graph, *operands: graph.add("Not", _compare("Equal", graph, *operands)),
    "scatter_add": _scatter_add,
    "softplus": lambda graph, _, value: graph.add("Softplus", value),
    "split_with_sizes": _split,
    "sum": _sum,
    "threshold_backward": _threshold_backward,
    "var_mean": _variance_and_mean,
    "where": _where,
}

DECOMPOSED = {
    *("t", "transpose", "split", "unsafe_split", "unbind", "stack"),
    *("rsub", "clamp_min", "masked_fill", "count_nonzero", "sgn", "huber_loss", "silu"),
    *("_log_softmax_backward_data", "_softmax_backward_data", "huber_loss_backward", "softplus_backward"),
    *("tanh_backward", "sigmoid_backward", "silu_backward", "elu_backward", "leaky_relu_backward"),
}
"""Torch rewrites these in terms of its commoner operators."""
