import json
import shutil

import pytest
import torch

from playcall_trainer.cuda_graphs import CudaGraph
from playcall_trainer.runs.storage.folder import RunFolder
from tests.trainer.acting import ACTING, PPO, experience
from tests.trainer.commands import settings, trainer
from tests.trainer.compiling import COMPILED, assert_follows_eager
from tests.trainer.kinds import CASES
from tests.trainer.learners import learner, strict, trained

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


@pytest.mark.parametrize("name", ACTING)
def test_a_cuda_graph_follows_eager_acting_as_weights_normalisers_and_schedules_move(name, monkeypatch):
    runs, run = [], CudaGraph.run
    monkeypatch.setattr(CudaGraph, "run", lambda graph, inputs: runs.append(graph) or run(graph, inputs))
    expected = experience(name, "cuda", exported=False)
    assert not runs
    torch.testing.assert_close(experience(name, "cuda", exported=True), expected, rtol=1e-3, atol=1e-3)
    assert len(runs) > 60


def test_a_run_goes_on_eagerly_if_its_network_cannot_be_recorded():
    agent, failures = learner(strict("discrete"), PPO, "cuda"), []
    agent.policy.network.head.register_forward_pre_hook(lambda _, given: None if given[0].sum() < 1e9 else given)
    assert "the export failed" in agent.source.export_acting(agent.explore)
    agent.gradient_step.compile(failures.append)
    trained(agent, rounds=3)
    assert len(failures) == 1


@pytest.mark.parametrize("name", ["cartpole-memory", "pendulum-sac"])
def test_a_run_of_cuda_graphs_resumes_to_the_same_weights(tmp_path, name):
    flags = *BRIEF, *RECIPES[name], "--steps", 1200, "--device", "cuda", "--resume", "--out"
    whole, broken = (RunFolder(tmp_path / each) for each in ("whole", "broken"))
    trainer("train", name, *flags, whole.path)
    shutil.copytree(whole.path, broken.path)
    broken.checkpoints()[-1].unlink()
    assert "Resuming" in trainer("train", name, *flags, broken.path).output
    torch.testing.assert_close(broken.load_last().weights, whole.load_last().weights, rtol=0, atol=0)


def test_cartpole_is_learnt_through_cuda_graphs_by_default(tmp_path):
    result = trainer("train", "cartpole-ppo", "--device", "cuda", "--out", tmp_path)
    assert "Acting and updates are compiled" in result.output
    assert json.loads(trainer("eval", tmp_path, "--json").stdout)["mean_return"] > 450


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_cartpole_is_learnt_eagerly(tmp_path, precision):
    eager = settings(precision=precision, compile="false")
    result = trainer("train", "cartpole-ppo", "--device", "cuda", "--out", tmp_path, *eager)
    assert "with the cuda" in result.output
    assert json.loads(trainer("eval", tmp_path, "--json").stdout)["mean_return"] > 450


@pytest.mark.parametrize("name", RECIPES)
def test_a_run_moves_between_devices_and_exports(tmp_path, name):
    for leg, device in enumerate(["cuda", "cuda", "cpu", "cuda"], 1):
        flags = *BRIEF, *RECIPES[name], "--steps", 600 * leg, "--device", device, "--out", tmp_path, "--resume"
        assert f"with the {device}" in trainer("train", name, *flags).output
    assert RunFolder(tmp_path).load_last().steps > 1800
    assert RunFolder(tmp_path).policy.exists()
