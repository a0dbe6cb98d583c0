import pytest
import torch
from torch.testing import assert_close

from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.runs.storage.logs import read_metrics
from tests.trainer.commands import settings, trainer
from tests.trainer.learners import learner, strict

PERIOD = 4


def played(share):
    """An agent that has not learnt, with each game's episodes as lists of steps."""
    one_step = {"batch": 400, "sequence_length": 1}
    given = {"kind": "hierarchical", "period": PERIOD, "game_reward_share": share, "discount": 0.5, "rollout": 50}
    agent = learner(strict("masked"), given | {"replay": one_step, "meta": {"n_step": 1, "replay": one_step}})
    agent.policy.update_statistics(agent.source.peek().observations)
    steps, store = [], agent.store
    agent.store = lambda step: (steps.append(step), store(step))
    agent.collect()
    episodes = []
    for game in range(3):
        for step in steps:
            if step.trajectory.starts[0, game]:
                episodes.append((game, []))
            episodes[-1][1].append(step)
    return agent, episodes


def goal(step, game):
    return step.prediction.outputs["goal"][0, game].item()


def test_a_goal_is_credited_with_the_rewards_of_just_the_steps_it_governed():
    agent, episodes = played(share=1)
    expected = []
    for game, steps in episodes:
        for start in range(0, len(steps), PERIOD):
            governed = steps[start : start + PERIOD]
            (chosen,) = {goal(step, game) for step in governed}
            discount = 0.5 ** len(governed) * (not governed[-1].timestep.terminated[game])
            seen = steps[start - 1].prediction.features[0, game].sum().item() if start else 0
            expected.append([seen, chosen, sum(step.timestep.rewards[game] for step in governed), discount])
    batch = agent.meta_replay.sample()
    found = [batch.inputs["observation"][0].sum((1, 2)), batch.actions[0, :, 0], batch.sums[0], batch.discounts[0]]
    gaps = (torch.stack(found, 1)[:, None] - torch.tensor(expected).float()).abs().amax(-1)
    assert gaps.amin(1).max() < 1e-5
    assert len(gaps.argmin(1).unique()) > 0.85 * len(expected)
    assert len({chosen for _, chosen, *_ in expected}) == 4


@pytest.mark.parametrize("share", [0, 0.25])
@torch.no_grad()
def test_the_controller_is_rewarded_with_the_rise_in_the_best_value_and_its_share(share):
    agent, episodes = played(share)

    def best_value(features, step):
        prediction = agent.policy.network.manager.predict_goals(features[0], step.trajectory.first_state)
        return prediction.outputs["q_values"][0].amax(-1)

    expected = {}
    for game, steps in episodes:
        for step, following in zip(steps, [*steps[1:], None], strict=True):
            reward = share * step.trajectory.rewards[0, game]
            if following:
                after, before = (best_value(each.prediction.features, following) for each in (following, step))
                reward = reward + (after - before)[game]
            seen = agent.policy.preprocessor(step.trajectory.observations)["observation.board"][0, game].sum().item()
            expected[seen] = torch.stack([reward, torch.tensor(goal(step, game))])
    batch = agent.replay.sample()
    wanted = torch.stack([expected[board.sum().item()] for board in batch.inputs["observation.board"][0]])
    assert_close(torch.stack([batch.sums[0], batch.inputs["goal"][0].argmax(-1)], 1), wanted)
    assert wanted[:, 0].count_nonzero() > 250


def test_the_goal_and_the_countdown_are_state_and_the_controller_heeds_the_goal():
    policy = learner(strict("discrete"), {"kind": "hierarchical", "period": 3}).policy
    observations, rewards, state = {"": torch.zeros(2).long()}, torch.zeros(2), policy.initial_state(2)
    state |= {"goal": torch.eye(4)[:2], "countdown": torch.tensor([[2.0], [2.0]])}
    countdowns = []
    for step in range(5):
        _, state, outputs = policy(observations, state, rewards, rewards.bool(), torch.rand(2, policy.noise_size))
        countdowns.append(state["countdown"][0].item())
        assert torch.equal(*outputs["q_values"]) == torch.equal(*outputs["goal"]) == (step >= 2)
    assert countdowns == [1, 0, 2, 1, 0]


def test_it_runs_on_space_invaders(tmp_path):
    brief = settings(steps=200, game__copies=2, agent__start=100, agent__replay="{capacity: 500, batch: 2}")
    trainer("train", "spaceinvaders-hierarchical", "--out", tmp_path, *brief, *settings(evaluation="{episodes: 0}"))
    *_, last = read_metrics(tmp_path / "metrics.csv")
    assert last["q_loss"] > 0 and last["meta_q_loss"] > 0
    assert {"goal", "countdown"} <= {space.name for space in open_policy_file(tmp_path / "policy.onnx").spec.state}
