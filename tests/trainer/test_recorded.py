import shutil
from contextlib import closing

import numpy as np
import pytest
import torch

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games import make_games
from playcall_trainer.recipe.files import parse_recipe
from playcall_trainer.runs.learner import Learner
from playcall_trainer.tensors import concatenate
from tests.support.processes import python
from tests.support.servers import Server
from tests.trainer.commands import evaluated, settings, trainer


def learner(**document):
    return closing(Learner(parse_recipe(document, "test"), torch.device("cpu")))


def save(path, **arrays):
    path.parent.mkdir(exist_ok=True)
    np.savez(path, **arrays)
    return str(path)


def test_cloning_recorded_play_balances_the_pole_with_no_game_in_the_trainer(tmp_path, monkeypatch):
    with Server("--record", tmp_path / "recorded") as server:
        play = ["play", "cartpole-memory", "--episodes=64", "--games=64", "--seed=1000", "--sample"]
        python("-m", "playcall", *play, "--server", server.address)
        server.stop()
    with monkeypatch.context() as patch:
        patch.delattr("gymnasium.make")
        trainer("train", "cartpole-clone", "--from", tmp_path / "recorded", "--out", tmp_path / "clone")
    score = evaluated(tmp_path / "clone", "--episodes", 100)["mean_return"]
    assert score >= 450


@pytest.mark.parametrize(
    ("ending", "seen", "discounts", "finals"),
    [
        ({"dones": [0, 0, 1]}, [1, 2, 3, 1, 2, 3], [0.5, 0.5, 0] * 2, []),
        ({"truncated": [0, 0, 1], "next_obs": [[2], [3], [4]]}, [1, 2, 3, 1, 2, 3], [0.5] * 6, [4, 4]),
        ({"dones": [0, 0, 1], "timeouts": [0, 0, 1]}, [1, 2] * 3, [0.5] * 6, [3, 3, 3]),
    ],
)
def test_recorded_steps_reach_the_learner_with_their_actions_and_endings(tmp_path, ending, seen, discounts, finals):
    path = save(tmp_path / "own.npz", obs=[[1.0], [2.0], [3.0]], actions=[2, 0, 1], rewards=[10, 20, 30], **ending)
    document = {"episodes": {"path": path, "copies": 1}, "agent": {"kind": "dqn", "discount": 0.5}}
    with learner(**document, network={"last_action": True}) as own:
        steps = [own.source.step(own.agent.explore) for _ in range(6)]
    taken = [step.trajectory for step in steps]
    assert [step.observations["observation"].item() for step in taken] == seen
    assert [(step.actions.item(), step.rewards.item()) for step in taken] == [([2, 0, 1][n - 1], 10 * n) for n in seen]
    assert taken[1].observations["last_action"].flatten().tolist() == [0, 0, 1]
    assert [step.discounts.item() for step in taken] == discounts
    assert [step.finals.observations["observation"].item() for step in steps if step.finals] == finals


@pytest.mark.parametrize("agent", ["bc", "ddpg", "sac"])
def test_a_users_own_continuous_arrays_teach_the_right_action_in_the_games_units(tmp_path, agent):
    random = np.random.default_rng(0)
    observations = random.uniform(2, 8, (2000, 1))
    actions = observations if agent == "bc" else random.uniform(0, 10, (2000, 1))
    rewards = -np.abs(actions - observations)[:, 0]
    path = save(tmp_path / "own.npz", observations=observations, actions=actions, rewards=rewards, dones=np.ones(2000))
    spaces = {"observations": {"shape": [1]}, "actions": {"shape": [1], "low": 0, "high": 10}}
    own_keys = {
        "start": 500,
        "updates": 3,
        "replay": {"batch": 64},
        "learning_rate": 5e-4,
        "critic_learning_rate": 1e-2,
    }
    own_keys = {"rollout": 2} if agent == "bc" else own_keys
    with learner(episodes=path, spaces=spaces, agent={"kind": agent} | own_keys) as own:
        for _ in range(220):
            own.train_round()
    inputs = {"": torch.tensor([[3.0], [7.0]])}, {}, torch.zeros(2), torch.zeros(2).bool(), torch.full((2, 2), 0.5)
    assert own.policy(*inputs)[0][""].flatten().tolist() == pytest.approx([3, 7], abs=0.5)


def test_episodes_can_be_learnt_from_beside_a_game(tmp_path):
    path = save(tmp_path / "own.npz", obs=np.full((4, 4), 3.0), actions=[1] * 4, rewards=[7] * 4, dones=[0, 0, 0, 1])
    episodes = {"path": path, "copies": 2, "beside_game": True}
    with learner(
        game={"id": "CartPole-v1", "copies": 3}, episodes=episodes, agent={"kind": "dqn", "rollout": 30}
    ) as own:
        steps = concatenate([own.source.step(own.agent.explore).trajectory for _ in range(30)])
    assert (steps.rewards == torch.tensor([1, 1, 1, 7, 7])).all()
    assert steps.actions[:, 3:].all() and not steps.actions[:, :3].all()


