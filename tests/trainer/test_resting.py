"""The step in which a vector's copy rests reaches neither a replay buffer, nor a memory, nor the clock."""

from contextlib import closing
from functools import partial

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from playcall.errors import BadInput
from playcall.games import make_games
from playcall_trainer.experience.resting import RestingVectorSource
from playcall_trainer.recipe.files import parse_recipe
from playcall_trainer.schedules import Clock
from tests.trainer.test_vector_envs import Count, counts, game


@pytest.fixture
def build():
    with closing(make_games(game(partial(counts, "resting")), 4)) as games:

        def agent(settings, **network):
            torch.manual_seed(0)
            recipe = parse_recipe({"game": "CartPole-v1", "agent": settings, "network": network}, "test")
            policy, own = recipe.build_policy(games.observations, games.actions), recipe.agent
            return own.build(RestingVectorSource(games, policy, Clock(1000), 0, own.discount, own.rewards))

        yield agent


def test_a_replay_buffer_trains_on_real_steps_and_bootstraps_from_final_observations(build):
    settings = {"kind": "dqn", "rollout": 7, "n_step": 1, "discount": 0.5, "replay": {"batch": 500}}
    agent = build(settings, normalise=False, frames=2)
    for _ in range(9):
        agent.collect()
    batch = agent.replay.sample()
    (now, before), (then, kept) = (each["observation"][0, :, :, 0].T for each in (batch.inputs_now, batch.inputs_next))
    assert set(now.tolist()) == {0, 1, 2} and torch.equal(before, (now - 1).clamp(min=0))
    assert_close((then, kept, batch.sums[0]), (now + 1, now, now + 1))
    assert torch.equal(batch.discounts[0], 0.5 * (batch.actions[0, :, 0] == 0))
    assert 0 <= agent.clock.steps - agent.replay._ring.complete.sum() <= 4
    assert set(agent.source.episode_returns) == {1, 3, 6}


def test_a_recurrent_rollout_replays_as_it_was_played_and_only_its_steps_are_counted(build):
    agent = build({"kind": "ppo", "rollout": 20}, memory="lstm", last_action=True, last_reward=True, normalise=False)
    *_, rollout = (agent.collect() for _ in range(3))
    steps = rollout.trajectory
    replayed = agent.policy.predict(steps.observations, steps.first_state, steps.starts)
    assert_close(replayed.outputs, rollout.outputs)
    assert_close(replayed.distribution.log_prob(steps.actions), rollout.log_probs)
    assert agent.clock.steps == agent.source.steps_played == 3 * 20 * 4

    # An episode that meets its time limit took action 0 three times, so each ends with the same inputs and state.
    timed_out = rollout.next_values[:-1][steps.truncations[:-1]]
    seen = torch.arange(4.0)[:, None, None]
    pushed = torch.tensor([[0.0, 0.0], *[[1.0, 0.0]] * 3])[:, None]
    episode = {"observation": seen[..., None], "last_action": pushed, "last_reward": seen}
    final_value = agent.policy.predict(episode, agent.policy.initial_state(1)).outputs["value"][-1]
    assert len(timed_out)
    assert_close(timed_out, final_value.expand_as(timed_out))


def test_a_terminal_observation_may_have_blown_up(build, monkeypatch):
    step = Count.step

    def blow_up(env, action):
        observation, *rest = step(env, action)
        return observation * np.float32(np.nan if action == 1 else 1), *rest

    monkeypatch.setattr(Count, "step", blow_up)
    rollout = build({"kind": "ppo", "rollout": 20}).collect()
    assert (rollout.trajectory.discounts == 0).any() and rollout.next_values.isfinite().all()


def test_single_steps_are_refused(build):
    agent = build({"kind": "ppo"})
    with pytest.raises(BadInput, match="autoreset mode SAME_STEP"):
        agent.source.step(agent.explore)
