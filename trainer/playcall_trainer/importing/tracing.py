"""What a tensor of an ONNX graph is computed from."""

from collections.abc import Collection, Iterable, Iterator

from onnx import GraphProto, NodeProto

RESHAPES = frozenset({"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze"})
_RANDOM = {"Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"}


def nested(nodes: Iterable[NodeProto]) -> Iterator[NodeProto]:
    """The nodes, and those in the bodies of their branches and loops."""
    for node in nodes:
        yield node
        for attribute in node.attribute:
            for body in (attribute.g, *attribute.graphs):
                yield from nested(body.node)


def upstream(graph: GraphProto, tensors: Iterable[str]) -> tuple[list[NodeProto], set[str]]:
    """The nodes that the tensors need, in the graph's order, and every name that they read."""
    nodes, needed = [], set(tensors)
    for node in reversed(graph.node):
        if not needed.isdisjoint(node.output):
            nodes.append(node)
            needed.update(name for inner in nested([node]) for name in inner.input if name)
    return nodes[::-1], needed


def random_operator(graph: GraphProto, tensor: str) -> str | None:
    nodes, _ = upstream(graph, [tensor])
    return next((node.op_type for node in nested(nodes) if node.op_type in _RANDOM), None)


def producer(graph: GraphProto, tensor: str) -> NodeProto | None:
    return next((node for node in graph.node if tensor in node.output), None)


def before(graph: GraphProto, tensor: str, operators: Collection[str]) -> str:
    """The tensor as it was before any last few of these operators."""
    while (node := producer(graph, tensor)) and node.op_type in operators:
        tensor = node.input[0]
    return tensor


def last_operations(graph: GraphProto, tensor: str) -> list[NodeProto]:
    """The nodes that give the tensor's parts their values. Empty if any part is not computed."""
    found, parts = [], [tensor]
    while parts:
        node = producer(graph, before(graph, parts.pop(), RESHAPES | {"Cast", "Expand"}))
        if node is None:
            return []
        if node.op_type == "Concat":
            parts += reversed(node.input)
        else:
            found.append(node)
    return found


def feeds_into(graph: GraphProto, tensor: str, other: str) -> bool:
    """Whether `other` is computed from the values of `tensor`."""
    return before(graph, tensor, RESHAPES) in upstream(graph, [other])[1]
