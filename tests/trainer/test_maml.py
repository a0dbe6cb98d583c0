from dataclasses import replace

import pytest
import torch

from playcall.errors import BadInput
from playcall.formats.graph import graph_inputs
from playcall_trainer.agents.maml import FIRST_TRAINING_TASK, first_order_gradient
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.runs import adaptation
from tests.trainer.commands import learn, settings, trainer
from tests.trainer.learners import learner

FLAPPY = {"id": "playcall/Flappy-v0", "options": {"gravity": [0.5, 2]}, "copies": 2}


@pytest.mark.parametrize(
    ("shots", "at_initial", "expected"), [(0, False, -8), (1, False, -4), (3, False, -1), (3, True, -8)]
)
def test_the_gradient_on_a_quadratic(shots, at_initial, expected):
    """The loss is (w - 5) ** 2 from w = 1, and each inner step of 0.25 halves the gap."""
    weight = torch.tensor(1.0, requires_grad=True)

    def loss():
        return (weight - 5) ** 2, {}

    initial = [weight.detach().clone()]
    for _ in range(shots):
        weight.data -= 0.25 * torch.autograd.grad(loss()[0], weight)[0]

    assert first_order_gradient([weight], initial, loss, at_initial=at_initial) == ([expected], {})
    assert weight == 1


@pytest.mark.parametrize("inner", ["a2c", "ppo"])
def test_only_the_outer_step_stays_and_it_is_the_mean_over_fresh_tasks(inner):
    maml = {"kind": "maml", "tasks": 3, "shots": 2, "inner": {"kind": inner, "rollout": 4, "learning_rate": 0.1}}
    outer = {"learning_rate": 0.5, "optimiser": {"kind": "sgd", "clip_norm": None}}
    agent, tasks = learner(FLAPPY, maml | outer), []
    execute = agent.source._execute
    agent.source._execute = lambda actions: tasks.append(agent.source.games.spec.options["task"]) or execute(actions)
    before = [parameter.clone() for parameter in agent.policy.parameters()]
    results = agent.collect()
    assert all(map(torch.equal, before, agent.policy.parameters()))
    assert [tasks.count(task) for task in set(tasks)] == [(2 + 1) * 4] * 3
    assert min(tasks) >= FIRST_TRAINING_TASK
    agent.update(results)
    for at, (old, new) in enumerate(zip(before, agent.policy.parameters(), strict=True)):
        torch.testing.assert_close(new, old - 0.5 * sum(result.gradients[at] for result in results) / 3)


def test_adapt_exports_other_weights_for_the_new_task(tmp_path):
    run, adapted = tmp_path / "run", tmp_path / "adapted.onnx"
    trainer("train", "flappy-maml", "--out", run, *settings(steps=200, game__copies=2, agent__inner__rollout=8))
    trainer("adapt", run, "--game-option", "task=7", "--shots", 2, "-o", adapted)
    before, after = open_policy_file(run / "policy.onnx"), open_policy_file(adapted)
    assert after.spec.game.options == before.spec.game.options | {"task": 7}
    assert after.spec.about["shots"] == "2"
    feeds = {space.name: space.zeros(1) for space in graph_inputs(after.spec)}
    assert (before.run(feeds)["output.logits"] != after.run(feeds)["output.logits"]).all()

    with pytest.raises(BadInput, match="name the new task"):
        trainer("adapt", run, "-o", adapted)
    with pytest.raises(BadInput, match='"task" takes a whole number'):
        trainer("adapt", run, "--game-option", "task=moon", "-o", adapted)


def test_adapting_keeps_the_scale_of_the_rewards(tmp_path, monkeypatch):
    arguments = settings(steps=600, agent__rewards__normalise=True, evaluation="{episodes: 1, max_steps: 5}")
    run = learn(["flappy-a2c", *arguments], tmp_path)
    counts = []
    monkeypatch.setattr(
        adaptation, "inner_loop", lambda agent, _: counts.append(agent.source.reward_shaper.moments.count)
    )
    adapting = "--game-option", "gravity=2", "-o", tmp_path / "adapted.onnx"
    trainer("adapt", run.best, *adapting)
    assert counts.pop() == run.load_best().steps

    # In the first format, only a checkpoint that can be resumed held the scale.
    replace(run.load_best(), reward_statistics={}).save(run.best)
    trainer("adapt", run.path, *adapting)
    assert counts == [run.load_last().steps]
    with pytest.raises(BadInput, match="pass the run's folder"):
        trainer("adapt", run.best, *adapting)


def test_a_game_without_tasks_is_refused_before_a_folder_is_made(tmp_path):
    with pytest.raises(BadInput, match="task_option"):
        trainer("train", "--game", "CartPole-v1", "--agent", "maml", "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()
