"""Replays a step on a CPU, as a few calls of onnxruntime and of torch's kernels.

Each run of consecutive operators that `operators.py` translates becomes one ONNX graph. Torch runs the rest, such as
the fused Adam, convolutions and a recurrent layer's kernel. Weights and statistics are bound by their address, so a
replay always sees their current values.
"""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from operator import getitem
from typing import Any

import torch
from torch import Tensor, fx
from torch.fx import Node, map_arg
from torch.fx.experimental.proxy_tensor import make_fx

from playcall_trainer.agents.shared.compiled.operators import DECOMPOSED, TRANSLATIONS, VIEWS, example
from playcall_trainer.agents.shared.compiled.segment import Segment, allocate

# Torch keeps images in the layout that its convolutions are fastest in. Passing them to onnxruntime would undo that.
_IMAGE_AXES, _IMAGE_SIZE = 4, 2**13


def record(
    step: Callable[..., list[Tensor]], inputs: Sequence[Tensor], threads: int
) -> tuple[Callable[[], None], list[Tensor]]:
    """Runs the step twice. Returns a function that runs it again on what `inputs` then hold, and its outputs."""
    rules = torch.export.default_decompositions()
    traced = make_fx(step, {each: rules[each] for each in list(rules.keys()) if _name(each) in DECOMPOSED})(*inputs)
    traced.graph.eliminate_dead_code()
    program = _Program(traced, inputs)
    replay = program.build(threads)
    replay()  # Whatever can fail must fail now, while the run can still go on eagerly.
    return replay, program.outputs


class _Program:
    """Rewrites a traced step as calls of segments and of torch, and allocates the values that pass between the two."""

    def __init__(self, traced: fx.GraphModule, inputs: Sequence[Tensor]) -> None:
        self._calls = fx.Graph()
        self._arguments: list[Tensor | Segment] = []
        self._segments: list[tuple[Segment, Node]] = []
        self._open: Segment | None = None
        # Each traced value is in one or more of these: fixed memory, a segment, and the result of a call of torch.
        self._tensors = dict(zip(traced.graph.find_nodes(op="placeholder"), inputs, strict=True))
        self._homes: dict[Node, Segment] = {}
        self._results: dict[Node, Node] = {}
        self._constants: set[Node] = set()
        for node in traced.graph.nodes:
            if node.op == "get_attr":
                self._tensors[node] = getattr(traced, node.target).detach()
                if not self._tensors[node].is_contiguous():
                    raise NotImplementedError("the step reads a tensor that is not contiguous")
            elif node.op == "call_function":
                self._add(node)
        outputs: Any = traced.graph.output_node().args[0]
        self.outputs = [self._tensor(node) for node in outputs]

    def build(self, threads: int) -> Callable[[], None]:
        self._close_segment()
        for segment, call in self._segments:
            if segment.outputs:
                segment.build(threads)
            else:
                self._calls.erase_node(call)
        self._calls.output(None)
        return partial(fx.GraphModule({}, self._calls).forward, *self._arguments)

    def _add(self, node: Node) -> None:
        operator: Any = node.target
        name, first = _name(operator), next(iter(node.args), None)
        if name.endswith("_"):
            if not isinstance(first, Node) or first.op == "get_attr":
                # This changes weights or their gradients, so it must act on the memory that later operators read.
                self._call_torch(node, operator, lambda each: self._argument(self._tensor(each)))
                return
            _require_unshared(first, node)
            name = name.removesuffix("_")
            if not (first in self._results and _handles_images(node)):
                operator = getattr(torch.ops.aten, name)

        if operator is getitem and isinstance(first, Node) and first in self._homes:
            home = self._homes[node] = self._homes[first]
            home.names[node] = home.names[first][node.args[1]]
        elif _handles_images(node):
            self._call_torch(node, operator, self._value)
        elif _is_constant(node, name):
            args, kwargs = map_arg((node.args, node.kwargs), allocate)
            self._tensors[node] = operator(*args, **kwargs).contiguous()
            self._constants.add(node)
        elif _is_translated(node, name):
            self._translate(node, TRANSLATIONS[name])
        elif name not in VIEWS:  # A view is made where it is used, so a weight's transpose needs no memory of its own.
            self._call_torch(node, operator, self._value)

    def _call_torch(self, node: Node, operator: Callable[..., Any], value_of: Callable[[Node], Node]) -> None:
        args, kwargs = map_arg(node.args, value_of), map_arg(node.kwargs, value_of)
        self._close_segment()
        self._results[node] = self._calls.call_function(operator, args, kwargs)

    def _translate(self, node: Node, translate: Callable[..., Any]) -> None:
        segment = self._segment()
        segment.names[node] = translate(segment.graph, example(node), *node.args, **node.kwargs)
        self._homes.setdefault(node, segment)

    def _segment(self) -> Segment:
        self._open = self._open or Segment(self._name_of)
        return self._open

    def _close_segment(self) -> None:
        if self._open:
            self._segments.append((self._open, self._calls.call_method("run", (self._argument(self._open),))))
            self._open = None

    def _name_of(self, node: Node) -> str:
        """A value as the open segment reads it."""
        segment = self._segment()
        if node not in segment.names:
            if node in self._constants:
                segment.names[node] = segment.graph.constant(self._tensors[node], None)
            elif node not in self._tensors and node not in self._results and _name(node.target) in VIEWS:
                self._translate(node, VIEWS[_name(node.target)])
            else:
                segment.read(node, self._tensor(node))
        return str(segment.names[node])

    def _value(self, node: Node) -> Node:
        """A value as a call of torch reads it."""
        if node in self._results and node not in self._tensors:
            return self._results[node]
        return self._argument(self._tensor(node))

    def _tensor(self, node: Node) -> Tensor:
        """A value in contiguous memory that never moves."""
        if node in self._tensors:
            return self._tensors[node]
        if node in self._results:
            tensor = allocate(node)
            self._calls.call_method("copy_", (self._argument(tensor), self._results[node]))
        else:
            if node not in self._homes:
                self._name_of(node)
            tensor = self._homes[node].tensor(node)
        return self._tensors.setdefault(node, tensor)

    def _argument(self, value: Tensor | Segment) -> Node:
        """The program receives each fixed object as an argument."""
        with self._calls.inserting_before(None):
            placeholder = self._calls.placeholder(f"argument_{len(self._arguments)}")
        self._arguments.insert(0, value)
        return placeholder