def test_a_rollout_has_no_log_probability_for_a_recorded_action(tmp_path):
    path = save(tmp_path / "own.npz", obs=np.full((4, 4), 3.0), actions=[1] * 4, rewards=[7] * 4, dones=[0, 0, 0, 1])
    episodes = {"path": path, "copies": 2, "beside_game": True}
    with learner(game={"id": "CartPole-v1", "copies": 1}, episodes=episodes, agent="sac") as own:
        rollout = own.source.rollout(own.policy.sample, 3)
    assert rollout.log_probs.isnan().tolist() == [[False, True, True]] * 3


def test_arrays_alone_train_with_no_recipe_and_a_damaged_file_is_skipped(tmp_path):
    games, steps = make_games(GameSpec("CartPole-v1"), 1), []
    seen = games.reset(0)[""]
    for _ in range(2000):
        action = (seen[:, 2] + seen[:, 3] / 2 > 0).astype(int)
        timestep = games.step({"": action})
        steps.append((seen[0], action[0], timestep.ended[0]))
        seen = timestep.observations[""]
    save(tmp_path / "data/good.npz", **dict(zip(("obs", "actions", "dones"), zip(*steps, strict=True), strict=True)))
    (tmp_path / "data/half.npz").write_bytes((tmp_path / "data/good.npz").read_bytes()[:900])
    shutil.copy(tmp_path / "data/half.npz", tmp_path / "data/.being-written.npz")
    said = trainer("train", "--from", tmp_path / "data", "--steps", 15_000, "--out", tmp_path / "run").output
    assert "half.npz: it is damaged" in said and "being-written" not in said and "choices from 0 to 1" in said
    assert evaluated(tmp_path / "run", "--game", "CartPole-v1")["mean_return"] > 300


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--from", "missing"], "missing does not exist"),
        (["--from", "empty"], "holds no recorded episodes"),
        (["--from", "."], r"holds the episodes of \['a', 'b'\]"),
        (["--from", "a", "--agent", "ppo"], "ppo cannot learn from recordings; use dqn, ddpg, sac or bc"),
        (["--from", "a", "--agent", "dqn"], 'have no "rewards"'),
        (
            ["--from", "a", "--game", "CartPole-v1"],
            r"own.npz: the recorded observations have shape \[2\] per step, not \[4\]",
        ),
        (["--game", "CartPole-v1", "--agent", "bc"], "bc learns only from recorded"),
        (["cartpole-remote", *settings(spaces__actions__shape="[1]")], 'either "choices" or "shape"'),
    ],
)
def test_episodes_that_cannot_be_learnt_from_are_refused(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    for name in "ab":
        save(tmp_path / name / "own.npz", obs=np.ones((2, 2)), actions=[0, 1], dones=[0, 1])
    with pytest.raises(BadInput, match=message):
        trainer("train", *arguments)
    assert not (tmp_path / "runs").exists()


def test_the_bounds_of_actions_come_from_every_file_and_a_lone_cut_step_is_left_out(tmp_path):
    save(tmp_path / "a.npz", obs=[[1.0], [9.0]], actions=[[-2.0], [0.0]], dones=[1, 0])
    save(tmp_path / "b.npz", obs=[[2.0]], actions=[[5.0]], dones=[1])
    with learner(episodes=str(tmp_path), agent="bc") as own:
        assert [(space.low, space.high) for space in own.spaces.actions] == [((-2,), (5,))]
        assert own.agent.collect().observations["observation"].unique().tolist() == [1, 2]


def test_following_a_server_of_several_policies_takes_the_recordings_of_the_one_published(tmp_path, monkeypatch):
    episode = {"actions": [0, 1, 0], "rewards": [1.0] * 3, "terminated": [False, False, True]}
    save(tmp_path / "pole/1.npz", observations=np.ones((3, 4), np.float32), **episode)
    save(tmp_path / "other/2.npz", observations=np.ones((3, 7), np.float32), **episode)
    recipes = []
    monkeypatch.setattr("playcall_trainer.runs.training.train", lambda recipe, *_, **__: recipes.append(recipe))
    trainer("train", "--from", tmp_path, "--follow", "--publish", tmp_path / ".policies", "--name=pole")
    with closing(Learner(recipes[0], torch.device("cpu"))) as following:
        assert following.spaces.observations[0].shape == (4,)
        assert following.source.data_received == 1
