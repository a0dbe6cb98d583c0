from contextlib import closing

import optuna
import psutil
import pytest
import torch
from torch.testing import assert_close

from playcall.errors import BadInput, PolicyFailed
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.runs.learner import Learner
from playcall_trainer.runs.storage.folder import RunFolder
from tests.trainer import one_update
from tests.trainer.commands import evaluated, running, settings, torchrun, trainer

TWO = "--nproc-per-node=2"


def test_two_ranks_keep_identical_weights_and_match_one_process_on_the_joined_batch(tmp_path):
    torchrun(tmp_path, TWO, "-m", one_update.__name__, tmp_path)
    first, second = (torch.load(tmp_path / f"{rank}.pt", weights_only=True) for rank in range(2))
    assert_close(first, second, rtol=0, atol=0)
    for kind in one_update.AGENTS:
        assert_close(first[0][kind], one_update.gradient_and_statistics(*one_update.prepare(kind)))


@pytest.mark.learning
def test_two_ranks_reach_the_cartpole_score_with_one_writer_and_resume_exactly(tmp_path):
    run = RunFolder(tmp_path / "run")
    train = [
        TWO,
        "-m",
        "playcall_trainer",
        "train",
        "cartpole-ppo",
        "--out",
        run.path,
        *settings(checkpoints__every=2000),
    ]
    assert torchrun(tmp_path / "first", *train).count("Exported") == 1
    assert len(list(run.path.glob("events.*"))) == 1
    assert evaluated(run.path, "--episodes", 100)["mean_return"] >= 495

    unbroken = run.load_last()
    first, second = (state["source"]["_observations"][""] for state in unbroken.ranks)
    assert first.shape == (8, 4) and not torch.equal(first, second)
    run.checkpoints()[-1].unlink()
    assert "Resuming" in torchrun(tmp_path / "second", *train, "--resume")
    assert_close(run.load_last().weights, unbroken.weights, rtol=0, atol=0)


def test_a3c_workers_move_the_shared_weights_by_themselves_and_are_watched():
    with closing(Learner(load_recipe("cartpole-a3c", ["steps=5000"]), torch.device("cpu"))) as learner:
        learner.train_round()
        agent = learner.agent
        (worker,) = agent._workers
        ours = agent.policy.network.head.logits.weight.clone()
        worker.join()
        assert worker.exitcode == 0 and 4700 < agent.shared.steps.value <= 5000
        assert not torch.allclose(agent.shared.policy.network.head.logits.weight, ours)
        agent.collect()
        assert_close(agent.policy.state_dict(), agent.shared.policy.state_dict(), rtol=0, atol=0)

    with closing(Learner(load_recipe("cartpole-a3c"), torch.device("cpu"))) as learner:
        learner.train_round()
        learner.agent.close()
        with pytest.raises(PolicyFailed, match="a3c worker ended"):
            learner.train_round()


POOR = """
game: CartPole-v1
steps: 3000
agent: {kind: ppo, rollout: 32, epochs: 4, minibatches: 1, learning_rate: 1e-7}
evaluation: {every: 1000, episodes: 8}
sweep:
  trials: 8
  space:
    agent.learning_rate: {low: 1e-4, high: 1e-2, log: true}
    agent.epochs: {low: 2, high: 6}
    network.units: [[16], [32, 32]]
"""


def test_a_sweep_survives_being_killed_and_improves_a_poor_recipe(tmp_path):
    recipe, out, url = tmp_path / "poor.yaml", tmp_path / "sweep", f"sqlite:///{tmp_path / 'shared.db'}"
    recipe.write_text(POOR)

    def finished():
        (name,) = optuna.get_all_study_names(url)
        trials = optuna.load_study(study_name=name, storage=url).trials
        return {trial.number: trial.params for trial in trials if trial.state.name in ("COMPLETE", "PRUNED")}

    arguments = "sweep", recipe, "--out", out, "--storage", url
    with running(*arguments, "--jobs", 2, until=lambda: any(out.glob("*/trial-4"))) as process:
        for worker in psutil.Process(process.pid).children():
            worker.kill()
    early = finished()
    assert 2 <= len(early) < 8
    trainer(*arguments)
    assert len(finished()) == 8 and early.items() <= finished().items()

    scores = []
    for each in (recipe, out / "best.yaml"):
        trainer("train", each, "--out", tmp_path / each.stem)
        scores.append(evaluated(tmp_path / each.stem, "--episodes", 30)["mean_return"])
    assert scores[1] > max(2 * scores[0], 100)


def test_a_sweep_keeps_its_study_in_a_folder_of_any_name(tmp_path):
    out = tmp_path / "lr=?%20 [a]#"
    brief = settings(steps=1, agent__epochs=1, evaluation__episodes=1, sweep__space="{seed: [1]}")
    trainer("sweep", "cartpole-ppo", "--out", out, "--trials", 1, *brief)
    assert list(tmp_path.iterdir()) == [out] and (out / "study.db").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("sweep.space={}", "a sweep needs keys"),
        ("sweep.space={agent.epoch: [1]}", 'did you mean "agent.epochs"'),
        ("sweep.space={agent.discount: {low: 0.5, high: 2}}", "less than or equal to 1"),
    ],
)
def test_a_bad_search_space_is_refused_before_any_trial(tmp_path, change, message):
    with pytest.raises(BadInput, match=message):
        trainer("sweep", "cartpole-ppo", "--out", tmp_path / "sweep", "--set", change)
    assert not list(tmp_path.iterdir())