def _name(operator: Any) -> str:
    return operator if isinstance(operator, str) else str(getattr(operator, "overloadpacket", operator).__name__)


def _handles_images(node: Node) -> bool:
    tensors = (each.meta.get("val") for each in (node, *node.all_input_nodes))
    return any(isinstance(t, Tensor) and t.ndim >= _IMAGE_AXES and t.numel() >= _IMAGE_SIZE for t in tensors)


def _is_constant(node: Node, name: str) -> bool:
    """Whether it depends on nothing but the shapes of its arguments."""
    drawn = torch.Tag.nondeterministic_seeded in getattr(node.target, "tags", ())
    return not drawn and (not node.all_input_nodes or name.endswith("_like") or name.startswith("new_"))


def _is_translated(node: Node, name: str) -> bool:
    """Whether there is a translation, and it takes every option that the operator was given."""
    try:
        inspect.signature(TRANSLATIONS[name]).bind(None, None, *node.args, **node.kwargs)
    except (KeyError, TypeError):
        return False
    return True


def _require_unshared(changed: Node, by: Node) -> None:
    """An operator that works in place may be replayed out of place, which is the same only if no view can see it."""
    if changed.op == "get_attr" or any(each is not by and _name(each.target) in VIEWS for each in changed.users):
        raise NotImplementedError(f"the step changes {changed.name} in place, and reads it through a view too")
    if changed.op == "call_function" and _name(changed.target) in VIEWS:
        base = changed.all_input_nodes[0]
        if any(each > changed for each in base.users):
            raise NotImplementedError(f"the step reads {base.name} after changing a view of it in place")
        _require_unshared(base, changed)
