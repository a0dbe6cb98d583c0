"""Unity ML-Agents' layout. Its older files give only sampled actions, so the deterministic ones are added."""

from onnx import GraphProto, NodeProto, ValueInfoProto, helper

from playcall_trainer.importing.tracing import producer, upstream

UNITY_ACTIONS = {"deterministic_continuous_actions": "continuous", "deterministic_discrete_actions": "discrete"}
UNITY_BRANCHES = "discrete_action_output_shape"


def is_unity(graph: GraphProto) -> bool:
    return any(value.name in UNITY_ACTIONS for value in graph.output)


def add_deterministic_actions(graph: GraphProto) -> dict[str, str]:
    """Adds the outputs that newer files have. Returns the original output behind each."""
    outputs = {value.name for value in graph.output}
    added = {}
    for name, kind in UNITY_ACTIONS.items():
        if name not in outputs and {"version_number", (source := f"{kind}_actions")} <= outputs:
            nodes = _without_sampling(graph, source, name)
            if not nodes and kind == "discrete":
                nodes = _best_of_each_branch(graph, source, name)
            if nodes:
                graph.node.extend(nodes)
                graph.output.append(ValueInfoProto(name=name))
                added[name] = source
    return added


def _without_sampling(graph: GraphProto, source: str, name: str) -> list[NodeProto]:
    """A copy of the nodes between the draws and `source`, with no noise and with the likeliest choices."""
    copies, renamed = [], dict[str, str]()
    for node in upstream(graph, [source])[0]:
        inputs = [renamed.get(tensor, tensor) for tensor in node.input]
        outputs = [name if tensor == source else f"{name}/{tensor}" for tensor in node.output]
        if node.op_type == "RandomNormalLike":
            copy = helper.make_node("Sub", inputs * 2, outputs)
        elif node.op_type == "Multinomial":
            copy = helper.make_node("ArgMax", inputs, outputs, axis=1)
        elif inputs != list(node.input):
            copy = NodeProto(op_type=node.op_type, input=inputs, output=outputs, attribute=node.attribute)
        else:
            continue
        copies.append(copy)
        renamed |= zip(node.output, outputs, strict=True)
    return copies


def _best_of_each_branch(graph: GraphProto, source: str, name: str) -> list[NodeProto]:
    """In the oldest files the output holds every branch's log-probabilities, and Unity draws from them."""
    last = producer(graph, source)
    branches = last.input if last and last.op_type == "Concat" else [source]
    best = [helper.make_node("ArgMax", [scores], [f"{name}/{scores}"], axis=1) for scores in branches]
    return [*best, helper.make_node("Concat", [node.output[0] for node in best], [name], axis=1)]
