"""A Stable-Baselines3 policy's deterministic step, with a policy file's inputs and outputs.

It calls the policy's layers and not its distributions, whose checks of their arguments cannot be exported.
"""

import inspect
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.preprocessing import preprocess_obs
from torch import Tensor, nn
from torch.nn.functional import linear

from playcall.errors import BadInput
from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.members import join
from playcall.formats.spec import ACTION_MASK, PolicySpec, Space
from playcall.games import flatten_space
from playcall_trainer.importing.sb3_wrappers import raw_members, statistics_of, transposed_pictures

_FLOAT = np.dtype(np.float32)
_FORBIDDEN = -1e9


class Sb3Step(nn.Module):
    def __init__(self, model: Any, vec_normalize: Any) -> None:
        super().__init__()
        self.policy = model.policy
        self.maskable = "action_masks" in inspect.signature(model.predict).parameters
        self.recurrent = hasattr(self.policy, "lstm_actor")
        self.scores_name = "q_values" if hasattr(self.policy, "q_net") else "logits"
        self.normalisers = statistics_of(vec_normalize, model)
        members = raw_members(model, vec_normalize)
        # Beside a mask, a bare observation needs a name.
        self.names = {key: key or ("observation" if self.maskable else "") for key in members}
        """The policy's name for each of the model's keys. A bare observation has the empty key."""
        self.channels_last = transposed_pictures(model, vec_normalize)
        self.spec = self._spec(model, members)
        (self.action,) = self.spec.actions
        # The exporter cannot trace numpy.
        self.low, self.high = (torch.tensor(bound, dtype=torch.float32) for bound in self.action.bounds)
        self.statistics = {
            key: (torch.tensor(each.mean), torch.tensor(each.deviation), each.limit)
            for key, each in self.normalisers.items()
        }
        self.choices = list(self.action.choices)
        self.input_names, self.output_names = (
            [space.name for space in listed(self.spec)] for listed in (graph_inputs, graph_outputs)
        )

    def forward(self, inputs: list[Tensor]) -> list[Tensor]:
        named = dict(zip(self.input_names, inputs, strict=True))
        members = {key: self._observed(key, named[join("observation", name)]) for key, name in self.names.items()}
        observation, policy, results = members.get("", members), self.policy, {}
        if hasattr(policy, "q_net"):
            head = policy.q_net(observation)
        elif hasattr(policy, "mlp_extractor"):
            seen = preprocess_obs(observation, policy.observation_space, policy.normalize_images)
            features = policy.pi_features_extractor(seen)
            if self.recurrent:
                hidden, cell = _lstm_step(policy.lstm_actor, features, named["state.h"], named["state.c"])
                features, results = hidden[:, -1], {"next_state.h": hidden, "next_state.c": cell}
            head = policy.action_net(policy.mlp_extractor.forward_actor(features))
            head = head.tanh() if policy.squash_output else head
        elif hasattr(policy.actor, "get_action_dist_params"):
            head = policy.actor.get_action_dist_params(observation)[0].tanh()
        else:
            head = policy.actor(observation)

        if self.action.discrete:
            scores = results[join("output", self.scores_name)] = self._scores(head, named)
            best = [branch.argmax(1) for branch in scores.split(self.choices, 1)]
            results["action"] = torch.stack(best, 1).reshape(-1, *self.action.shape).to(_torch_type(self.action))
        else:
            values = head.reshape(-1, *self.action.shape)
            if policy.squash_output:
                values = self.low + (values + 1) / 2 * (self.high - self.low)
            results["action"] = values.clamp(self.low, self.high)
        return [results[name] for name in self.output_names]

    def _observed(self, key: str, observation: Tensor) -> Tensor:
        if key in self.channels_last:
            observation = observation.permute(0, 3, 1, 2)
        if key in self.statistics:
            mean, deviation, limit = self.statistics[key]
            observation = ((observation.double() - mean) / deviation).float().clamp(-limit, limit)
        return observation

    def _scores(self, head: Tensor, named: dict[str, Tensor]) -> Tensor:
        if head.shape[1] != sum(self.choices):
            # A MultiBinary action has one logit for each element, against 0 for leaving it off.
            head = torch.stack([torch.zeros_like(head), head], 2).flatten(1)
        if self.maskable:
            head = head.masked_fill(named[join("observation", ACTION_MASK)].reshape(head.shape) == 0, _FORBIDDEN)
        return head

    def _spec(self, model: Any, members: dict[str, spaces.Space[Any]]) -> PolicySpec:
        (action,) = flatten_space(model.action_space)
        if action.discrete and any(action.low):
            raise BadInput(f"Stable-Baselines3 counts choices from 0, but the model's actions are {model.action_space}")
        observations = []
        for key, member in members.items():
            (space,) = flatten_space(member, self.names[key])
            shape = (*space.shape[1:], space.shape[0]) if key in self.channels_last else space.shape
            observations.append(replace(space, shape=shape))
        choices = sum(action.choices)
        if self.maskable and ACTION_MASK not in members:
            observations.append(Space(ACTION_MASK, np.dtype(np.uint8), (choices,), (0.0,), (1.0,), discrete=True))
        lstm = self.policy.lstm_actor if self.recurrent else None
        return PolicySpec(
            observations=tuple(observations),
            actions=(action,),
            state=tuple(Space(name, _FLOAT, (lstm.num_layers, lstm.hidden_size)) for name in "hc") if lstm else (),
            outputs=(Space(self.scores_name, _FLOAT, (choices,)),) if choices else (),
            about={"imported_from": f"Stable-Baselines3 {type(model).__name__}"},
        )


def _lstm_step(lstm: Any, features: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """Features [B, F], and state [B, layers, size]. Written out, since the exporter mishandles recurrent modules."""
    hiddens, cells = [], []
    for layer in range(lstm.num_layers):
        gates = sum(
            linear(source, getattr(lstm, f"weight_{kind}_l{layer}"), getattr(lstm, f"bias_{kind}_l{layer}", None))
            for kind, source in (("ih", features), ("hh", hidden[:, layer]))
        )
        assert isinstance(gates, Tensor)
        input_gate, forget_gate, candidate, output_gate = gates.chunk(4, 1)
        cells.append(forget_gate.sigmoid() * cell[:, layer] + input_gate.sigmoid() * candidate.tanh())
        features = output_gate.sigmoid() * cells[-1].tanh()
        hiddens.append(features)
    return torch.stack(hiddens, 1), torch.stack(cells, 1)


def _torch_type(space: Space) -> torch.dtype:
    return torch.uint8 if space.dtype == np.uint8 else torch.int64
