"""Serves every version of a policy with its members in one order, whichever order its file lists them in."""

from dataclasses import replace

import numpy as np

from playcall.formats.members import Array
from playcall.formats.spec import PolicySpec
from playcall_server.engine.model import Model, ModelInputs, ModelOutputs

# These outputs list the choices of every discrete action end to end.
_CHOICE_OUTPUTS = ("logits", "q_values")


def in_order_of(spec: PolicySpec, model: Model) -> Model:
    """The model, with the observations and actions of `spec`, from which its own must have no `differences`."""
    same = (model.spec.observations, model.spec.actions) == (spec.observations, spec.actions)
    return model if same else ReorderedModel(spec, model)


class ReorderedModel:
    """Takes and gives members in the order of another spec. An open game then sees no change at a new version."""

    def __init__(self, spec: PolicySpec, model: Model) -> None:
        self.spec = replace(model.spec, observations=spec.observations, actions=spec.actions)
        self.digest, self.device = model.digest, model.device
        self._model = model
        self._choices = _choice_positions(spec, model.spec)
        self._choice_outputs = [
            space.name
            for space in self.spec.outputs
            if space.name in _CHOICE_OUTPUTS and space.shape == self._choices.shape
        ]

    def expected_seconds(self, games: int) -> float:
        return self._model.expected_seconds(games)

    def run(self, inputs: ModelInputs) -> ModelOutputs:
        observations = {space.name: inputs.observations[space.name] for space in self._model.spec.observations}
        ran = self._model.run(replace(inputs, observations=observations))
        actions = {space.name: ran.actions[space.name] for space in self.spec.actions}
        outputs = ran.outputs | {name: ran.outputs[name][:, self._choices] for name in self._choice_outputs}
        return replace(ran, actions=actions, outputs=outputs)


def _choice_positions(wanted: PolicySpec, given: PolicySpec) -> Array:
    """For each choice of the `wanted` actions, its position among those of the `given` ones."""
    spans, end = {}, 0
    for space in given.actions:
        spans[space.name] = np.arange(end, end := end + sum(space.choices))
    return np.concatenate([spans[space.name] for space in wanted.actions])
