import numpy as np
import pytest
import torch
from torch.testing import assert_close

from playcall_trainer.experience.replay.samplers import PrioritisedSampler
from playcall_trainer.objectives.values import weighted_mean
from playcall_trainer.tensors import concatenate, select
from tests.games.toys import COUNTER
from tests.trainer.learners import learner, strict


def filled(game, steps, n_step=3, replay=None, **network):
    """An agent that has played and not learnt, with every step that it took."""
    settings = {"kind": "dqn", "discount": 0.9, "n_step": n_step, "replay": {"batch": 200} | (replay or {})}
    agent = learner(game, settings, normalise=False, **network)
    played = [agent.source.step(agent.explore) for _ in range(steps)]
    for step in played:
        agent.replay.add(step)
    return agent, played


def brute_force(played, time, game, n):
    """The reward sum, the discount and the view that a step should bootstrap from, by walking what was played."""
    total, discount = 0.0, 1.0
    for now in range(time, time + n):
        step = played[now].trajectory
        total, discount = total + discount * step.rewards[0, game], discount * step.discounts[0, game]
        if step.truncations[0, game]:
            return total, discount, select(played[now].finals.observations, (0, int(step.truncations[0, :game].sum())))
        if discount == 0 or (now + 2 == len(played) and not played[-1].trajectory.truncations[0, game]):
            break
    return total, discount, select(played[now + 1].trajectory.observations, (0, game))


@pytest.mark.parametrize("prioritised", [False, True])
@pytest.mark.parametrize("capacity", [45, 1000])
def test_transitions_match_brute_force_across_episodes_and_the_write_head(capacity, prioritised):
    replay = {"capacity": capacity, "prioritised": prioritised}
    agent, played = filled(strict("masked"), 60, replay=replay, frames=3, last_action=True, last_reward=True)
    history = concatenate([step.trajectory for step in played])
    assert history.truncations.any() and (history.discounts == 0).any()
    boards = history.observations["observation.board"][:, :, 0]
    batch, times = agent.replay.sample(), set()
    for column in range(200):
        seen = select(batch.inputs_now, (0, column))
        ((time, game),) = (boards == seen["observation.board"][0]).all(-1).nonzero().tolist()
        total, discount, following = brute_force(played, time, game, 3)
        assert_close(seen, select(agent.policy.preprocessor(history.observations), (time, game)))
        assert_close((batch.sums[0, column], batch.discounts[0, column]), (total, discount))
        assert_close(batch.actions[0, column], history.actions[time, game])
        if discount:
            assert_close(batch.inputs_next["observation.board"][0, column], following["observation.board"])
            assert_close(batch.inputs_next["last_action"][0, column], following["last_action"])
        times.add(time)
    assert max(times) >= 58 and (min(times) >= 60 - 17 if capacity == 45 else min(times) < 5)


@pytest.mark.parametrize("burn_in", [0, 3])
@pytest.mark.parametrize("memory", ["lstm", "stack"])
def test_sequences_replay_what_acting_gave_and_bootstrap_from_the_right_row(memory, burn_in):
    replay = {"capacity": 75, "sequence_length": 5, "burn_in": burn_in, "batch": 40}
    agent, played = filled(strict("masked"), 50, replay=replay, frames=2, memory=memory)
    history = concatenate([step.trajectory for step in played])
    acted = torch.cat([step.prediction.outputs["q_values"] for step in played])
    batch, network = agent.replay.sample(), agent.policy.network
    now = batch.now(network).outputs["q_values"]
    following = batch.next(network, lambda prediction: prediction.outputs["q_values"])
    assert 0 < batch.weights.mean() < 1
    for row, column in batch.weights.nonzero().tolist():
        board = batch.inputs_now["observation.board"][row, column]
        ((time, game),) = (history.observations["observation.board"] == board).flatten(2).all(-1).nonzero().tolist()
        total, discount, stacked = brute_force(played, time, game, 3)
        assert_close(now[row, column], acted[time, game])
        assert_close((batch.sums[row, column], batch.discounts[row, column]), (total, discount))
        later = (history.observations["observation.board"] == stacked["observation.board"]).flatten(2).all(-1)
        if discount and later.any():
            assert_close(following[row, column], acted[later][0])


def test_padding_does_not_change_a_loss():
    losses, weights = torch.tensor([2.0, 4.0, 1e6]), torch.tensor([1.0, 0.5, 0.0])
    assert weighted_mean(losses, weights) == weighted_mean(losses[:2], weights[:2]) == 2


def test_a_frame_is_stored_once_as_bytes():
    agent, _ = filled(strict("channels-last"), 2, replay={"capacity": 300}, frames=4)
    frames = agent.replay._ring.stored.observations["observation"]
    assert frames.dtype == torch.uint8 and frames.shape[1:] == (22, 20, 3) and len(frames) < 320


def test_combined_replay_has_the_newest_transition_in_every_batch():
    agent, _ = filled({"id": COUNTER, "copies": 1}, 104, replay={"batch": 2, "combined": True})
    batches = [agent.replay.sample() for _ in range(30)]
    assert {batch.slots[0] for batch in batches} == {122}  # 102 steps and 20 final observations came before it.
    assert len({batch.slots[1] for batch in batches}) > 15


def test_priorities_set_the_chances_and_weights_undo_them():
    sampler = PrioritisedSampler(30, exponent=0.5)
    slots = np.array([0, 7, 8, 29])
    sampler.activate(slots)
    sampler.reprioritise(slots, torch.tensor([1.0, -4.0, 9.0, 16.0]))
    sampler.deactivate(slots[2:3])
    sampler.activate(np.array([15]))
    counts = np.bincount(sampler.draw(22_000), minlength=30)
    assert np.flatnonzero(counts).tolist() == [0, 7, 15, 29]
    np.testing.assert_allclose(counts[[0, 7, 15, 29]], [2000, 4000, 8000, 8000], rtol=0.06)
    np.testing.assert_allclose(sampler.weights(np.array([0, 7, 29]), 1.0), [1, 1 / 2, 1 / 4], rtol=1e-5)


def test_a_surprising_transition_is_replayed_more():
    agent, _ = filled({"id": COUNTER, "copies": 1}, 20, replay={"prioritised": True})
    batch = agent.replay.sample()
    agent.replay.reprioritise(batch, torch.tensor(np.where(batch.slots == 2, 1e4, 1.0))[None])
    agent.collect()
    again = agent.replay.sample()
    older = np.isin(again.slots, batch.slots)
    assert (again.slots[older] == 2).mean() > 0.8
    assert again.weights[0, again.slots == 2].max() < again.weights[0, older & (again.slots != 2)].min()
