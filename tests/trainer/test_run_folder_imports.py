"""A run's folder vouches only for what its config.yaml names, whatever its other files say."""

import shutil
from dataclasses import replace

import pytest

import playcall_trainer
from playcall.errors import BadInput
from playcall_trainer.recipe.files import load_recipe, recipe_text
from playcall_trainer.runs.storage.folder import RunFolder
from tests.trainer import own
from tests.trainer.commands import evaluated, learn, trainer

BRIEF = {"agent.rollout": 8, "evaluation.episodes": 1, "evaluation.every": 64}
ASSIGNMENTS = [f"{key}={value}" for key, value in BRIEF.items()]
OWN_GAME = f"{own.__name__}:CartPole-v1"


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    """A run whose game and encoder are in a module of the user's."""
    changes = {"game.id": OWN_GAME, "network.encoder": {"kind": own.Encoder, "width": 5}}
    folder = tmp_path_factory.mktemp("named")
    return RunFolder(playcall_trainer.train("cartpole-ppo", out=folder, steps=64, set=BRIEF | changes).folder)


@pytest.fixture
def disguised(named, tmp_path):
    """The same files, beside a config.yaml that names no code."""
    folder = RunFolder(shutil.copytree(named.path, tmp_path / "run"))
    plain = load_recipe("cartpole-ppo", ASSIGNMENTS)
    folder.config.write_text(recipe_text(plain))
    return folder


def test_a_folder_vouches_for_what_its_config_names(named, tmp_path):
    for source in [named.path], [named.best], [named.path, "--checkpoint", "all"]:
        assert evaluated(*source, "--episodes", 1)["mean_return"] > 0
    trainer("adapt", named.path, "-o", tmp_path / "a.onnx", "--game-option", "max_episode_steps=5", "--shots", 0)


def test_no_command_imports_what_only_a_folders_other_files_name(disguised, tmp_path):
    run, output = disguised.path, ["-o", tmp_path / "out.onnx"]
    for command in [
        ["eval", run],
        *(["eval", run, "--checkpoint", which] for which in ("best", "last", "all")),
        ["eval", disguised.best],
        ["match", run, "random"],
        ["export", run, *output],
        ["export", disguised.best, *output],
        ["adapt", run, *output, "--game-option", "max_episode_steps=5"],
        ["train", "--out", run, "--resume"],
        ["train", "cartpole-ppo", "--out", tmp_path / "next", "--set", f"start_from={run}"],
    ]:
        with pytest.raises(BadInput, match=r'--allow-import "tests\.'):
            trainer(*command)
    for which in [], ["--checkpoint", "all"]:
        trainer("eval", run, *which, "--episodes", 1, "--allow-import", "tests")


def test_resuming_does_not_import_what_only_the_best_checkpoint_names(named, tmp_path):
    plain = learn(["cartpole-ppo", "steps=64", *ASSIGNMENTS], tmp_path / "run")
    shutil.copy(named.best, plain.best)
    with pytest.raises(BadInput, match=r'--allow-import "tests\.'):
        trainer("train", "--out", plain.path, "--resume", "--steps", 128)


def test_a_name_in_the_config_does_not_vouch_for_the_rest_of_its_module(named, tmp_path):
    folder = RunFolder(shutil.copytree(named.path, tmp_path / "run"))
    best = folder.load_best()
    other = replace(best.spec.game, id=f"pettingzoo:{own.__name__}:Encoder")
    replace(best, spec=replace(best.spec, game=other)).save(folder.best)
    with pytest.raises(BadInput, match=r'--allow-import "tests\.'):
        trainer("eval", folder.path, "--checkpoint", "best")
