"""Random policy files, each of which takes rearranged inputs through one operator.

Inputs are multiples of a quarter, so ties and halves are common and exact, and a comparison has only one right answer.
"""

import math

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.spec import METADATA_KEY, PolicySpec, Space
from playcall_trainer.compiler.lowering import open_model
from tests.compiler.agreement import play

WIDTH = 12
OBSERVATION = Space("", np.dtype(np.float32), (WIDTH,))
WHOLE = TensorProto.INT64, TensorProto.INT32, TensorProto.UINT8


def policy_file(nodes, constants, spec, opset=20):
    inputs = [
        helper.make_tensor_value_info(each.name, helper.np_dtype_to_tensor_dtype(each.dtype), ["batch", *each.shape])
        for each in graph_inputs(spec)
    ]
    outputs = [helper.make_empty_tensor_value_info(each.name) for each in graph_outputs(spec)]
    weights = [numpy_helper.from_array(np.asarray(array), name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, "test", inputs, outputs, weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)
    helper.set_model_props(model, {METADATA_KEY: spec.to_json()})
    return model.SerializeToString()


class Graph:
    """Calling it appends a node. An input is a tensor's name, an array, or a list that stands for int64s."""

    def __init__(self, random, opset=20):
        self.random, self.opset = random, opset
        self.nodes, self.constants = [], {}

    def __call__(self, operator, *inputs, outputs=1, **attributes):
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        results = [f"t{len(self.nodes)}.{number}" for number in range(outputs)]
        self.nodes.append(helper.make_node(operator, names, results, **attributes))
        return results if outputs > 1 else results[0]

    def _constant(self, values):
        self.constants[name := f"c{len(self.constants)}"] = (
            np.array(values, np.int64) if isinstance(values, list) else values
        )
        return name

    def between(self, low, high):
        return int(self.random.integers(low, high, endpoint=True))

    def pick(self, *options):
        return options[self.between(0, len(options) - 1)]

    def shape(self, fewest=1, most=4):
        return [self.between(1, 4) for _ in range(self.between(fewest, most))]

    def axis(self, shape):
        return self.between(-len(shape), len(shape) - 1)

    def narrowed(self, shape):
        """A shape that broadcasts to this one."""
        return [self.pick(length, length, 1) for length in shape[self.between(0, len(shape)) :]]

    def weights(self, *shape):
        return self.random.normal(0, 0.5, shape).astype(np.float32)

    def variable(self, shape):
        """Elements of the observation, in order, in reverse, transposed, joined to a constant, or at random."""
        size = math.prod(shape)
        plenty = self("Tile", "observation", [1, 2 * size // WIDTH + 2])
        match self.between(0, 4):
            case 0:
                flat = self("Gather", plenty, self.random.integers(WIDTH, size=size), axis=1)
            case 1:
                flat = self("Gather", self("Neg", plenty), np.arange(size)[::-1] * 2, axis=1)
            case 2:
                pieces = self("Gather", plenty, np.arange(1, size), axis=1), np.full((1, 1), 0.5, np.float32)
                flat = self("Concat", *pieces, axis=1) if size > 1 else self("Gather", plenty, [3], axis=1)
            case 3 if shape:
                backwards = self(
                    "Reshape", self("Gather", self("Neg", plenty), np.arange(size), axis=1), list(shape[::-1])
                )
                return self("Transpose", backwards)
            case _:
                flat = self("Gather", self("Neg", plenty), np.arange(size), axis=1)
        return self("Reshape", flat, list(shape))

    def operand(self, shape):
        constant = (self.random.integers(-4, 5, shape) / 2).astype(np.float32)
        return self.pick(
            constant, np.full(shape, self.pick(2, 0.1, -1), np.float32), self.variable(shape), self.variable(shape)
        )

    def positive(self, shape):
        return self("Add", self("Abs", self.variable(shape)), np.float32(1))

    def condition(self, shape):
        return self("Less", self.variable(shape), np.float32(0.25))

    def indices(self, shape, length):
        """From -length to length - 1."""
        whole = self("Cast", self("Mul", self.variable(shape), np.float32(4)), to=TensorProto.INT64)
        return self("Sub", self("Mod", whole, np.int64(2 * length)), np.int64(length))

    def policy(self, *results):
        """A policy file that gives these tensors as its actions. A trial run finds their types and sizes."""
        names = [f"result{number}" for number in range(len(results))]
        for name, result in zip(names, results, strict=True):
            self.nodes.append(helper.make_node("Reshape", [result, self._constant([1, -1])], [f"action.{name}"]))

        def giving(actions):
            return policy_file(self.nodes, self.constants, PolicySpec((OBSERVATION,), tuple(actions)), self.opset)

        trial = open_model(giving(Space(name, OBSERVATION.dtype) for name in names))
        arrays = trial.run(None, {"observation": OBSERVATION.zeros(1)})
        return giving(Space(name, each.dtype, each.shape[1:]) for name, each in zip(names, arrays, strict=True))


def unary(g, operator):
    options = {
        "LeakyRelu": {"alpha": 0.3},
        "Elu": {"alpha": 1.5},
        "Celu": {"alpha": 1.5},
        "Selu": {"alpha": 2.0, "gamma": 0.5},
        "HardSigmoid": {"alpha": 0.4, "beta": 0.3},
        "Gelu": {"approximate": "tanh"},
    }
    return g(operator, g.variable(g.shape()), **g.pick({}, options.get(operator, {})))


def not_finite(g, operator):
    shape = g.shape()
    ratio = g("Div", g("Round", g.variable(shape)), g("Floor", g("Abs", g.variable(shape))))
    ratio = g("Add", ratio, g("Sqrt", g("Add", g.variable(shape), np.float32(2))))
    options = g.pick({}, {"detect_negative": 0}, {"detect_positive": 0}) if operator == "IsInf" else {}
    return [
        g(operator, ratio, **options),
        g("Relu", ratio),
        g("Max", ratio, g.variable(shape)),
        g("Min", g.variable(shape), ratio),
    ]


def binary(g, operator):
    shape = g.shape()
    operands = [g.variable(shape), g.operand(g.narrowed(shape))]
    if operator in ("Sum", "Max", "Min"):
        operands += [g.operand(shape) for _ in range(g.between(0, 1))]
    if operator != "PRelu" and g.between(0, 1):
        operands.reverse()
    if operator in ("Add", "Sub", "Mul", "Equal", "Less") and g.between(0, 1):
        to = g.pick(*WHOLE, TensorProto.DOUBLE) if operator in ("Add", "Sub", "Mul") else TensorProto.INT64
        whole = [g("Cast", g("Mul", each, np.float32(80)), to=TensorProto.INT32) for each in operands]
        operands = [g("Cast", each, to=to) for each in whole]
    return g(operator, *operands)


def quotient(g, operator):
    shape = g.shape()
    if operator == "Pow":
        return g("Pow", g.positive(shape), g.operand(g.narrowed(shape)))
    operands = (
        g("Mul", g.variable(shape), np.float32(5)),
        g("Mul", g.positive(g.narrowed(shape)), np.float32(g.pick(1, -1))),
    )
    if whole := g.between(0, 1):
        operands = [g("Cast", each, to=TensorProto.INT64) for each in operands]
    return g(operator, *operands, **({"fmod": g.between(1 - whole, 1)} if operator == "Mod" else {}))


def cast(g, operator):
    x = g("Mul", g.variable(g.shape()), np.float32(g.pick(1, 300)))
    if operator == "CastLike":
        return g(operator, x, np.int32(0))
    first = g(operator, x, to=g.pick(TensorProto.INT64, TensorProto.INT32, TensorProto.BOOL))
    return g(operator, first, to=g.pick(*WHOLE, TensorProto.BOOL, TensorProto.FLOAT, TensorProto.DOUBLE))


def logic(g, operator):
    shape = g.shape()
    if operator == "Where":
        return g(operator, g.condition(g.narrowed(shape)), g.operand(shape), g.operand(g.narrowed(shape)))
    return g(operator, *(g.condition(each) for each in [shape, g.narrowed(shape)][: 1 if operator == "Not" else 2]))


def clip(g, operator):
    g.opset, x = g.pick(9, 20), g.variable(g.shape())
    if g.opset == 9:
        return g(operator, x, **g.pick({"min": -0.3}, {"max": 1.0}, {"min": -1.0, "max": 0.3}))
    return g(operator, x, g.pick("", np.float32(-0.3), g.variable([])), g.pick("", np.float32(1)))


def reduction(g, operator):
    g.opset, shape = g.pick(11, 20), g.shape()
    axes = [axis - g.pick(0, len(shape)) for axis in range(len(shape)) if g.between(0, 1)]
    x, options = g.variable(shape), {"keepdims": g.between(0, 1)}
    if g.opset == 11:
        return g(operator, x, **options, **({"axes": axes} if axes else {}))
    return g(operator, x, axes or "", **options)


def softmax(g, operator):
    g.opset, shape = g.pick(11, 20), g.shape(2)
    return g(operator, g("Mul", g.variable(shape), np.float32(g.pick(1, 100))), **g.pick({}, {"axis": g.axis(shape)}))


def layer_norm(g, operator):
    shape = g.shape()
    own = shape[(axis := g.axis(shape)) :]
    return g(operator, g.variable(shape), g.weights(*own), g.pick("", g.weights(*own)), axis=axis, epsilon=0.01)


def batch_norm(g, operator):
    shape = g.shape(2)
    gain, bias, mean, deviation = g.weights(4, shape[1])
    return g(operator, g.variable(shape), gain, bias, mean, deviation**2, epsilon=0.01)


def ranking(g, operator):
    shape = g.shape()
    x, axis = g("Round", g.variable(shape)), g.axis(shape)
    if operator == "TopK":
        return g(operator, x, [g.between(1, shape[axis])], outputs=2, axis=axis, largest=g.between(0, 1))
    return g(operator, x, axis=axis, keepdims=g.between(0, 1), select_last_index=g.between(0, 1))


def gathering(g, operator):
    shape = g.shape(2)
    data, axis = g.operand(shape), g.axis(shape)

    def indices(own, length):
        return g.pick(g.indices(own, length), g.indices(own, length), g.random.integers(-length, length, own))

    if operator == "Gather":
        return g(operator, data, indices(g.shape(0, 2), shape[axis]), axis=axis)
    if operator == "GatherElements":
        return g(operator, data, indices([g.between(1, length) for length in shape], shape[axis]), axis=axis)
    shared = g.between(0, 1)
    depth = g.between(1, len(shape) - shared)
    own = [*shape[:shared], *g.shape(0, 2), depth]
    return g(operator, data, indices(own, min(shape[shared : shared + depth])), batch_dims=shared)


def one_hot(g, operator):
    shape, depth = g.shape(1, 3), g.between(1, 4)
    return g(operator, g.indices(shape, depth), np.int64(depth), g.weights(2), axis=g.axis([*shape, depth]))


def product(g, operator):
    rows, inner, columns = g.between(1, 3), g.pick(1, 3, 4, 7, 8, 19), g.between(1, 9)
    if operator == "MatMul":
        batch = g.shape(0, 2)
        left = g.pick([inner], [*batch, rows, inner])
        right = g.pick([inner], [inner, columns], [inner, columns], [*g.narrowed(batch), inner, columns])
        result = g(operator, g.operand(left), g.pick(g.weights(*right), g.variable(right)))
    else:
        first, second = g.between(0, 1), g.between(0, 1)
        left, right = [rows, inner][:: 1 - 2 * first], [inner, columns][:: 1 - 2 * second]
        bias = g.pick("", g.weights(columns), g.operand(g.narrowed([rows, columns])))
        weights = g.pick(g.weights(*right), g.weights(*right), g.variable(right))
        options = {"transA": first, "transB": second} | g.pick({}, {"alpha": 0.5, "beta": -2.0})
        result = g(operator, g.variable(left), weights, bias, **options)
    # An activation is folded into its layer, unless something else reads the layer's result.
    activated = g(g.pick("Relu", "Tanh", "Sigmoid"), g.pick(result, result, g("Transpose", result)))
    return g.pick([activated], [activated, result])


def windows(g, operator):
    axes, groups = g.between(1, 2), g.between(1, 2)
    kernel, strides = ([g.between(1, 3) for _ in range(axes)] for _ in range(2))
    x = g.variable([g.between(1, 2), groups * (channels := g.between(1, 2)), *(g.between(5, 6) for _ in range(axes))])
    pads = [g.between(0, size - 1) for size in kernel * 2]
    spacing = {"strides": strides, "dilations": [g.between(1, 2) for _ in range(axes)]}
    if operator.startswith("Global"):
        return g(operator, x)
    if operator == "Conv":
        options = g.pick(
            {}, spacing | {"pads": pads}, {"strides": strides, "auto_pad": g.pick("SAME_UPPER", "SAME_LOWER", "VALID")}
        )
        filters = groups * g.between(1, 3)
        return g(
            operator, x, g.weights(filters, channels, *kernel), g.pick("", g.weights(filters)), group=groups, **options
        )
    options = g.pick({}, spacing, {"strides": strides, "pads": pads})
    counting = {"count_include_pad": g.between(0, 1)} if operator == "AveragePool" else {}
    return g(operator, x, kernel_shape=kernel, **options, **counting)


def recurrence(g, operator):
    gates, states = {"LSTM": (4, 2), "GRU": (3, 1), "RNN": (1, 1)}[operator]
    (steps, batch, width, size), direction = g.shape(4), g.pick("forward", "forward", "reverse", "bidirectional")
    ways = 2 if direction == "bidirectional" else 1
    inputs = [
        g.variable([steps, batch, width]),
        g.weights(ways, gates * size, width),
        g.weights(ways, gates * size, size),
    ]
    inputs += [g.pick("", g.weights(ways, 2 * gates * size)), g.pick("", np.full(batch, steps, np.int32))]
    inputs += [g.pick("", g.variable([ways, batch, size])) for _ in range(states)]
    inputs += [g.pick("", g.weights(ways, 3 * size))] * (operator == "LSTM")
    options = {"GRU": {"linear_before_reset": 1}, "RNN": {"activations": ["Relu", "Tanh"][:ways]}}.get(operator, {})
    return g(operator, *inputs, outputs=1 + states, hidden_size=size, direction=direction, **g.pick({}, options))


def rearrangement(g, operator):
    shape = g.shape(2)
    x, axis = g.variable(shape), g.axis(shape)
    match operator:
        case "Slice":
            ends = g.pick(
                ([g.between(0, shape[axis] - 1)], [2**62], [axis], [g.between(1, 2)]), ([-1], [-(2**62)], [axis], [-2])
            )
            x = g(operator, x, *ends)
        case "Split":
            x = g(
                operator, g("Concat", x, g.operand(shape), axis=axis), [1, 2 * shape[axis] - 1], outputs=2, axis=axis
            )[1]
        case "Pad":
            pads = [g.between(0, length - 1) for length in shape * 2]
            x = g(
                operator,
                x,
                pads,
                g.pick("", np.float32(0.3), g.variable([])),
                mode=g.pick("constant", "edge", "reflect"),
            )
        case "Expand":
            x = g(operator, g.variable(g.narrowed(shape)), g("Shape", x))
        case "Squeeze" | "Unsqueeze":
            x = g("Squeeze", g("Unsqueeze", x, [axis]), [axis])
        case "ScatterND":
            x = g(operator, g.operand(shape), [[shape[0] - 1]], g.variable([1, *shape[1:]]))
        case "ScatterElements":
            x = g(operator, x, np.zeros([1, *shape[1:]], np.int64), g.operand([1, *shape[1:]]))
        case "Shape" | "Size":
            x = g(
                "Add",
                g.variable([1]),
                g("Cast", g(operator, x, **({"start": axis} if operator == "Shape" else {})), to=1),
            )
        case "If":
            branches = {}
            for name, function in ("then_branch", "Abs"), ("else_branch", "Neg"):
                result = helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
                branches[name] = helper.make_graph([helper.make_node(function, [x], [name])], name, [], [result])
            x = g(operator, g("Less", g("Size", x), np.int64(10)), **branches)
        case "Flatten":
            x = g(operator, x, axis=axis)
        case "Identity" | "Trilu":
            x = g(operator, x)
    return [x, g("Softsign", x)]


_FAMILIES = {
    unary: "Neg Abs Floor Ceil Round Sign Exp Sin Cos Erf Relu Tanh Sigmoid LeakyRelu Elu Celu Selu HardSigmoid "
    "HardSwish Softplus Softsign Mish Gelu",
    lambda g, operator: g(operator, g.positive(g.shape())): "Sqrt Log Reciprocal",
    not_finite: "IsNaN IsInf",
    binary: "Add Sum Sub Mul Max Min PRelu Less Greater LessOrEqual GreaterOrEqual Equal",
    quotient: "Div Pow Mod",
    cast: "Cast CastLike",
    logic: "Where Not And Or Xor",
    clip: "Clip",
    reduction: "ReduceSum ReduceProd ReduceMax ReduceMin ReduceSumSquare ReduceL1 ReduceL2 ReduceMean ReduceLogSumExp",
    softmax: "Softmax LogSoftmax",
    layer_norm: "LayerNormalization",
    batch_norm: "BatchNormalization",
    ranking: "ArgMax ArgMin TopK",
    gathering: "Gather GatherElements GatherND",
    one_hot: "OneHot",
    product: "MatMul Gemm",
    windows: "Conv MaxPool AveragePool GlobalAveragePool GlobalMaxPool",
    recurrence: "LSTM GRU RNN",
    # `Graph.variable` itself uses the last four.
    rearrangement: "Slice Split Pad Expand Squeeze Unsqueeze ScatterND ScatterElements Shape Size If Flatten Identity "
    "Trilu Concat Reshape Tile Transpose",
}
OPERATORS = {operator: family for family, operators in _FAMILIES.items() for operator in operators.split()}


def random_episode(operator, seed):
    graph = Graph(np.random.default_rng([seed, *operator.encode()]))
    results = OPERATORS[operator](graph, operator)
    content = graph.policy(*([results] if isinstance(results, str) else results))
    return play(content, 3, lambda *_: graph.random.integers(-10, 11, WIDTH) / 4)
