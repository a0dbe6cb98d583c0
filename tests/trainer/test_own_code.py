import re
import shutil
import sys
from contextlib import closing

import numpy as np
import pytest
import torch

import playcall_trainer
from playcall.errors import BadInput
from playcall.formats.recordings import Recording
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.recipe.files import load_recipe, parse_recipe, recipe_text, resolve_recipe
from playcall_trainer.runs.learner import Learner
from tests.games.teams import HUNT
from tests.games.wrappers import Levelled
from tests.trainer import own
from tests.trainer.commands import evaluated, trainer
from tests.trainer.own import OWN
from tests.trainer.test_remote import listener, playing

ODD_NAME = "=[bold] $x^$ :smile:\n_run?"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    recipe = {
        "description": ODD_NAME,
        "game": {"id": "CartPole-v1", "wrappers": [Levelled]},
        "network": {"frames": 2, "encoder": {"kind": own.Encoder, "width": 5}, "memory": [own.Trace, "gru"]},
        "agent": {"kind": own.Imitator, "favourite": 1, "learning_rate": 0.02},
        "evaluation": {"episodes": 0},
    }
    return playcall_trainer.train(recipe, out=tmp_path_factory.mktemp("runs") / ODD_NAME, steps=1000)


def test_an_own_encoder_memory_and_agent_train_and_export(run):
    assert run.metrics[-1]["=loss, of\nimitation$^$"] < 0.05
    assert {space.name: space.shape for space in open_policy_file(run.policy).spec.state}["trace_1.trace"] == (64,)
    assert max(run.evaluate(episodes=3)["lengths"]) < 12


def test_a_file_outside_its_run_imports_only_what_the_user_allows(run, tmp_path):
    expected = run.evaluate(episodes=10)
    assert evaluated(run.folder) == expected
    for path in run.policy, max(run.folder.glob("checkpoints/*.pt")):
        copy = shutil.copy(path, tmp_path)
        with pytest.raises(BadInput, match=r'--allow-import "tests\.'):
            trainer("eval", copy)
        assert evaluated(copy, "--allow-import", "tests") == expected
    with pytest.raises(BadInput, match="--allow-import"):
        trainer("train", "cartpole-ppo", "--out", tmp_path / "next", "--set", f"start_from={copy}")


def test_a_game_that_only_a_stray_checkpoint_or_a_recording_names_is_not_imported(tmp_path):
    game, unscored = f"{OWN}:CartPole-v1", {"agent.rollout": 8, "evaluation.episodes": 0}
    trained = playcall_trainer.train("cartpole-ppo", out=tmp_path / "a", steps=64, set=unscored | {"game.id": game})
    stray = shutil.copy(max(trained.folder.glob("checkpoints/*.pt")), tmp_path)
    with pytest.raises(BadInput, match="--allow-import"):
        trainer("adapt", stray, "-o", tmp_path / "adapted.onnx", "--game-option", "max_episode_steps=5")

    ends, spec = np.arange(8) == 7, open_policy_file(trained.policy).spec
    steps = {"": np.zeros((8, 4), np.float32)}, {"": np.zeros(8, np.int64)}, np.ones(8, np.float32), ends, ends & False
    Recording(*steps, {"": np.zeros((0, 4), np.float32)}, spec=spec).save(tmp_path / "played.npz")
    trainer("train", "--from", tmp_path / "played.npz", "--agent", "bc", "--steps", 64, "--out", tmp_path / "clone")
    with pytest.raises(BadInput, match="--allow-import"):
        trainer("eval", tmp_path / "clone")


