import pytest
import torch

from playcall.errors import BadInput
from playcall_trainer.recipe.files import parse_recipe
from tests.games.toys import STRICT
from tests.trainer.teaching import assert_resumes_exactly, column, learner, learnt
from tests.trainer.teaching_games import CORRIDOR, STAIRS_FOR_TWO

QUICK = {"agent": {"rollout": 8, "epochs": 1, "minibatches": 1}, "network": {"units": [4]}, "curiosity": True}


def test_curiosity_finds_a_reward_that_random_play_does_not(tmp_path):
    runs = [learnt(tmp_path / str(on), game=CORRIDOR, curiosity=on, steps=25_000) for on in (False, True)]
    assert max(column(runs[0], "return")) < 0.1
    assert column(runs[1], "return")[-1] > 0.9


def test_the_games_rewards_and_the_critics_targets_are_left_alone():
    batches = []
    for weight in (0, 1):
        with learner(game=CORRIDOR, **QUICK | {"curiosity": {"weight": weight}}) as own:
            own.agent.optimise = lambda rollout, own=own: batches.append(own.agent._estimate_advantages(rollout)) or {}
            own.train_round()
    torch.testing.assert_close(batches[0].returns, batches[1].returns, rtol=0, atol=0)
    assert not torch.allclose(batches[0].advantages, batches[1].advantages)


@pytest.mark.parametrize(
    "keys",
    [
        {"game": {"id": STRICT, "options": {"spaces": "channels-last"}}},
        {"game": {"id": STRICT, "options": {"spaces": "masked"}}, "agent": "a2c"},
        {"game": STAIRS_FOR_TWO, "network": {"memory": "gru", "last_action": True, "last_reward": True}},
    ],
    ids=["pictures", "a2c", "multi-agent"],
)
def test_it_suits_any_observation_and_source(tmp_path, keys):
    assert column(learnt(tmp_path, steps=300, **QUICK | keys), "novelty")[-1] > 0


def test_a_curious_run_resumes_exactly(tmp_path):
    assert_resumes_exactly(tmp_path, game="CartPole-v1", steps=512, **QUICK)


def test_a_key_can_be_set_beneath_the_shorthand():
    recipe = parse_recipe(
        {"game": CORRIDOR, "curiosity": True, "imitate": "shown"}, "test", ["curiosity.weight=2", "imitate.batch=8"]
    )
    assert (recipe.curiosity.weight.start, recipe.imitate.path, recipe.imitate.batch) == (2, "shown", 8)


def test_an_algorithm_that_cannot_be_curious_is_refused():
    with pytest.raises(BadInput, match='dqn takes no "curiosity"; use ppo or a2c'):
        learner(game=CORRIDOR, agent="dqn", curiosity=True)
