"""A compiled update does what the eager one does, and `compile` chooses between them."""

import gc
import shutil
import weakref
from contextlib import closing
from pathlib import Path

import pytest
import torch

from playcall.errors import BadInput
from playcall_trainer.agents.shared.compiled import segment
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.runs.devices import preserved_torch_state
from playcall_trainer.runs.learner import Learner
from tests.trainer.commands import learn, settings
from tests.trainer.compiling import COMPILED, assert_follows_eager
from tests.trainer.learners import learner, trained
from tests.trainer.test_resume import assert_same_run

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize("name", COMPILED)
def test_a_compiled_update_follows_the_eager_one_as_schedules_and_normalisers_move(name):
    assert_follows_eager(name, "cpu")


def rounds_of(name, *assignments, rounds=1):
    run = Learner(load_recipe(name, assignments), torch.device("cpu"))
    for _ in range(rounds):
        run.train_round()
    run.close()
    return run


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["cartpole-ppo", "steps=100000"], "updates are compiled"),
        (["cartpole-ppo", "steps=1000"], "too short"),
        (["cartpole-ppo", "steps=1000", "compile=true"], "Acting and updates are compiled"),
        (["cartpole-ppo", "compile=false"], '"compile" is false'),
        (["cartpole-ppo", "agent.target_kl=0.01"], "agent.target_kl"),
        (["cartpole-ppo", "agent.optimiser.kind=rmsprop"], "not rmsprop"),
        (["cartpole-ppo", "compile=true", "precision=bfloat16"], "only float32"),
        (["cartpole-ppo", "compile=true", "agent.kind=tests.trainer.own:Patient"], "own:Patient"),
        (["fourrooms-nec", "compile=true"], "at each step"),
        (["cartpole-sarsa", "steps=1000"], "sarsa has no compiled update"),
    ],
)
def test_a_run_says_once_what_it_chose(arguments, said, capsys):
    step = rounds_of(*arguments, rounds=2).agent.gradient_step
    assert capsys.readouterr().err.count(said) == 1
    assert bool(step and step.compiled) == ("are compiled" in said)


def test_a_compiled_run_takes_torchs_threads_only_until_it_ends(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    with preserved_torch_state("cpu"):
        torch.set_num_threads(2)
        with closing(Learner(load_recipe("cartpole-ppo"), torch.device("cpu"))) as run:
            run.train_round()
            assert torch.get_num_threads() == 1
        assert torch.get_num_threads() == 2


def test_compile_takes_only_its_three_values():
    with pytest.raises(BadInput, match=r"compile.*auto"):
        load_recipe("cartpole-ppo", ["compile=fast"])


@pytest.fixture
def cannot_build(monkeypatch):
    """The step is traced, which moves the weights, and then onnxruntime refuses its graph."""
    monkeypatch.setattr(segment, "_OPSET", 999)


def test_auto_goes_on_eagerly_and_loses_nothing_if_the_update_cannot_be_built(cannot_build, capsys):
    arguments = "cartpole-ppo", "steps=100000"
    fallen_back = rounds_of(*arguments)
    assert "warning: updates run eagerly, because they could not be compiled" in capsys.readouterr().err
    eager = rounds_of(*arguments, "compile=false")
    torch.testing.assert_close(fallen_back.weights(), eager.weights(), rtol=0, atol=0)


def test_true_stops_with_the_cause_if_the_update_cannot_be_built(cannot_build):
    with pytest.raises(BadInput, match=r'could not be compiled: .*999.*set "compile" to auto or false'):
        rounds_of("cartpole-ppo", "compile=true")


BRIEF = settings(compile="true", steps=600, evaluation="{episodes: 1, every: 600}", checkpoints="{every: 300}")
REPLAY = settings(agent__start=100, agent__rollout=4, agent__updates=1, agent__replay__batch=16, network__units=[16])


@pytest.mark.parametrize(
    "arguments",
    [
        ["cartpole-ppo", *settings(game__copies=2, agent__epochs=2, agent__minibatches=3)],
        ["cartpole-dqn", *REPLAY, *settings(agent__replay__prioritised=True, network__noisy=True)],
        ["pendulum-sac", *REPLAY],
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_compiled_run_resumes_to_the_same_weights_bit_for_bit(tmp_path, arguments):
    whole = learn([*arguments, *BRIEF], tmp_path / "whole")
    shutil.copytree(whole.path, tmp_path / "broken")
    _, *later = whole.checkpoints()
    assert later
    for each in (*later, whole.best):
        (tmp_path / "broken" / each.relative_to(whole.path)).unlink()
    assert_same_run(learn([*arguments, *BRIEF], tmp_path / "broken", resume=True), whole)


def test_a_run_of_an_earlier_release_stays_eager_until_it_is_told_otherwise(tmp_path, capsys):
    run = Path(shutil.copytree(STORED / "checkpoint-2" / "dqn", tmp_path / "run"))
    for steps in (112, 160):
        learn([str(run / "config.yaml"), f"steps={steps}"], run, resume=True)
        assert "an earlier release began this run" in capsys.readouterr().err
    learn([str(run / "config.yaml"), "steps=208", "compile=true"], run, resume=True)
    assert "updates are compiled" in capsys.readouterr().err


def test_a_compiled_algorithm_frees_its_replay_buffer_as_soon_as_it_is_dropped():
    agent = learner("CartPole-v1", {"kind": "dqn", "start": 0})
    agent.gradient_step.compile(pytest.fail)
    replay = weakref.ref(trained(agent).replay)
    gc.collect()
    gc.disable()
    try:
        del agent
        assert replay() is None
    finally:
        gc.enable()
