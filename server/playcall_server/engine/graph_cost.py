"""What a graph may cost to load and to run, judged before onnxruntime sees it."""

from dataclasses import dataclass

from playcall.formats.policy_files import GraphOutline, Node, read_outline

# The values of the first input of these operators do not affect their cost, but the other inputs give sizes or axes.
_SIZED_BY_LATER_INPUTS = {
    "Expand", "Pad", "ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMax", "ReduceMean", "ReduceMin",
    "ReduceProd", "ReduceSum", "ReduceSumSquare", "Reshape", "Slice", "Split", "Squeeze", "Tile", "Unsqueeze",
    "OneHot",
}  # fmt: skip
# These take time in proportion to the sizes of their inputs and outputs, whatever the values are.
_LINEAR = {
    "Abs", "Add", "And", "ArgMax", "ArgMin", "Atan", "Atanh", "BatchNormalization", "Cast", "CastLike", "Ceil", "Celu",
    "Clip", "Concat", "Constant", "Cos", "CumSum", "DequantizeLinear", "Div", "Dropout", "Elu", "Equal", "Erf", "Exp",
    "Flatten", "Floor", "Gather", "GatherElements", "GatherND", "Gelu", "GlobalAveragePool", "GlobalMaxPool",
    "Greater", "GreaterOrEqual", "GroupNormalization", "HardSigmoid", "HardSwish", "Hardmax", "Identity",
    "InstanceNormalization", "IsInf", "IsNaN", "LayerNormalization", "LeakyRelu", "Less", "LessOrEqual", "Log",
    "LogSoftmax", "Max", "Mean", "Min", "Mish", "Mod", "Mul", "Neg", "Not", "Or", "Pow", "PRelu", "QuantizeLinear",
    "Reciprocal", "Relu", "Round", "ScatterElements", "ScatterND", "Selu", "Shape", "Sigmoid", "Sign", "Sin", "Size",
    "Softmax", "Softplus", "Softsign", "Sqrt", "Sub", "Sum", "Tan", "Tanh", "Transpose", "Trilu", "Where", "Xor",
}  # fmt: skip
# These may take much longer than that, but the shapes of their inputs still decide how long.
_HEAVY = {
    "AveragePool", "Conv", "ConvTranspose", "Einsum", "Gemm", "GRU", "LSTM", "MatMul", "MaxPool", "QGemm",
    "QLinearConv", "QLinearMatMul", "RNN",
}  # fmt: skip
_CHEAP_TO_FOLD = _LINEAR | _SIZED_BY_LATER_INPUTS | {"ConstantOfShape", "Range"}


@dataclass(frozen=True)
class GraphCost:
    weight_bytes: int
    is_fixed: bool = False
    """The cost of a run depends on the size of its batch alone, and not on the values in it."""
    copied_bytes: int | None = None
    """What onnxruntime may add by giving each node its own rearranged copy of its weights. None if it is unknown."""
    folded_tensors: int | None = None
    """At most this many results are computed at load and kept. None if that might take long."""
    collects: bool = False
    """A run may keep any number of tensors, as a loop's outputs or in a sequence."""


def graph_cost(content: bytes) -> GraphCost:
    if not (outline := read_outline(content)) or not outline.nodes:
        return GraphCost(len(content), collects=True)
    weights = outline.weights
    copied = sum(weights.get(name, 0) for node in outline.nodes for name in node.inputs) - sum(weights.values())
    weight_bytes = max(len(content), sum(weights.values()))
    if not (outline.is_flat and _is_sorted(outline)):
        return GraphCost(weight_bytes, copied_bytes=copied, collects=any(map(_collects, outline.nodes)))
    # The tensors whose values come from the weights and from shapes. An empty name stands for an omitted input.
    known, foldable, is_fixed = {b"", *weights}, [], True
    for node in outline.nodes:
        if node.operator in ("Shape", "Size") or known.issuperset(node.inputs):
            known.update(node.outputs)
            foldable.append(node)
        else:
            is_fixed &= _has_fixed_cost(node, known)
    if any(node.operator not in _CHEAP_TO_FOLD for node in foldable):
        return GraphCost(weight_bytes, is_fixed, copied)
    folded = {name for node in foldable for name in node.outputs if name and name not in weights}
    uses = sum(name in folded for node in outline.nodes for name in node.inputs)
    return GraphCost(weight_bytes, is_fixed, copied, max(len(folded), uses))


def _has_fixed_cost(node: Node, known: set[bytes]) -> bool:
    if node.operator in _SIZED_BY_LATER_INPUTS or node.operator in ("Resize", "TopK"):
        return known.issuperset(node.inputs[1:])
    return node.operator in _LINEAR or node.operator in _HEAVY


def _collects(node: Node) -> bool:
    """After its first two, a Loop has an input for each output that it carries. It collects its other outputs."""
    return "Sequence" in node.operator or (node.operator == "Loop" and len(node.outputs) > len(node.inputs) - 2)


def _is_sorted(outline: GraphOutline) -> bool:
    """ONNX requires each node to follow those that it reads, but onnxruntime takes them in any order."""
    defined = {b"", *outline.inputs, *outline.weights}
    for node in outline.nodes:
        if not defined.issuperset(node.inputs):
            return False
        defined.update(node.outputs)
    return True
