import csv
import json
import shutil

import imageio.v2 as imageio
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from playcall.errors import BadInput, PolicyFailed
from playcall.games.episodes import Episodes
from playcall_trainer.evaluation.episodes import summarise
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.runs.publishing import Publisher
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import read_metrics
from tests.games.toys import COUNTER, PLAYABLE, STRICT
from tests.support.policies import write_adder
from tests.support.processes import python
from tests.trainer.commands import evaluated, settings, trainer


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "cartpole"
    trainer("train", "cartpole-ppo", "--out", folder, "--steps", "12e3", "--set", "evaluation.episodes=4")
    return folder


def test_a_run_learns_and_leaves_its_files(run):
    names = {path.name.partition(".out.")[0] for path in run.glob("[!.]*")}
    assert names == {"config.yaml", "metrics.csv", "events", "checkpoints", "curves.png", "policy.onnx", "id.txt"}
    with (run / "metrics.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert int(rows[-1]["steps"]) <= 12_000
    assert float(rows[0]["return"]) < 40
    assert evaluated(run)["mean_return"] > 150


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
    first, second = (RunFolder(folder).load_last().weights for folder in (run, tmp_path))
    torch.testing.assert_close(first, second, rtol=0, atol=0)


@pytest.mark.parametrize("spaces", PLAYABLE)
def test_any_game_trains_untuned_and_gets_only_legal_actions(tmp_path, spaces):
    options = ["--set", f"game.options.spaces={spaces}", "--set", "game.copies=2", "--set", "agent.epochs=1"]
    trainer("train", "--game", STRICT, "--steps", 512, "--out", tmp_path, *options)
    for how in ("--sample", "--greedy"):
        assert len(evaluated(tmp_path, how)["returns"]) == 10
    with pytest.raises(BadInput, match="would import a module"):
        trainer("eval", tmp_path / "policy.onnx")


def test_a_loss_that_is_not_finite_stops_the_run(tmp_path):
    with pytest.raises(PolicyFailed, match="loss stopped being finite by step 512"):
        trainer("train", "cartpole-ppo", "--out", tmp_path, "--set", "agent.rewards.scale=1e38")
    assert not (tmp_path / "policy.onnx").exists()


def test_a_game_that_gives_nan_is_named_as_the_cause(tmp_path):
    with pytest.raises(BadInput, match="the game's observation had a NaN"):
        trainer("train", "--game", COUNTER, "--out", tmp_path, *settings(game__options__increment="'nan'"))


def test_eval_compares_checkpoints_caps_episodes_and_writes_each_one_down(run, tmp_path):
    options = ["--episodes", 6, "--max-steps", 60, "--json"]
    every = json.loads(trainer("eval", run, "--checkpoint", "all", "--csv", tmp_path / "e.csv", *options).stdout)
    assert list(every["checkpoints"]) == [*(path.name for path in RunFolder(run).checkpoints()), "best"]
    assert len(every["checkpoints"]) == 4 and every["maximum"] == 60
    with (tmp_path / "e.csv").open() as file:
        assert [float(row["return"]) for row in csv.DictReader(file)][-6:] == every["checkpoints"]["best"]["returns"]
    last = trainer("eval", run, "--checkpoint", "last", "--json").stdout
    assert last == trainer("eval", RunFolder(run).checkpoints()[-1], "--json").stdout
    assert "95% interval" in trainer("eval", run, "--max-steps", 5, "--video", tmp_path / "play.gif").stdout
    assert (tmp_path / "play.gif").read_bytes().startswith(b"GIF")


def test_a_beacon_video_has_the_map_of_q_values_beside_the_screen(tmp_path):
    trainer(
        "train", "beacon-dqn", "--out", tmp_path, *settings(steps=1, agent__replay__capacity=99, evaluation__episodes=0)
    )
    trainer("eval", tmp_path, "--episodes", 1, "--max-steps", 2, "--video", tmp_path / "beacon.gif")
    height, width, _ = imageio.mimread(tmp_path / "beacon.gif")[0].shape
    assert width > 1.8 * height


def test_the_summary_of_returns_by_hand():
    summary = summarise(Episodes([0.0, 10.0] * 50, [1] * 100))
    assert (summary["mean_return"], summary["minimum"], summary["maximum"]) == (5, 0, 10)
    assert summary["deviation"] == pytest.approx(5.025, abs=1e-3)
    assert summary["interval"] == pytest.approx([5 - 1.96 * 0.5, 5 + 1.96 * 0.5], abs=0.11)


def test_seeds_of_one_recipe_share_a_band_and_tensorboard_has_the_same_numbers(run, tmp_path):
    for name, change in (("reseeded", ("seed: 0", "seed: 1")), ("other", ("epochs: 10", "epochs: 2"))):
        config = shutil.copytree(run, tmp_path / name) / "config.yaml"
        config.write_text(config.read_text().replace(*change))
    trainer("plot", run, tmp_path / "reseeded", tmp_path / "other", "-o", tmp_path / "curves.svg")
    picture = (tmp_path / "curves.svg").read_text()
    assert all(text in picture for text in ("cartpole and 1 more", "/other", "evaluation return", "value loss"))
    events = EventAccumulator(str(run)).Reload().Scalars("value_loss")
    assert [event.value for event in events] == pytest.approx(
        [row["value_loss"] for row in read_metrics(run / "metrics.csv")], rel=1e-5
    )


def test_publishing_adds_the_next_version_unless_a_server_would_skip_it(run, tmp_path):
    (tmp_path / "pole.onnx").write_bytes(b"damaged")
    (tmp_path / "pole").mkdir()
    (tmp_path / "pole/7.onnx").write_bytes(b"damaged")
    trainer("train", "--out", run, "--resume", "--publish", tmp_path, "--name", "pole")
    assert (tmp_path / "pole/8.onnx").read_bytes() == (run / "policy.onnx").read_bytes()
    with pytest.raises(BadInput, match="other observations or actions"):
        Publisher(tmp_path, "pole").publish(write_adder(tmp_path / "adder.onnx"))
    assert sorted(path.name for path in tmp_path.glob("pole/[!.]*")) == ["7.onnx", "8.onnx"]


def test_a_damaged_file_is_named(run, tmp_path):
    for name, command in (("policy.onnx", ["eval"]), ("checkpoints/best.pt", ["export", "-o", tmp_path / "out"])):
        (tmp_path / "half").write_bytes((run / name).read_bytes()[:2000])
        with pytest.raises(BadInput, match="half is"):
            trainer(*command, tmp_path / "half")


def test_cuda_without_a_gpu_is_one_clear_line(tmp_path):
    command = "-m", "playcall_trainer", "train", "cartpole-ppo", "--device", "cuda"
    result = python(*command, cwd=tmp_path, env={"CUDA_VISIBLE_DEVICES": ""}, status=1)
    assert result.stderr.startswith("error: --device cuda cannot be used") and result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_recipes_are_listed_and_printed():
    assert "pong-ppo" in trainer("recipes").stdout
    assert "ALE/Pong-v5" in trainer("recipes", "pong-ppo").stdout