def test_a_users_text_stays_text(run, tmp_path):
    shown = ODD_NAME.replace("\n", "\\n")
    assert load_recipe(str(run.folder / "config.yaml")).description == ODD_NAME
    assert ""","'=loss, of\nimitation$^$",""" in (run.folder / "metrics.csv").read_text()

    plotted = trainer("plot", run.folder, "-o", tmp_path / f"{ODD_NAME}.svg")
    assert shown in plotted.stdout and plotted.stderr == f"Drew {tmp_path}/{shown}.svg\n"
    assert f"/{shown} -->" in (tmp_path / f"{ODD_NAME}.svg").read_text()

    policy = shutil.copy(run.policy, tmp_path / ODD_NAME)
    played = trainer("eval", policy, "--allow-import", "tests", "--episodes", 1, "--csv", tmp_path / "played.csv")
    assert all(word in played.stdout for word in shown.split())
    assert f"""\n"'{ODD_NAME}",0,""" in (tmp_path / "played.csv").read_text()


def test_an_own_algorithm_learns_from_multi_agent_and_remote_games():
    imitator = {"kind": f"{OWN}:Imitator", "favourite": 2, "learning_rate": 0.02}

    def losses(learner):
        agent = learner.agent
        return [loss for _ in range(8) for loss in agent.update(agent.collect()).values()]

    with closing(Learner(resolve_recipe({"game": HUNT, "agent": imitator}, "test"), torch.device("cpu"))) as learner:
        first, *_, last = losses(learner)
        assert last < first / 2
    with listener(imitator, copies=4, wait=True) as (learner, address), playing(address):
        first, *_, last = losses(learner)
        assert last < first / 2


@pytest.mark.filterwarnings("error")
def test_an_agent_may_extend_a_built_in_one():
    recipe = parse_recipe({"game": "CartPole-v1", "agent": f"{OWN}:Patient"}, "test")
    assert (recipe.agent.epochs, recipe.agent.built_in_kind()) == (2, "ppo")
    assert f"kind: {OWN}:Patient" in recipe_text(recipe)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("network.encoder", "absent.nets:Encoder", 'there is no module "absent.nets"'),
        ("network.encoder", f"{OWN}:Absent", 'has no "Absent"'),
        ("network.encoder", f"{OWN}:Patient", "is not a subclass of Module"),
        ("network.encoder", own.NoShape, "cannot be called with (shape)"),
        ("network.encoder", {"kind": own.Encoder, "widht": 3}, "unexpected keyword argument 'widht'"),
        ("network.encoder", own.NoForward, "needs a method forward(observations)"),
        ("network.encoder", own.Unflattened, "for [2, 4] gave torch.float32 [2, 1, 4]"),
        ("network.encoder", own.Branching, "cannot be exported to ONNX"),
        ("network.memory", "playcall_trainer:Cell", "does not define step"),
        ("network.memory", own.Forgetful, "has the `state_shapes` {'trace': [64]}, but gave {}"),
        ("agent", own.Imitation, "is not a subclass of AgentSettings"),
        ("game.wrappers", ["gymnasium.wrappers.TimeLimit"], "takes a class as module:Class"),
        ("game.wrappers", ["gymnasium.wrappers:TimeLimit"], "missing a required argument: 'max_episode_steps'"),
    ],
)
def test_a_class_that_does_not_fit_is_one_line_that_names_its_key_before_the_run(tmp_path, capfd, key, value, message):
    with pytest.raises(BadInput, match=rf'\A"{key}".*{re.escape(message)}.*\Z'):
        playcall_trainer.train("cartpole-ppo", out=tmp_path / "run", set={key: value})
    assert not (tmp_path / "run").exists() and capfd.readouterr() == ("", "")


def test_an_error_in_the_users_own_code_keeps_its_traceback(tmp_path, monkeypatch):
    with pytest.raises(ZeroDivisionError) as error:
        playcall_trainer.train("cartpole-ppo", out=tmp_path, set={"network.encoder": own.Buggy})
    assert error.traceback[-1].path.name == "own.py"

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", sys.path.copy())
    (tmp_path / "needy_nets.py").write_text("import absent_dependency")
    with pytest.raises(ModuleNotFoundError, match="absent_dependency") as error:
        playcall_trainer.train("cartpole-ppo", out="run", set={"network.encoder": "needy_nets:Encoder"})
    assert error.traceback[-1].path.name == "needy_nets.py"
