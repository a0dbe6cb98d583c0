"""Policy files as the trainer exports them, with random weights in place of training."""

from pathlib import Path

import numpy as np
import torch

from playcall_trainer.export.graphs import TorchGraph
from playcall_trainer.export.parity import example_feeds
from playcall_trainer.export.writing import to_onnx
from playcall_trainer.networks.dictionaries import NeuralDictionaries
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.recipe.spaces import game_spaces

RECORDING = Path(__file__).parents[1] / "stored/recording-1/version-1-episodes.npz"


def untrained(recipe):
    torch.manual_seed(0)
    spaces = game_spaces(recipe)
    return recipe.build_policy(spaces.observations, spaces.actions)


def bundled(name):
    return untrained(load_recipe(name, [f"episodes.path={RECORDING}"] if name == "cartpole-clone" else []))


@torch.no_grad()
def exported(policy):
    """A new policy's normalisers give only zeros, and its heads nearly so, which would hide any fault before them."""
    for parameter in policy.parameters():
        parameter += torch.randn_like(parameter) * 0.3 / parameter[0].numel() ** 0.5 if parameter.ndim else 0.1
    graph = TorchGraph(policy, policy.spec())
    feeds = example_feeds(graph, 64, np.random.default_rng(0))
    observations, state, rewards, _, _ = graph.arguments({name: torch.tensor(each) for name, each in feeds.items()})
    observations = {
        name: each + torch.randn_like(each) if each.is_floating_point() else each for name, each in observations.items()
    }
    policy.update_statistics(policy.preprocess(observations, rewards, state)[0])
    for table in (each for each in policy.modules() if isinstance(each, NeuralDictionaries)):
        table.squared_lengths.copy_(table.keys.normal_().square().sum(-1))
        table.values.normal_()
    return to_onnx(TorchGraph(policy, policy.for_serving(graph.spec))).SerializeToString()
