"""A run's folder of any version exports, scores and resumes as it did in the release that wrote it."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from playcall.games import make_games
from playcall_trainer.evaluation.episodes import LocalPlayer
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import read_metrics
from tests.support.checkout import STORED
from tests.trainer.commands import evaluated, learn, trainer

EXPECTED = json.loads((STORED / "expected.json").read_text())


def runs_with(result):
    return [name for name in EXPECTED if result in EXPECTED[name]]


def copy_of(name, tmp_path):
    return RunFolder(Path(shutil.copytree(STORED / name, tmp_path / "run")))


def actions_taken(graph, sample):
    """Two environments play 16 steps, as they did when the expected actions were recorded."""
    player, taken = LocalPlayer(graph, 2, 0, sample), []
    with closing(make_games(graph.spec.game, 2)) as games:
        observations, rewards, starts = games.reset(0), np.zeros(2), np.ones(2, bool)
        for _ in range(16):
            actions = player(observations, rewards, starts)
            result = games.step(actions)
            observations, rewards, starts = result.observations, result.rewards, result.ended
            taken += [value for member in actions.values() for value in member.ravel().tolist()]
    return taken


@pytest.mark.parametrize("name", runs_with("returns"))
def test_a_stored_run_scores_as_it_did_and_resumes(tmp_path, name):
    run = copy_of(name, tmp_path)
    assert load_recipe(str(run.config)) == run.load_last().recipe
    for source in (run.best, run.policy):
        assert evaluated(source)["returns"] == EXPECTED[name]["returns"]
    assert "warning" not in trainer("train", "--out", run.path, "--resume", "--steps", 512).output
    assert run.load_last().steps == 512


@pytest.mark.parametrize("name", runs_with("greedy"))
def test_a_stored_checkpoint_exports_a_policy_that_takes_the_same_actions(tmp_path, name):
    trainer("export", STORED / name, "-o", tmp_path / "policy.onnx")
    graph = open_policy_file(tmp_path / "policy.onnx")
    assert actions_taken(graph, sample=False) == pytest.approx(EXPECTED[name]["greedy"], abs=1e-3)
    assert actions_taken(graph, sample=True) == pytest.approx(EXPECTED[name]["sampled"], abs=1e-3)


@pytest.mark.parametrize("name", runs_with("resumed"))
def test_a_stored_checkpoint_resumes_to_the_same_losses(tmp_path, monkeypatch, name):
    """The losses depend on every optimiser, replay buffer and random stream. Only A3C cannot repeat its own."""
    monkeypatch.chdir(STORED / "recording-1")  # The recipe of `bc` names its recording by a relative path.
    run = copy_of(name, tmp_path)
    stored_steps = run.load_last().steps
    run.metrics.unlink(missing_ok=True)
    learn([str(run.config), "steps=112"], run.path, resume=True)
    first, *_, last = read_metrics(run.metrics)
    assert stored_steps < first["steps"] < last["steps"]
    expected = EXPECTED[name]["resumed"]
    assert {metric: last[metric] for metric in expected} == pytest.approx(expected, rel=1e-3, abs=1e-5)
