"""Acting through onnxruntime follows torch, and storing a round at once equals storing each step."""

import shutil

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from playcall_trainer.experience.actors.actor import Actor
from playcall_trainer.experience.rewards import RewardSettings, RewardShaper
from playcall_trainer.export.live import LiveGraph
from playcall_trainer.tensors import concatenate
from tests.trainer.acting import ACTING, PPO, REMEMBERING, experience
from tests.trainer.commands import learn, settings
from tests.trainer.compiling import ROUNDS
from tests.trainer.learners import learner, strict, trained
from tests.trainer.test_remote import LSTM, MASKED, listener, log_ratios, playing
from tests.trainer.test_resume import assert_same_run


@pytest.fixture
def graph_runs(monkeypatch):
    runs, run = [], LiveGraph.run
    monkeypatch.setattr(LiveGraph, "run", lambda graph, inputs: runs.append(graph) or run(graph, inputs))
    return runs


@pytest.mark.parametrize("name", ACTING)
def test_exported_acting_follows_torch_as_weights_normalisers_and_schedules_move(name, graph_runs):
    expected = experience(name, "cpu", exported=False)
    assert not graph_runs
    assert_close(experience(name, "cpu", exported=True), expected, rtol=1e-3, atol=1e-3)
    assert len(graph_runs) > 6 * ROUNDS


def test_an_actor_follows_each_load_for_any_number_of_agents_and_a_copy_keeps_its_own_weights(graph_runs):
    agent = learner({"id": "CartPole-v1", "copies": 3}, PPO, units=[16], noisy=True, **REMEMBERING)
    policy, random = agent.policy, np.random.default_rng(0)
    eager, exported, eager_past, exported_past = (Actor(policy, critics=True) for _ in range(4))
    assert exported.acting.export(policy.sample) is None
    exported_past.acting.share_export(exported.acting)
    exported_past.load(policy, policy.sample)

    def act(actor, *given):
        torch.manual_seed(0)
        step, outputs = actor.act(*given)
        return vars(step.inputs), step.actions, step.log_probs, vars(outputs)

    graph_runs.clear()
    for count in range(1, ROUNDS):
        trained(agent, rounds=1)
        # A weight that has moved to other memory must be followed too.
        for parameter in exported.policy.parameters():
            parameter.data = parameter.data.clone() if count % 4 == 0 else parameter.data
        with policy.parameter_noise():
            for actor in (eager, exported):
                actor.load(policy, policy.sample)
        state = {space.name: random.normal(size=(count, *space.shape)).astype("f") for space in policy.state_spaces}
        given = {"": random.normal(size=(count, 4)).astype("f")}, random.normal(size=count).tolist(), state
        assert_close(act(exported, *given), act(eager, *given), rtol=1e-4, atol=1e-4)
        assert_close(act(exported_past, *given), act(eager_past, *given), rtol=1e-4, atol=1e-4)
    assert len(graph_runs) == 2 * (ROUNDS - 1)


def test_an_exported_memory_and_its_frames_resume_to_the_same_weights(tmp_path):
    network = "{memory: gru, units: [8], frames: 2, last_action: true, last_reward: true}"
    brief = settings(compile="true", steps=640, evaluation="{episodes: 1, every: 640}", checkpoints="{every: 320}")
    arguments = ["cartpole-a2c", *brief, *settings(network=network, game__copies=4)]
    whole = learn(arguments, tmp_path / "whole")
    shutil.copytree(whole.path, tmp_path / "broken")
    for each in (whole.checkpoints()[-1], whole.best):
        (tmp_path / "broken" / each.relative_to(whole.path)).unlink()
    assert len(whole.checkpoints()) == 2
    assert_same_run(learn(arguments, tmp_path / "broken", resume=True), whole)


def test_a_users_explorer_is_called_at_every_step_even_beside_an_export():
    source, calls = learner({"id": "CartPole-v1", "copies": 2}).source, []

    def push_right(prediction, starts):
        calls.append(starts)
        return torch.ones_like(prediction.distribution.mode())

    assert "explorer of its own" in source.export_acting(push_right)
    assert source.export_acting(source.policy.sample) is None
    steps = concatenate([segment.trajectory for segment in source.segments(push_right, 30)])
    assert steps.actions.all() and steps.starts[1:].any() and torch.equal(torch.cat(calls), steps.starts)


def test_a_step_that_cannot_be_exported_stays_in_torch_and_draws_the_same_numbers():
    def actions(*, export):
        torch.manual_seed(0)
        agent = learner(strict("discrete"), PPO)
        agent.policy.network.head.register_forward_pre_hook(lambda _, given: None if given[0].sum() < 1e9 else given)
        if export:
            assert "the export failed" in agent.source.export_acting(agent.explore)
        return agent.collect().trajectory.actions

    assert torch.equal(actions(export=True), actions(export=False))


@pytest.mark.parametrize("capacity", [9, 60, 1000])
@pytest.mark.parametrize("network", [{"frames": 3}, {"memory": "gru"}])
def test_a_round_that_is_stored_at_once_leaves_the_replay_as_its_single_steps_would(capacity, network):
    def replay(play):
        torch.manual_seed(0)
        keys = {"capacity": capacity, "burn_in": 1, "prioritised": capacity == 60}
        agent = learner(strict("masked"), {"kind": "dqn", "replay": keys}, **network)
        for _ in range(3):
            for segment in play(agent):
                agent.replay.add(segment)
        return agent.replay.state_dict()

    at_once = replay(lambda agent: agent.source.segments(agent.explore, 25))
    assert at_once["_ring"]["steps"]["truncations"].any() or capacity == 9
    assert_close(at_once, replay(lambda agent: [agent.source.step(agent.explore) for _ in range(25)]))


def test_a_rounds_rewards_are_normalised_as_its_single_steps_would_be():
    torch.manual_seed(0)
    rewards, discounts = 1000 + torch.randn(3, 20, 4), 0.9 * (torch.rand(3, 20, 4) < 0.8)
    by_round, by_step = (RewardShaper(RewardSettings(normalise=True, scale=2), 4) for _ in range(2))
    for steps in zip(rewards, discounts, strict=True):
        expected = torch.stack([by_step(*step) for step in zip(*steps, strict=True)])
        assert_close(by_round.shape_steps(*steps, recurring=torch.zeros(20)), expected)
    assert_close(by_round.state_dict(), by_step.state_dict(), rtol=1e-5, atol=0)


def test_a_listening_trainer_answers_its_games_through_onnxruntime_with_each_rounds_weights(graph_runs):
    ppo = {"rollout": 8, "learning_rate": 0.02}
    with listener(ppo, MASKED, LSTM, copies=4, max_lag=0, wait=True) as (own, address):
        assert own.source.export_acting(own.agent.explore) is None
        with playing(address, masked=True) as game:
            for _ in range(ROUNDS):
                rollout = own.agent.collect()
                assert log_ratios(own.policy, rollout).max() < 1e-4
                own.agent.update(rollout)
                assert log_ratios(own.policy, rollout).max() > 1e-3
    assert len(graph_runs) > 8 * ROUNDS and all(action != age % 3 for age, action in game.decisions)
