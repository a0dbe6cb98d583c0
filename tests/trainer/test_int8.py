"""`trainer export --int8`."""

import json
from importlib.resources import files

import numpy as np
import onnx
import onnxruntime
import pytest

import playcall_server
from playcall.errors import BadInput
from playcall.formats.graph import graph_inputs
from playcall.formats.spec import GameSpec, PolicySpec, Space
from playcall_trainer.evaluation.int8 import Int8Policy
from playcall_trainer.export.graphs import open_policy_file
from tests.support.policies import FLOAT, write_adder, write_policy
from tests.trainer.commands import learn, settings, trainer

BUNDLED = files("playcall_server") / "policies"


def export(source, output, *flags):
    return json.loads(trainer("export", source, "--int8", "-o", output, "--json", *flags).stdout)


def write_balancer(path, *, outlier, game):
    """Balances CartPole. One unused hidden unit is always `outlier`, which int8 must fit into the same range."""
    action = Space("", np.dtype(np.int64), (), (0,), (1,), discrete=True)
    graph = """
        balancer (float[batch, 4] observation) => (int64[batch] action) {
            hidden = Gemm(observation, first, bias)
            copied = MatMul(hidden, second)
            scores = MatMul(copied, head)
            action = ArgMax<axis = 1, keepdims = 0>(scores)
        }"""
    model = onnx.load(write_policy(path, PolicySpec((Space("", FLOAT, (4,)),), (action,), game=game), graph))
    first, bias, head = np.zeros((4, 32)), np.zeros(32), np.zeros((32, 2))
    first[:, 0], bias[1], head[0, 1] = [0.1, 0.5, 10, 2], outlier, 1
    for name, array in {"first": first, "bias": bias, "second": np.eye(32), "head": head}.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(array.astype(np.float32), name))
    onnx.save(model, path)
    return path


def write_recording(path, size=4):
    observations = np.random.default_rng(0).normal(size=(400, size))
    np.savez(path, observations=observations, actions=np.zeros(400, int), dones=np.arange(400) % 50 == 49)
    return path


@pytest.mark.parametrize(("name", "steps"), [("cartpole-memory", 300), ("pong", 200)])
def test_a_trained_policy_shrinks_plays_as_well_and_acts_the_same_in_any_batch(tmp_path, name, steps):
    source, path = BUNDLED / f"{name}.onnx", tmp_path / "small.onnx"
    report = export(source, path, "--episodes", 2, "--max-steps", steps)
    assert report["bytes"] == path.stat().st_size < source.stat().st_size / 3
    assert report["mean_return"] >= report["float_mean_return"] and report["changed_actions"] < 0.05
    onnx.checker.check_model(path, full_check=True)

    graph, random = open_policy_file(path), np.random.default_rng(0)
    feeds = {
        space.name: (random.random((64, *space.shape)) * (255 if space.dtype == np.uint8 else 1)).astype(space.dtype)
        for space in graph_inputs(graph.spec)
    }
    together = graph.run(feeds)
    for row in range(64):
        alone = graph.run({key: array[row : row + 1] for key, array in feeds.items()})
        assert alone["action"] == together["action"][row]
        np.testing.assert_allclose(alone["output.logits"][0], together["output.logits"][row], atol=1e-5)
    with playcall_server.load(path) as client:
        assert client.agent("small").step(feeds["observation"][0]).action in range(6)

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(tmp_path / "as-run.onnx")
    onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    assert "QGemm" in {node.op_type for node in onnx.load(tmp_path / "as-run.onnx").graph.node}


def test_a_checkpoint_with_continuous_actions_is_exported_in_int8(tmp_path):
    run = learn(["pendulum-ppo", *settings(steps=64, agent__rollout=16, evaluation__episodes=1)], tmp_path / "run")
    report = export(run.path, tmp_path / "small.onnx", "--episodes", 2, "--max-steps", 50)
    assert (report["steps"], report["changed_actions"]) == (100, 0) and report["bytes"] < report["float_bytes"]


def test_a_policy_that_plays_clearly_worse_is_refused_and_an_earlier_file_stays(tmp_path):
    game, output, flags = GameSpec("CartPole-v1"), tmp_path / "small.onnx", ("--episodes", 4, "--max-steps", 100)
    assert export(write_balancer(tmp_path / "sound.onnx", outlier=1, game=game), output, *flags)["mean_return"] == 100
    before = output.read_bytes()
    with pytest.raises(BadInput, match="the return is clearly lower in int8"):
        export(write_balancer(tmp_path / "fragile.onnx", outlier=1e6, game=game), output, *flags)
    assert output.read_bytes() == before


def test_a_lower_return_that_could_be_chance_is_not_refused():
    assert not Int8Policy(b"", 0, 1, [100, 300, 200, 400], [350, 100, 250, 200]).fault


def test_a_policy_with_no_game_is_calibrated_and_judged_on_recordings(tmp_path):
    sound, output = write_balancer(tmp_path / "sound.onnx", outlier=1, game=None), tmp_path / "small.onnx"
    with pytest.raises(BadInput, match="names no game; pass recordings of it with --calibrate"):
        export(sound, output)
    with pytest.raises(BadInput, match=r"have shape \[3\] per step, not \[4\]"):
        export(sound, output, "--calibrate", write_recording(tmp_path / "other.npz", size=3))
    recording = write_recording(tmp_path / "play.npz")
    with pytest.raises(BadInput, match="over 5% of the actions changed"):
        export(write_balancer(tmp_path / "fragile.onnx", outlier=1e6, game=None), output, "--calibrate", recording)
    assert not output.exists()
    report = export(sound, output, "--calibrate", recording)
    assert (report["steps"], report["mean_return"]) == (200, None) and output.exists()


def test_int8_is_never_implied_and_never_overwrites_its_source(tmp_path):
    source, output = write_adder(tmp_path / "adder.onnx"), tmp_path / "small.onnx"
    for arguments, message in (
        (["-o", output], "is a policy file already"),
        (["-o", output, "--calibrate", tmp_path], "--calibrate goes only with --int8"),
        (["-o", source, "--int8"], "would destroy the source"),
        (["-o", output, "--int8"], "has no hidden layer of 1024 or more float weights"),
    ):
        with pytest.raises(BadInput, match=message):
            trainer("export", source, *arguments)
