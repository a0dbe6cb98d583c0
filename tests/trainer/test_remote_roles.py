"""Several policies, and self-play, in one listening trainer."""

import shlex

import pytest
import torch

import playcall
import playcall_trainer
from playcall.errors import BadInput
from playcall_trainer.runs.storage.folder import RunFolder
from tests.trainer.commands import evaluated
from tests.trainer.test_launch import COIN, QUICK, game
from tests.trainer.test_remote import listener
from tests.trainer.test_remote_teaching import collecting, no_export, step  # noqa: F401

ROLES = {"caller": {"spaces": COIN}, "liar": COIN | {"observations": {"coin": {"shape": [2]}}}}


def test_two_roles_learn_in_one_run_and_share_its_steps_by_their_play(tmp_path):
    launch, out = game(tmp_path / "copies", "roles"), tmp_path / "run"
    recipe = {"policies": ROLES, "curriculum": [{"parameters": {"level": 7}}]} | QUICK
    run = playcall_trainer.train(recipe, launch=launch, out=out, steps=6000, publish=tmp_path / "policies")
    caller, liar = run.policies.values()
    assert (caller.steps, liar.steps) == pytest.approx((4500, 1500), abs=300)
    assert liar.metrics[-1]["stats/level"] == 7
    assert sorted(each.parent.name for each in tmp_path.glob("policies/*/1.onnx")) == ["caller", "liar"]
    found = evaluated(out, "--launch", shlex.join(launch))["policies"]
    assert {name: each["mean_return"] for name, each in found.items()} == {"caller": 2, "liar": 2}
    assert evaluated(out / "liar", "--launch", shlex.join(launch))["mean_return"] == 2


def test_several_off_policy_roles_resume_and_start_another_run(tmp_path, no_export):  # noqa: F811
    launch, first = game(tmp_path / "copies", "roles"), tmp_path / "first"
    recipe = {"policies": ROLES} | QUICK | {"agent": {"kind": "dqn", "start": 50, "updates": 1}}
    playcall_trainer.train(recipe, launch=launch, out=first, steps=1000)
    run = playcall_trainer.train(launch=launch, out=first, steps=2000, resume=True)
    assert sum(each.steps for each in run.policies.values()) == pytest.approx(2000, abs=200)
    playcall_trainer.train(recipe | {"start_from": first}, launch=launch, out=tmp_path / "second", steps=1000)
    assert RunFolder(tmp_path / "second/liar").load_last().recipe.start_from == str(first / "liar")


def prefer(policy, action):
    """Makes the policy all but certain of this action."""
    bias = next(each for name, each in policy.named_parameters() if name.endswith("bias") and each.shape == (3,))
    with torch.no_grad():
        bias.copy_(30 * torch.eye(3)[action])


def test_one_past_self_plays_a_whole_episode_is_not_learnt_from_and_rates_the_policy():
    keys = {"self_play": {"latest_share": 0, "pool": 2}}
    with listener({"rollout": 1}, keys=keys, copies=1) as (learner, address), playcall.connect(address) as client:
        source, opponents = learner.source, client.group("npc-opponent")

        def play_a_round():
            with collecting(learner, address) as (group, collected):
                step(group, 0, [0, 0])
                group.finish(0, 1.0)
                group.poll()
                source.interrupted = lambda: 0
                assert collected.result().trajectory.observations["observation"].flatten().tolist() == [0, 0]
            source.interrupted = lambda: 0

        prefer(learner.policy, 0)
        play_a_round()
        prefer(learner.policy, 1)
        assert step(opponents, "old", [9, 9]) == 0
        for key, earned in enumerate([-1, -5, -1, 0]):
            assert step(opponents, key, [9, 9]) == 0
            opponents.finish(key, earned)
        opponents.poll()
        # Three wins and a draw, with the one drawn game that every rating is given, are odds of four to one.
        assert source.evaluate(4, 0, True, list) == pytest.approx(241, abs=1)

        seen = set()
        while seen != {0, 1}:
            play_a_round()
            for key in range(2):
                opponents.submit(key if key else "old", [9, 9])
            decisions = opponents.poll()
            assert decisions["old"].action == 0
            seen.add(int(decisions[1].action))
            opponents.finish(1, 0.0)
        assert set(source.episode_returns) == {1}


def test_self_play_logs_ratings_and_resumes_with_its_pool(tmp_path, no_export):  # noqa: F811
    recipe = {"spaces": COIN, "self_play": True, "evaluation": {"every": 500, "episodes": 20}} | QUICK
    arguments = {"launch": game(tmp_path / "copies", "duel"), "name": "npc", "out": tmp_path / "run", "resume": True}
    playcall_trainer.train(recipe, steps=1200, **arguments)
    run = playcall_trainer.train(recipe, steps=2200, **arguments)
    ratings = [row["rating"] for row in run.metrics if "rating" in row]
    pool = [rating for _, rating in RunFolder(run.folder).load_last().ranks[0]["source"]["pool"]]
    assert len(ratings) >= 5 and min(ratings) > 400 and pool == pytest.approx([0, *ratings], abs=0.1)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"policies": ROLES, "spaces": COIN}, '"policies" gives each role'),
        ({"policies": {"caller": {"spaces": {"actions": {"choices": 2}}}}}, '"policies.caller.spaces.observations"'),
        ({"policies": {"a": COIN, "a-opponent": COIN}, "self_play": True}, '"self_play" answers as "a-opponent"'),
        ({"spaces": COIN, "self_play": {"team": ["a"]}}, 'takes no "self_play.team"'),
        ({"policies": {"a": COIN, "b": COIN | {"observations": {"action_mask": {"shape": [3]}}}}}, "action_mask"),
    ],
)
def test_a_mistake_is_refused_and_leaves_no_folder(tmp_path, keys, message):
    with pytest.raises(BadInput, match=message):
        playcall_trainer.train(keys, listen="127.0.0.1:0", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
