"""What users have stored must open in every later release. The samples in stored/ are never regenerated."""

import json
import pkgutil
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import playcall
from playcall.formats.recordings import Recording
from playcall.games import make_games
from playcall_trainer.evaluation.episodes import LocalPlayer
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import read_metrics
from tests.support.servers import Server
from tests.trainer.commands import learn, trainer

STORED = Path(__file__).parent / "stored"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED["returns"])
def test_a_stored_run_scores_as_it_did_and_resumes(tmp_path, name):
    run = RunFolder(Path(shutil.copytree(STORED / name, tmp_path / name)))
    assert load_recipe(str(run.config)) == run.load_last().recipe
    for source in (run.best, run.policy):
        assert json.loads(trainer("eval", source, "--json").stdout)["returns"] == EXPECTED["returns"][name]
    assert "warning" not in trainer("train", "--out", run.path, "--resume", "--steps", 512).output
    assert run.load_last().steps == 512


def test_a_stored_policy_file_is_served_as_it_was():
    with Server(f"old={STORED / 'version-1-ppo/policy.onnx'}") as server, playcall.connect(server.address) as client:
        agent = client.agent("old")
        values = [float(agent.step([0.1, 0, -0.1, 0], outputs=["value"]).outputs["value"]) for _ in range(3)]
    assert values == pytest.approx(EXPECTED["values"], abs=1e-5)


def test_stored_episodes_open_whole():
    first, second = Recording.load(STORED / "version-1-episodes.npz").episodes()
    assert (first.terminated.tolist(), first.actions[""].tolist(), first.spec.game.id) == ([True], [1], "CartPole-v1")
    assert (second.rewards.tolist(), second.versions.tolist()) == ([2, 3], [2, 2])
    assert second.observations[""].tolist() == [[4, 5, 6, 7], [8, 9, 10, 11]]
    assert second.final_observations[""].tolist() == [[9] * 4]


AGENTS = json.loads((STORED / "version-1-agents/expected.json").read_text())


def actions_taken(graph, sample):
    """Two games play 16 steps, as they did when the expected actions were recorded."""
    player, taken = LocalPlayer(graph, 2, 0, sample), []
    with closing(make_games(graph.spec.game, 2)) as games:
        observations, rewards, starts = games.reset(0), np.zeros(2), np.ones(2, bool)
        for _ in range(16):
            actions = player(observations, rewards, starts)
            result = games.step(actions)
            observations, rewards, starts = result.observations, result.rewards, result.ended
            taken += [value for member in actions.values() for value in member.ravel().tolist()]
    return taken


@pytest.mark.parametrize("kind", AGENTS)
def test_a_stored_checkpoint_exports_a_policy_that_takes_the_same_actions(tmp_path, kind):
    trainer("export", STORED / "version-1-agents" / kind, "-o", tmp_path / "policy.onnx")
    graph = open_policy_file(tmp_path / "policy.onnx")
    assert actions_taken(graph, sample=False) == pytest.approx(AGENTS[kind]["greedy"], abs=1e-3)
    assert actions_taken(graph, sample=True) == pytest.approx(AGENTS[kind]["sampled"], abs=1e-3)


@pytest.mark.parametrize("kind", AGENTS)
def test_a_stored_checkpoint_resumes_to_the_same_losses(tmp_path, monkeypatch, kind):
    """Those depend on every optimiser, replay buffer and random stream. Only a3c cannot repeat its own."""
    monkeypatch.chdir(STORED)  # bc's recipe names its episodes by a relative path.
    folder = RunFolder(Path(shutil.copytree(STORED / "version-1-agents" / kind, tmp_path / kind)))
    stored_steps = folder.load_last().steps
    learn([str(folder.config), "steps=112"], folder.path, resume=True)
    first, *_, last = read_metrics(folder.metrics)
    assert stored_steps < first["steps"] < last["steps"]
    expected = AGENTS[kind]["resumed"]
    assert {name: last[name] for name in expected} == pytest.approx(expected, rel=1e-3, abs=1e-5)


@pytest.mark.parametrize(
    "name",
    [
        "agents:AnyAgent",
        "agents.base:Agent",
        "agents.dqn:Dqn",
        "agents.sarsa:Sarsa",
        "experience.trajectory:Trajectory",
        "networks.memories:Memory",
        "networks.memories:MemorySettings",
        "networks.memories.base:Cell",
        "networks.policy:Policy",
        "runs.folder:RunFolder",
        "settings:Fraction",
        "settings:Settings",
        "tensors:Tensors",
    ],
)
def test_a_trainer_name_that_the_first_release_documented_is_still_there(name):
    assert pkgutil.resolve_name(f"playcall_trainer.{name}")
