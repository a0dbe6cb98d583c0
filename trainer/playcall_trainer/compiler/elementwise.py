"""ONNX's elementwise operators, in terms of the few functions that every language has."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from onnx import helper

from playcall_trainer.compiler.builder import Builder, Value
from playcall_trainer.compiler.expressions import (
    BOOL,
    DOUBLE,
    Expression,
    Operand,
    Tensor,
    call,
    equal,
    less,
    where,
)
from playcall_trainer.compiler.nodes import Node, Operator

# Abramowitz and Stegun's formula 7.1.26, which is within 1.5e-7 of the error function.
_ERF_SCALE, _ERF_COEFFICIENTS = 0.3275911, (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)


def truncated(x: Operand) -> Expression:
    return where(less(x, 0), -call("floor", call("negate", x)), call("floor", x))


def _remainder(x: Operand, divisor: Operand, whole: Callable[[Operand], Expression]) -> Expression:
    return call("subtract", x, whole(call("divide", x, divisor)) * divisor)


def _wrapped(builder: Builder, dtype: np.dtype[Any], value: Operand) -> Tensor:
    """Stores a result. An integer of fewer than 64 bits wraps around when it overflows."""
    if dtype.kind not in "iu" or dtype.itemsize == 8:
        return builder.compute(dtype, value)
    lowest = np.iinfo(dtype).min
    above_lowest = builder.compute(DOUBLE, call("subtract", value, lowest))
    return builder.compute(dtype, _remainder(above_lowest, 256**dtype.itemsize, partial(call, "floor")) + lowest)


def _rounded(x: Tensor) -> Expression:
    """A half goes to the even number."""
    up = call("floor", x + 0.5)
    return where(equal(up - x, 0.5), 2 * call("floor", up / 2), up)


def _softplus(x: Tensor) -> Expression:
    return call("relu", x) + call("log", 1 + call("exp", -call("abs", x)))


def _elu(x: Tensor, alpha: float, width: float = 1) -> Expression:
    return where(less(x, 0), alpha * (call("exp", x / width) - 1), x)


def _erf(builder: Builder, x: Operand) -> Expression:
    t = builder.compute(DOUBLE, 1 / (1 + _ERF_SCALE * call("abs", x)))
    polynomial = reduce(lambda total, term: (total + term) * t, _ERF_COEFFICIENTS[1:], _ERF_COEFFICIENTS[0] * t)
    return where(less(x, 0), -1, 1) * (1 - polynomial * call("exp", -call("multiply", x, x)))


def _gelu(builder: Builder, node: Node) -> Value:
    x = builder.tensor(node[0])
    if node.attribute("approximate") == "tanh":
        gate: Expression = call("tanh", math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x))
    else:
        gate = _erf(builder, x / math.sqrt(2))
    return builder.compute(x.dtype, x * (1 + gate) / 2)


def _cast(builder: Builder, node: Node) -> Value:
    x = builder.tensor(node[0])
    to = node.attribute("to")
    dtype = node[1].dtype if to is None else helper.tensor_dtype_to_np_dtype(to)
    if dtype == x.dtype:
        return x
    if dtype == BOOL:
        return builder.compute(dtype, where(x, 1, 0))
    if x.dtype.kind == "f":
        return builder.compute(dtype, x if dtype.kind == "f" else truncated(x))
    return builder.compute(dtype, x) if np.can_cast(x.dtype, dtype) else _wrapped(builder, dtype, x)


def _clip(builder: Builder, node: Node) -> Value:
    # The bounds were attributes until opset 11.
    low, high = node.attribute("min", node.optional(1)), node.attribute("max", node.optional(2))
    bounds = (-math.inf if low is None else low), (math.inf if high is None else high)
    return builder.compute(node.dtype, call("clip", node[0], *bounds))


def _quotient(function: str, builder: Builder, node: Node) -> Value:
    result = call(function, node[0], node[1])
    return builder.compute(node.dtype, result if node.dtype.kind == "f" else truncated(result))


def _mod(builder: Builder, node: Node) -> Value:
    whole = truncated if node.attribute("fmod") else partial(call, "floor")
    # In single precision, the quotient could round up to the next whole number.
    return builder.compute(node.dtype, _remainder(builder.compute(DOUBLE, node[0]), node[1], whole))


def _combined(function: str, builder: Builder, node: Node) -> Value:
    store = builder.compute if function in ("max", "min") else partial(_wrapped, builder)
    return reduce(lambda total, value: store(node.dtype, call(function, total, value)), node.values)


def _unary(formula: Callable[[Tensor, Callable[[str, float], float]], Operand]) -> Operator:
    """`formula` takes the input, and a function that reads an attribute."""
    return lambda builder, node: builder.compute(node.dtype, formula(builder.tensor(node[0]), node.attribute))


def _function(name: str) -> Operator:
    return lambda builder, node: builder.compute(node.dtype, call(name, node[0]))


def _predicate(formula: Callable[..., Operand]) -> Operator:
    return lambda builder, node: builder.compute(BOOL, formula(*node.values))


def _is_infinite(builder: Builder, node: Node) -> Value:
    positive = equal(node[0], math.inf) * node.attribute("detect_positive", 1)
    return builder.compute(BOOL, positive + equal(node[0], -math.inf) * node.attribute("detect_negative", 1))


OPERATORS: dict[str, Operator] = {
    "Add": partial(_combined, "add"),
    "Sum": partial(_combined, "add"),
    "Sub": partial(_combined, "subtract"),
    "Mul": partial(_combined, "multiply"),
    "Max": partial(_combined, "max"),
    "Min": partial(_combined, "min"),
    "Div": partial(_quotient, "divide"),
    "Pow": partial(_quotient, "power"),
    "Mod": _mod,
    "Clip": _clip,
    "Cast": _cast,
    "CastLike": _cast,
    "Where": lambda builder, node: builder.compute(node[1].dtype, where(*node.values)),
    "Neg": _function("negate"),
    **{name.title(): _function(name) for name in ("abs", "floor", "sqrt", "exp", "log", "sin", "cos")},
    "Ceil": _unary(lambda x, _: -call("floor", -x)),
    "Round": _unary(lambda x, _: _rounded(x)),
    "Sign": _unary(lambda x, _: where(less(0, x), 1, where(less(x, 0), -1, x))),
    "Reciprocal": _unary(lambda x, _: 1 / x),
    "Erf": lambda builder, node: builder.compute(node.dtype, _erf(builder, node[0])),
    "Less": _predicate(less),
    "Greater": _predicate(lambda a, b: less(b, a)),
    "LessOrEqual": _predicate(lambda a, b: less(a, b) + equal(a, b)),
    "GreaterOrEqual": _predicate(lambda a, b: less(b, a) + equal(a, b)),
    "Equal": _predicate(equal),
    "Not": _predicate(lambda a: equal(a, 0)),
    "And": _predicate(lambda a, b: where(a, b, 0)),
    "Or": _predicate(lambda a, b: where(a, 1, b)),
    "Xor": _predicate(lambda a, b: 1 - equal(a, b)),
    "IsNaN": _predicate(lambda a: 1 - equal(a, a)),
    "IsInf": _is_infinite,
    **{name.title(): _function(name) for name in ("relu", "tanh", "sigmoid")},
    "LeakyRelu": _unary(lambda x, given: where(less(x, 0), given("alpha", 0.01) * x, x)),
    "PRelu": lambda builder, node: builder.compute(
        node.dtype, where(less(node[0], 0), call("multiply", *node.values), node[0])
    ),
    "Elu": _unary(lambda x, given: _elu(x, given("alpha", 1))),
    "Celu": _unary(lambda x, given: _elu(x, given("alpha", 1), given("alpha", 1))),
    "Selu": _unary(lambda x, given: given("gamma", 1.05070102) * _elu(x, given("alpha", 1.67326319))),
    "HardSigmoid": _unary(lambda x, given: call("clip", given("alpha", 0.2) * x + given("beta", 0.5), 0, 1)),
    "HardSwish": _unary(lambda x, _: x * call("clip", (x + 3) / 6, 0, 1)),
    "Softplus": _unary(lambda x, _: _softplus(x)),
    "Softsign": _unary(lambda x, _: x / (1 + call("abs", x))),
    "Mish": _unary(lambda x, _: x * call("tanh", _softplus(x))),
    "Gelu": _gelu,
}
