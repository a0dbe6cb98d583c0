import csv
import json
import os
import subprocess
import sys

import pytest
import torch
from typer.testing import CliRunner

from playcall.errors import BadInput, PolicyFailed
from playcall_trainer.cli import app
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.runs.checkpoints import Checkpoint
from tests.games.toys import PLAYABLE, STRICT


def trainer(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "cartpole"
    trainer("train", "cartpole-ppo", "--out", folder, "--steps", "12e3", "--set", "evaluation.episodes=4")
    return folder


def test_a_run_learns_and_leaves_its_files(run):
    names = {path.name.partition(".out.")[0] for path in run.iterdir()}
    assert names == {"config.yaml", "metrics.csv", "events", "checkpoints", "curves.png", "policy.onnx"}
    with (run / "metrics.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert int(rows[-1]["steps"]) <= 12_000
    assert float(rows[0]["return"]) < 40
    assert json.loads(trainer("eval", run, "--json").stdout)["mean_return"] > 150


def test_the_best_weights_are_the_ones_exported(run, tmp_path):
    with (run / "metrics.csv").open() as file:
        best = max(float(row["evaluation_return"] or 0) for row in csv.DictReader(file))
    assert float(open_policy_file(run / "policy.onnx").spec.about["evaluation_return"]) == best
    trainer("export", run, "-o", tmp_path / "again.onnx")
    assert trainer("eval", tmp_path / "again.onnx", "--json").stdout == trainer("eval", run, "--json").stdout


def test_a_new_run_never_overwrites_an_old_one(run):
    before = (run / "config.yaml").read_text()
    with pytest.raises(BadInput, match="already holds a run"):
        trainer("train", "cartpole-memory", "--out", run)
    assert (run / "config.yaml").read_text() == before


def test_a_saved_config_and_its_seed_repeat_the_run_exactly(run, tmp_path):
    trainer("train", run / "config.yaml", "--out", tmp_path)
    first, second = (Checkpoint.load(folder / "checkpoints/last.pt").agent["policy"] for folder in (run, tmp_path))
    torch.testing.assert_close(first, second, rtol=0, atol=0)


@pytest.mark.parametrize("spaces", PLAYABLE)
def test_any_game_trains_untuned_and_gets_only_legal_actions(tmp_path, spaces):
    options = ["--set", f"game.options.spaces={spaces}", "--set", "game.copies=2", "--set", "agent.epochs=1"]
    trainer("train", "--game", STRICT, "--steps", 512, "--out", tmp_path, *options)
    for how in ("--sample", "--greedy"):
        assert len(json.loads(trainer("eval", tmp_path, how, "--json").stdout)["returns"]) == 10
    with pytest.raises(BadInput, match="would import a module"):
        trainer("eval", tmp_path / "policy.onnx")


def test_a_loss_that_is_not_finite_stops_the_run(tmp_path):
    with pytest.raises(PolicyFailed, match="became nan"):
        trainer("train", "cartpole-ppo", "--out", tmp_path, "--set", "agent.rewards.scale=1e38")
    assert not (tmp_path / "policy.onnx").exists()


def test_a_damaged_file_is_named(run, tmp_path):
    for name, command in (("policy.onnx", ["eval"]), ("checkpoints/best.pt", ["export", "-o", tmp_path / "out"])):
        (tmp_path / "half").write_bytes((run / name).read_bytes()[:2000])
        with pytest.raises(BadInput, match="half is"):
            trainer(*command, tmp_path / "half")


def test_cuda_without_a_gpu_is_one_clear_line(tmp_path):
    command = [sys.executable, "-m", "playcall_trainer", "train", "cartpole-ppo", "--device", "cuda"]
    result = subprocess.run(
        command, capture_output=True, text=True, cwd=tmp_path, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    )
    assert result.returncode == 1
    assert result.stderr.startswith("error: --device cuda cannot be used") and result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_recipes_are_listed_and_printed():
    assert "pong-ppo" in trainer("recipes").stdout
    assert "ALE/Pong-v5" in trainer("recipes", "pong-ppo").stdout
