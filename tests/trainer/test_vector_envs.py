"""Vector environments give the same experience in every autoreset mode."""

from contextlib import closing
from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorWrapper
from gymnasium.wrappers.vector import NormalizeObservation

from playcall.errors import BadInput
from playcall.formats.spec import CALLABLE_GAME, GameSpec
from playcall.games import capped, make_games
from playcall.games.episodes import play_episodes
from playcall_trainer import train
from playcall_trainer.recipe.files import parse_recipe
from playcall_trainer.recipe.schema import game_factory
from playcall_trainer.runs.learner import Learner


class Count(gymnasium.Env):
    """Shows how many steps it has taken, and pays as much. Action 1 ends it, and a time limit comes after 3 steps."""

    observation_space = gymnasium.spaces.Box(0, 9, (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, limit=3):
        self.limit = limit

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.steps += 1
        return np.float32([self.steps]), float(self.steps), action == 1, self.steps == self.limit, {}


def counts(mode, num_envs, limit=3):
    # Playcall cannot reset one copy of a wrapped vector, so its copies rest.
    if mode == "resting":
        return VectorWrapper(counts("NEXT_STEP", num_envs, limit))
    return SyncVectorEnv([partial(Count, limit)] * num_envs, autoreset_mode=AutoresetMode[mode])


def game(factory, **options):
    return GameSpec(CALLABLE_GAME, options, factory=factory)


def learner(factory, agent="ppo"):
    with game_factory(factory):
        recipe = parse_recipe({"game": {"id": CALLABLE_GAME, "copies": 4}, "agent": agent}, "test")
        return closing(Learner(recipe, torch.device("cpu")))


MODES = pytest.mark.parametrize("mode", ["NEXT_STEP", "SAME_STEP", "DISABLED", "resting"])


@MODES
def test_a_rollout_holds_only_real_steps_and_bootstraps_from_final_observations(mode):
    with learner(partial(counts, mode)) as own:
        rollout = own.source.rollout(own.policy.sample, 64)
        own.policy.update_statistics(rollout.trajectory.observations)
        rollout = own.source.rollout(own.policy.sample, 64)
        value_of_final = own.policy.predict({"observation": torch.full((1, 1, 1, 1), 3.0)}, {}).outputs["value"]
    steps = rollout.trajectory
    seen, ended = steps.observations["observation"].flatten(1), steps.actions[..., 0] == 1
    assert set(seen.flatten().tolist()) == {0, 1, 2}
    assert torch.equal(steps.rewards, seen + 1) and torch.equal(steps.starts, seen == 0)
    assert torch.equal(steps.discounts == 0, ended)
    timed_out = (seen == 2) & ~ended
    assert timed_out.any() and torch.equal(steps.truncations[:-1], timed_out[:-1])
    assert torch.allclose(rollout.next_values[timed_out], value_of_final.detach(), atol=1e-6)


@MODES
def test_a_score_leaves_out_the_step_that_resets(mode):
    first_observations = []

    def player(observations, rewards, starts):
        first_observations.extend(observations[""][starts, 0].tolist())
        return {"": np.array([0, 1])}

    with closing(make_games(game(partial(counts, mode)), 2)) as games:
        played = play_episodes(games, player, 6, 0)
    assert (played.returns, played.lengths) == ([6, 1] * 3, [3, 1] * 3)
    assert set(first_observations) == {0}


@pytest.mark.parametrize("mode", ["NEXT_STEP", "resting"])
def test_an_evaluation_never_waits_for_ever_on_a_vector(mode):
    with closing(make_games(capped(game(partial(counts, mode), limit=0), 5), 2)) as games:
        play = partial(play_episodes, games, lambda *_: {"": np.zeros(2, int)}, 4, 0)
        if mode == "resting":
            with pytest.raises(BadInput, match="an episode went past 5 steps"):
                play()
        else:
            assert play().lengths == [5] * 4


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_masks_in_a_vectors_info_are_read(mode):
    options = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}, "max_episode_steps": 2}
    taxi = gymnasium.make("Taxi-v4").unwrapped
    with closing(make_games(GameSpec("Taxi-v4", options), 3)) as games:
        games.reset(0)
        *_, step = [games.step({"": np.zeros(3, int)}) for _ in range(2)]
    for seen in (step.observations, step.final_observations):
        assert np.array_equal(seen["action_mask"], [taxi.action_mask(state) for state in seen["observation"]])


@pytest.mark.parametrize(
    ("factory", "agent", "message"),
    [
        (partial(counts, "resting"), "reinforce", "give it the autoreset mode SAME_STEP"),
        (lambda: NormalizeObservation(counts("NEXT_STEP", 2)), "ppo", "NormalizeObservation learns statistics"),
    ],
)
def test_a_vector_that_would_give_a_wrong_result_is_refused(factory, agent, message):
    with pytest.raises(BadInput, match=message), learner(factory, agent):
        pass


def test_a_vector_of_a_fixed_size_is_learnt_and_scored(tmp_path):
    keys = {"agent.rollout": 32, "agent.learning_rate": 3e-3, "evaluation.every": 10**6}
    result = train(game=lambda: gymnasium.make_vec("CartPole-v1", 32), steps=12_000, set=keys, out=tmp_path)
    assert result.evaluate(8)["mean_return"] > 100


@pytest.mark.envpool
def test_an_envpool_task_is_seeded_and_reset_at_once():
    with closing(make_games(capped(GameSpec("envpool:CartPole-v1"), 30), 4)) as games:
        first, again, other = (games.reset(seed)[""] for seed in (1, 1, 9))
        steps = [games.step({"": np.array([0, 1, time % 2, time % 2])}) for time in range(60)]
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert all((step.rewards == 1).all() for step in steps)
    assert all((abs(step.observations[""][step.ended]) <= 0.05).all() for step in steps)
    finals = np.concatenate([step.final_observations[""] for step in steps if step.truncated.any()])
    assert (abs(finals).max(1) > 0.05).all()
