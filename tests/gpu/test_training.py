import json

import pytest
import torch

from playcall_trainer.runs.storage.folder import RunFolder
from tests.trainer.commands import settings, trainer
from tests.trainer.compiling import COMPILED, assert_follows_eager
from tests.trainer.kinds import CASES
from tests.trainer.learners import learner

pytestmark = pytest.mark.gpu

BRIEF = settings(game__copies=4, evaluation="{episodes: 1, every: 400, max_steps: 50}", checkpoints="{every: 400}")
REPLAY = settings(agent__start=100, agent__updates=1, agent__replay__capacity=700)
RECIPES = {
    "cartpole-memory": [],
    "cartpole-cem": [],
    "cartpole-drqn": REPLAY,
    "flappy-maml": settings(agent__inner__rollout=8),
    "fourrooms-hierarchical": settings(agent__start=100, agent__updates=1),
    "fourrooms-nec": settings(agent__start=100),
    "fourrooms-sil": settings(agent__auxiliary="{batch: 2}"),
    "hydra-dqn": settings(agent__start=100, agent__updates=1),
    "pendulum-ddpg": REPLAY,
    "pendulum-sac": REPLAY,
    "pong-ppo": [],
    "trading-portfolio": [],
}


@pytest.mark.parametrize("name", CASES)
def test_an_update_never_synchronises(name):
    game, agent, network = CASES[name]
    agent = learner(game, agent, device="cuda", **network)
    agent.update(agent.collect())
    experience = agent.collect()
    torch.cuda.set_sync_debug_mode("error")
    try:
        report = agent.update(experience)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert report and all(value.isfinite() for value in report.values())


@pytest.mark.parametrize("name", COMPILED)
def test_a_cuda_graph_follows_the_eager_update_as_schedules_and_normalisers_move(name):
    assert_follows_eager(name, "cuda")


def test_cartpole_is_learnt_through_cuda_graphs(tmp_path):
    result = trainer("train", "cartpole-ppo", "--device", "cuda", "--out", tmp_path, "--set=compile=true")
    assert "updates are compiled" in result.output
    assert json.loads(trainer("eval", tmp_path, "--json").stdout)["mean_return"] > 450


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_cartpole_is_learnt(tmp_path, precision):
    result = trainer("train", "cartpole-ppo", "--device", "cuda", "--out", tmp_path, *settings(precision=precision))
    assert "with the cuda" in result.output
    assert json.loads(trainer("eval", tmp_path, "--json").stdout)["mean_return"] > 450


@pytest.mark.parametrize("name", RECIPES)
def test_a_run_moves_between_devices_and_exports(tmp_path, name):
    for leg, device in enumerate(["cuda", "cuda", "cpu", "cuda"], 1):
        flags = *BRIEF, *RECIPES[name], "--steps", 600 * leg, "--device", device, "--out", tmp_path, "--resume"
        assert f"with the {device}" in trainer("train", name, *flags).output
    assert RunFolder(tmp_path).load_last().steps > 1800
    assert RunFolder(tmp_path).policy.exists()
