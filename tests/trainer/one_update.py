"""Run as a script by each rank: one update on its share of a saved rollout, whose gradient it saves."""

import sys
from dataclasses import replace
from pathlib import Path

import torch

from playcall_trainer import ranks
from playcall_trainer.tensors import select
from tests.trainer.learners import learner, trained

AGENTS = {
    "ppo": {"kind": "ppo", "rollout": 24, "epochs": 1, "minibatches": 1},
    "a2c": {"kind": "a2c", "rollout": 24, "standardise_advantages": True},
}


def prepare(kind):
    """The same agent and rollout of 8 games, in any process that is still on its own."""
    torch.manual_seed(0)
    agent = trained(learner("CartPole-v1", AGENTS[kind] | {"optimiser": {"clip_norm": None}}, memory="lstm"))
    return agent, agent.collect()


def gradient_and_statistics(agent, rollout):
    agent.update(rollout)
    return [parameter.grad for parameter in agent.policy.parameters()], agent.policy.preprocessor.state_dict()


def share(rollout, games):
    columns = slice(None), games
    bootstrap = replace(rollout.bootstrap, outputs=select(rollout.bootstrap.outputs, columns))
    assert not rollout.trajectory.truncations[:-1].any()
    parts = {name: select(getattr(rollout, name), columns) for name in ("trajectory", "log_probs", "outputs")}
    return replace(rollout, bootstrap=bootstrap, **parts)


if __name__ == "__main__":
    prepared = {kind: prepare(kind) for kind in AGENTS}
    with ranks.joined(torch.device("cpu")):
        games = slice(4 * ranks.rank(), 4 * ranks.rank() + 4)
        results = {
            kind: gradient_and_statistics(agent, share(rollout, games)) for kind, (agent, rollout) in prepared.items()
        }
        weights = {kind: agent.policy.state_dict() for kind, (agent, _) in prepared.items()}
        torch.save((results, weights), Path(sys.argv[1]) / f"{ranks.rank()}.pt")
