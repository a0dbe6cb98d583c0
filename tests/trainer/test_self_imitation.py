import numpy as np
import pytest
import torch
from torch.testing import assert_close

from playcall_trainer.experience.replay.episodes import EpisodeReplay, EpisodeReplaySettings
from playcall_trainer.objectives.policy_gradients import self_imitation_losses
from tests.games.toys import COUNTER
from tests.trainer.learners import learner, strict


def test_only_steps_that_beat_their_value_are_imitated():
    log_probs, values = (torch.tensor(each, requires_grad=True) for each in ([-0.5, -2.0], [1.0, 4.0]))
    policy_loss, value_loss = self_imitation_losses(log_probs, values, torch.tensor([3.0, 3.0]))
    assert (policy_loss.tolist(), value_loss.tolist()) == ([1, 0], [2, 0])
    (policy_loss + value_loss).sum().backward()
    assert (log_probs.grad.tolist(), values.grad.tolist()) == ([-2, 0], [-2, 0])


def replay_of(game, capacity, value, n_step=None):
    source = learner(game, {"discount": 0.5}, normalise=False).source
    settings = EpisodeReplaySettings(capacity=capacity, batch=200)
    return source, EpisodeReplay(settings, source.policy, source.games.count, value, n_step)


def eight(prediction):
    return torch.full_like(prediction.outputs["value"], 8)


@pytest.mark.parametrize(("n_step", "expected"), [(None, [2.1875, 2.375, 2.75, 3.5, 5]), (2, [3.5, 3.5, 3.5, 3.5, 5])])
def test_a_step_is_replayed_once_its_episode_ends_and_a_time_limit_bootstraps_from_the_value(n_step, expected):
    source, replay = replay_of({"id": COUNTER, "copies": 1}, 100, eight, n_step)
    for _ in range(4):
        replay.add(source.step(source.policy.sample))
    assert not replay.ready
    for _ in range(3):
        replay.add(source.step(source.policy.sample))
    batch = replay.sample()
    seen = batch.steps.observations["observation"].flatten().long()
    assert_close(batch.returns[0], torch.tensor(expected)[seen])
    assert set(batch.slots) == set(range(5))


@pytest.mark.parametrize("capacity", [12, 300])
def test_returns_match_brute_force_as_the_ring_turns(capacity):
    source, replay = replay_of(strict("shares"), capacity, eight)
    episodes, expected = [[], [], []], {}
    for _ in range(60):
        step = source.step(source.policy.sample)
        replay.add(step)
        for game, episode in enumerate(episodes):
            episode.append(
                (step.trajectory.observations["observation"][0, game, 0, 0].item(), step.timestep.rewards[game])
            )
            if step.timestep.ended[game]:
                total = 8.0 * step.timestep.truncated[game]
                while episode:
                    seen, reward = episode.pop()
                    expected[seen] = total = reward + 0.5 * total
        if replay.ready:
            batch = replay.sample()
            wanted = [expected[seen] for seen in batch.steps.observations["observation"][0, :, 0, 0].tolist()]
            np.testing.assert_allclose(batch.returns[0], wanted, atol=1e-5)
    assert len(expected) > 150


def test_imitation_alone_raises_the_value_to_the_return_and_never_lowers_it():
    weights = {"policy_weight": 0, "value_weight": 0, "learning_rate": 0.05, "discount": 0.5}
    settings = weights | {"kind": "a2c", "self_imitation": {"value_weight": 1, "replay": {"prioritised": True}}}
    agent = learner({"id": COUNTER, "options": {"increment": 0}, "copies": 2}, settings, units=[])
    values = []
    for _ in range(15):
        agent.update(rollout := agent.collect())
        values.append(rollout.outputs["value"][0, 0].item())
    assert values == sorted(values)
    assert values[0] == 0 and values[-1] > 1.9
