import numpy as np
import pytest
import torch

import playcall
from playcall.formats.spec import GameSpec
from playcall.games import make_games
from playcall_server.repository.sources import BUNDLED
from playcall_trainer.evaluation.episodes import LocalPlayer
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.export.writing import export_policy
from tests.trainer.commands import evaluated
from tests.trainer.learners import learner, trained


@pytest.fixture(scope="module")
def clumsy(tmp_path_factory):
    """A recurrent policy with every kind of state, trained so little that its episodes are short."""
    torch.manual_seed(0)
    agent = learner("CartPole-v1", {"rollout": 16}, memory="lstm", frames=2, last_action=True, last_reward=True)
    path = tmp_path_factory.mktemp("policies") / "clumsy.onnx"
    export_policy(trained(agent).policy, agent.policy.spec(GameSpec("CartPole-v1")), path)
    return path


@pytest.fixture(scope="module")
def server(serve, clumsy):
    return serve(BUNDLED, clumsy)


@pytest.mark.parametrize("sample", [False, True])
def test_64_interleaved_games_act_as_the_policy_file_does_on_each_alone(server, clumsy, sample):
    graph, random = open_policy_file(clumsy), np.random.default_rng(0)
    games = [make_games(graph.spec.game, 1) for _ in range(64)]
    alone = [LocalPlayer(graph, 1, seed=7 + row, sample=sample) for row in range(64)]
    seen = np.concatenate([game.reset(row)[""] for row, game in enumerate(games)])
    rewards, starts, episodes, taken = np.zeros(64), np.ones(64, bool), np.zeros(64), set()
    with playcall.connect(server.address) as client, client.agents("clumsy", 64, sample=sample, seed=7) as agents:
        while episodes.min() < 2:
            rows = random.permutation(64)[: random.integers(1, 65)]
            served = agents.step(seen[rows], rewards[rows], starts[rows], rows=rows).action
            for row, action in zip(rows, served, strict=True):
                expected = alone[row]({"": seen[[row]]}, rewards[[row]], starts[[row]])
                assert action == expected[""][0]
                outcome = games[row].step(expected)
                seen[row], rewards[row], starts[row] = outcome.observations[""][0], outcome.rewards[0], outcome.ended[0]
                episodes[row] += starts[row]
                taken.add(action)
    assert taken == {0, 1}


def test_play_and_eval_give_the_same_returns(command, clumsy):
    options = ["--episodes", 20, "--seed", 3, "--sample"]
    returns = command("play", "clumsy", *options, "--json")["returns"]
    assert returns == evaluated(clumsy, *options)["returns"]
    assert len(set(returns)) > 5


def test_the_bundled_policies_are_small_and_play_well(command):
    assert sum(path.stat().st_size for path in BUNDLED.glob("*.onnx")) < 5_000_000
    assert command("play", "cartpole-memory", "--json")["mean_return"] >= 475
    assert command("play", "pong", "--episodes", 1, "--json")["mean_return"] >= 17
