import random
import signal
from contextlib import ExitStack

import gymnasium
import numpy as np
import psutil
import pytest
import torch

import playcall_trainer
from playcall.errors import BadInput
from playcall_trainer.experience.processes import GameFailed
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.training import TrainingRun
from tests.games.wrappers import WRAPPERS, Levelled
from tests.trainer.commands import learn, trainer

BRIEF = {"agent.rollout": 16, "agent.epochs": 1, "evaluation": {"every": 512, "episodes": 2}, "checkpoints.every": 512}


def pole():
    return Levelled(gymnasium.make("CartPole-v1"))


class Curriculum(playcall_trainer.Callback):
    def __init__(self):
        self.seen = []

    def on_start(self, run):
        self.seen.append(("start", run.steps, run.call("set_level", 1)))

    def on_report(self, run, metrics):
        if metrics["steps"] == 640:
            run.stop()

    def on_evaluation(self, run, mean_return):
        self.seen.append(("evaluation", run.steps, run.call("set_level", level=2)))

    def on_checkpoint(self, run, path):
        self.seen.append(("checkpoint", run.steps, path.exists()))


def process_state():
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    seeds = torch.get_rng_state().tolist(), random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    return handlers, seeds, torch.get_num_threads()


def test_a_script_trains_a_callable_steers_it_and_resumes_it(tmp_path, capfd, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    torch.set_num_threads(3)
    try:
        before, curriculum = process_state(), Curriculum()
        result = playcall_trainer.train(game=lambda: pole(), out=tmp_path, steps=900, set=BRIEF, callbacks=[curriculum])
        assert process_state() == before and capfd.readouterr() == ("", "")
    finally:
        torch.set_num_threads(1)
    assert curriculum.seen == [
        ("start", 0, [0] * 8),
        ("evaluation", 512, [1] * 8),
        ("checkpoint", 512, True),
        ("evaluation", 640, [2] * 8),
        ("checkpoint", 640, True),
    ]
    assert result.steps == 640 and result.policy.exists() and len(result.evaluate(episodes=5)["returns"]) == 5
    diagnostics = {"approximate_kl", "clip_fraction", "explained_variance", "gradient_norm", "learning_rate"}
    assert diagnostics < result.metrics[-1].keys()

    for command in ("train", "--resume", "--out"), ("eval",):
        with pytest.raises(BadInput, match="made by a Python callable"):
            trainer(*command, tmp_path)
    assert playcall_trainer.train(game=pole, out=tmp_path, resume=True).steps == 896


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "name a recipe"),
        ({"game": gymnasium.make("CartPole-v1")}, "or a callable that makes one"),
        ({"game": lambda: 5}, "returned a int, which is not a gymnasium.Env"),
        ({"game": pole, "set": {"game.wrappers": [lambda env: env]}}, "top-level classes"),
        ({"recipe": "cartpole-ppo", "device": "tpu"}, "the device is"),
        ({"recipe": "cartpole-ppo", "callbacks": [print]}, "playcall_trainer.Callback"),
        ({"recipe": "cartpole-ppo", "callbacks": [Curriculum()]}, 'have a method "set_level"'),
        ({"recipe": "pong-ppo", "set": {"game.wrappers": [Levelled]}}, "Atari games run in native code"),
        ({"recipe": "cartpole-a3c", "set": {"game.processes": 2}}, "makes its own games"),
    ],
)
def test_a_bad_argument_is_named(tmp_path, arguments, message):
    with pytest.raises(BadInput, match=message):
        playcall_trainer.train(**arguments, out=tmp_path)


SHORT = ["cartpole-ppo", "game.copies=3", "agent={rollout: 8, epochs: 1}", "steps=240", "checkpoints.every=120"]


def test_workers_play_the_same_episodes_as_one_process_and_resume_exactly(tmp_path):
    shared = [*SHORT, f"game.wrappers=[{WRAPPERS}:Levelled]", "evaluation={episodes: 3, every: 999}"]
    alone = learn(shared, tmp_path / "alone").load_last()
    folder = learn([*shared, "game.processes=2"], tmp_path / "workers")
    assert folder.load_best().spec.about == RunFolder(tmp_path / "alone").load_best().spec.about
    folder.checkpoints()[-1].unlink()
    with ExitStack() as resources:
        recipe = load_recipe(str(folder.config), ["evaluation.episodes=0"])
        run = TrainingRun(recipe, folder, torch.device("cpu"), resources, resume=True)
        run.learn([curriculum := Curriculum()])
    assert curriculum.seen[0] == ("start", 120, [0, 0, 0])
    torch.testing.assert_close(folder.load_last().weights, alone.weights, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("how", "message"), [("raises", "IndexError"), ("crashes", "ended with status -6"), ("hangs", "game.timeout")]
)
def test_a_worker_that_fails_ends_the_run_with_its_traceback_and_a_checkpoint(tmp_path, how, message):
    class Impatient(playcall_trainer.Callback):
        def on_start(self, _):
            run.learner.source.games.timeout = 2  # Not sooner, as the workers may be slow to start.

    (armed := tmp_path / "armed").touch()
    wrapper = f"game.wrappers=[{{id: '{WRAPPERS}:Fragile', options: {{how: {how}, armed: {armed}}}}}]"
    arguments = [*SHORT, wrapper, "game.processes=2", "evaluation.episodes=0"]
    folder, children = RunFolder(tmp_path / "run"), set(psutil.Process().children())
    with (
        pytest.raises(
            GameFailed, match=r'(?s)\nTraceback \(most recent call last\):.*wrappers\.py", line \d+,? in step'
        ) as failure,
        ExitStack() as resources,
    ):
        run = TrainingRun(load_recipe(arguments[0], arguments[1:]), folder, torch.device("cpu"), resources)
        run.learn([Impatient()] * (how == "hangs"))
    assert message in str(failure.value) and folder.load_last().steps == 87
    assert not [each for each in set(psutil.Process().children()) - children if "spawn_main" in str(each.cmdline())]
    if how == "hangs":
        armed.unlink()
        assert learn([*arguments, "game.timeout=500"], folder.path, resume=True).load_last().steps > 200
