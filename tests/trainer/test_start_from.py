"""`start_from` keeps all that still fits, by name, and protects it from a new critic."""

from contextlib import ExitStack

import numpy as np
import pytest
import torch

from playcall.errors import BadInput
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.runs.patching.members import in_the_earlier_order
from playcall_trainer.runs.patching.warm_start import WarmStart
from playcall_trainer.runs.storage.checkpoints import Checkpoint, about
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.training import TrainingRun
from tests.support.checkout import STORED
from tests.trainer.commands import learn
from tests.trainer.patched_games import SHORT, as_if_trained, feeds_for, graph_of, stated, with_statistics

BEFORE = {
    "self": {"shape": [3]},
    "rays": {"shape": [4, 2]},
    "weapon": {"choices": 3},
    "foes": {"shape": [2], "up_to": 4},
}
AFTER = {
    "radar": {"shape": [5]},
    "foes": {"shape": [3], "up_to": 6},
    "allies": {"shape": [2], "up_to": 3},
    "weapon": {"choices": [5, 2]},
    "rays": {"shape": [6, 3]},
    "self": {"shape": [3]},
}
AIM = {"shape": [1], "low": -1, "high": 1}
ACTIONS = {"move": {"choices": 4}, "fire": {"choices": 2}, "aim": AIM}
MORE_ACTIONS = {"aim": AIM | {"shape": [2]}, "jump": {"choices": 7}, "fire": {"choices": 2}, "move": {"choices": 6}}


def checkpoint_of(observations, actions, **keys):
    torch.manual_seed(0)
    recipe, policy = stated(observations, actions, **keys)
    return Checkpoint(recipe, policy.spec(about=about(recipe, 9)), as_if_trained(policy).state_dict(), {}, [])


def started_from(checkpoint, observations, actions, **keys):
    recipe, policy = stated(observations, actions, start_from="earlier", **keys)
    spec = in_the_earlier_order(checkpoint.spec, policy.spec())
    policy = recipe.build_policy(spec.observations, spec.actions)
    WarmStart(recipe, policy).load(checkpoint)
    return with_statistics(policy)


def cropped(array, like):
    """The old elements of a widened member."""
    array = array[tuple(map(slice, like.shape + (1,) * (array.ndim - like.ndim)))]
    return array.reshape(like.shape)


def assert_acts_alike(old, new, outputs=()):
    """Over several steps, with random values in everything that the old policy does not have."""
    states = {}, {}
    for step in range(3):
        theirs, ours = feeds_for(old, step), feeds_for(new, step + 10)
        for name, array in theirs.items():
            if name.startswith(("observation", "reward")):
                ours[name][tuple(map(slice, array.shape)) + (0,) * (ours[name].ndim - array.ndim)] = array
        expected, found = graph_of(old).run(theirs | states[0]), graph_of(new).run(ours | states[1])
        for name in (*(name for name in expected if name.startswith("action")), *outputs):
            assert len(np.unique(expected[name])) > 1 or name == "action.fire", f"{name} would prove nothing"
            np.testing.assert_allclose(cropped(found[name], expected[name]), expected[name], atol=1e-4)
        states = [{k[5:]: v for k, v in each.items() if k.startswith("next_")} for each in (expected, found)]


@pytest.mark.parametrize(
    "network",
    [
        {},
        {"frames": 2, "last_action": True, "last_reward": True, "memory": "gru", "noisy": True},
        {"encoder": {"kind": "mlp", "units": [8]}, "units": []},
        {"units": [], "last_action": True, "memory": [["window", "stack"], ["lstm", "rnn", "peephole_lstm"]]},
    ],
)
def test_a_patched_policy_first_acts_and_values_as_the_old_one_did(network):
    old = checkpoint_of(BEFORE, ACTIONS, network=network)
    assert_acts_alike(old.policy(), started_from(old, AFTER, MORE_ACTIONS, network=network), ["output.value"])


def test_an_image_may_gain_channels_and_grow_and_the_network_may_gain_frames():
    old = checkpoint_of({"shape": [7, 7, 2]}, {"choices": 9})
    assert_acts_alike(old.policy(), started_from(old, {"shape": [9, 9, 3]}, {"choices": 9}, network={"frames": 2}))


def test_q_values_survive_a_patch():
    keys = {"agent": {"kind": "dqn", "head": "duelling"}}
    old = checkpoint_of(BEFORE, {"choices": 4}, **keys)
    assert_acts_alike(old.policy(), started_from(old, AFTER, {"choices": 6}, **keys))


def test_an_amount_keeps_its_value_when_its_bounds_move():
    old = checkpoint_of(BEFORE, {"shape": [2], "low": -9, "high": 9})
    new = started_from(old, BEFORE, {"shape": [2], "low": -9, "high": 30})
    expected, found = (graph_of(policy).run(feeds_for(new))["action"] for policy in (old.policy(), new))
    np.testing.assert_allclose(found.clip(max=9), expected, atol=1e-4)


def test_a_new_choice_is_sampled():
    new = started_from(checkpoint_of(BEFORE, {"choices": 4}), BEFORE, {"choices": 5})
    assert 4 in graph_of(new).run(feeds_for(new, batch=2000) | {"sample": np.ones(2000, bool)})["action"]


def test_a_removed_input_counts_as_its_mean_and_a_removed_choice_as_forbidden():
    old = checkpoint_of({"self": {"shape": [3]}, "gone": {"shape": [2]}}, {"choices": 4})
    policy, new = old.policy(), started_from(old, {"self": {"shape": [3]}}, {"choices": 3})
    feeds = feeds_for(policy)
    feeds["observation.gone"][:] = policy.preprocessor.members[1].normaliser.shift.numpy()
    expected, found = (
        graph_of(each).run(feeds | {"noise": feeds_for(each)["noise"]})["output.logits"] for each in (policy, new)
    )
    np.testing.assert_allclose(found, expected[:, :3], atol=1e-5)


def test_a_mask_follows_its_reordered_actions():
    seen = {"self": {"shape": [3]}, "action_mask": {"shape": [6]}}
    old = checkpoint_of(seen, {"move": {"choices": 4}, "fire": {"choices": 2}})
    policy, new = old.policy(), started_from(old, seen, {"fire": {"choices": 2}, "move": {"choices": 4}})
    feeds = feeds_for(policy)
    expected = graph_of(policy).run(feeds)
    found = graph_of(new).run(feeds | {"observation.action_mask": np.roll(feeds["observation.action_mask"], 2, 1)})
    assert all(np.array_equal(found[name], expected[name]) for name in ("action.move", "action.fire"))


def test_a_bare_array_is_kept_when_members_join_it():
    old = checkpoint_of({"shape": [3]}, {"choices": 4})
    policy, new = old.policy(), started_from(old, {"radar": {"shape": [5]}, "self": {"shape": [3]}}, {"choices": 4})
    feeds = feeds_for(new)
    expected = graph_of(policy).run(feeds | {"observation": feeds["observation.self"]})
    np.testing.assert_allclose(graph_of(new).run(feeds)["output.logits"], expected["output.logits"], atol=1e-5)


def test_new_elements_get_statistics_of_their_own_which_a_checkpoint_keeps():
    new = started_from(checkpoint_of({"shape": [2]}, {"choices": 2}), {"shape": [3]}, {"choices": 2})
    batch = 100 + 7 * torch.randn(10, 3)
    new.preprocessor.members[0].normaliser.update(batch.clamp(max=90) + torch.randn(10, 3))
    moments = new.preprocessor.members[0].normaliser.moments
    assert moments.count.tolist() == [60, 60, 10] and moments.mean[2] > 80 > 30 > moments.mean[0]
    _, again = stated({"shape": [3]}, {"choices": 2})
    again.load_state_dict(new.state_dict())
    assert again.preprocessor.members[0].normaliser.moments.count.tolist() == [60, 60, 10]


def test_a_sensor_that_was_always_zero_has_no_effect_when_it_comes_alive(tmp_path):
    frozen = [*SHORT, "game={id: CartPole-v1}", "agent.learning_rate=0"]
    blind = learn([*frozen, "game.options.hide=[1, 3]"], tmp_path / "blind")
    weights = learn([*frozen, f"start_from={blind.path}"], tmp_path / "sighted").load_last().weights
    assert weights["preprocessor._registered.0.normaliser.scale"].all()
    assert weights["network.trunk.encoders.mlp.0.weight"].any(0).tolist() == [True, False, True, False]


def test_it_prints_what_was_kept_and_what_is_new(capsys):
    old = checkpoint_of({"self": {"shape": [3]}, "rays": {"shape": [4]}, "gone": AIM}, {"choices": 4}, agent="bc")
    started_from(old, {"self": {"shape": [3]}, "rays": {"shape": [6]}, "radar": AIM}, {"choices": 5})
    assert capsys.readouterr().err.splitlines() == [
        "Starting from earlier, at its step 9",
        '  Kept: observation "self"',
        '  Resized: observation "rays" from [4] to [6]; the action from 4 choices to 5 choices',
        '  New: observation "radar"; the critic, which learns alone at first',
        '  Removed: observation "gone"',
    ]


@pytest.mark.parametrize(
    ("observations", "network", "message"),
    [
        ({"one": AIM, "other": AIM}, {}, "no observation in common"),
        (BEFORE, {"activation": "elu"}, '"network.activation" as tanh, and this recipe has elu'),
        (BEFORE, {"memory": "gru"}, "another network"),
        (BEFORE, {"units": [64]}, "another network"),
        (BEFORE, {"encoders": {"self": {"kind": "mlp", "units": [3]}}}, "another network"),
    ],
)
def test_weights_that_would_mean_something_else_are_refused(observations, network, message):
    with pytest.raises(BadInput, match=message):
        started_from(checkpoint_of(BEFORE, ACTIONS), observations, ACTIONS, network=network)


@pytest.mark.parametrize("run", sorted(STORED.glob("checkpoint-1/*/config.yaml")), ids=lambda path: path.parent.name)
def test_every_algorithm_keeps_every_weight_when_nothing_has_changed(run):
    old = RunFolder(run.parent).load_best()
    policy = old.recipe.build_policy(old.spec.observations, old.spec.actions)
    WarmStart(old.recipe, policy).load(old)
    torch.testing.assert_close(policy.network.state_dict(), old.policy().network.state_dict(), rtol=0, atol=0)


def test_a_policy_file_is_not_called_damaged(tmp_path):
    file = STORED / "checkpoint-3/ppo-exported/policy.onnx"
    with pytest.raises(BadInput, match=r"is a policy file.*imitate"):
        learn([*SHORT, f"start_from={file}"], tmp_path)


def test_a_patched_run_resumes(tmp_path):
    masked = [*SHORT, "game.options.sees=[coin, action_mask]"]
    first = learn(masked, tmp_path / "first")
    patch = "game.options={sees: [enemies, action_mask, coin], does: [fire, move]}"
    for steps in (64, 128):
        last = learn([*SHORT, f"start_from={first.path}", patch, f"steps={steps}"], tmp_path / "next", True).load_last()
    assert last.steps == 128 and [space.name for space in last.spec.actions] == ["fire", "move"]


@pytest.fixture
def clone(tmp_path):
    """It is certain of every choice, and has next to no noise."""
    seen = {"coin": {"shape": [2]}, "mine": {"shape": [2]}}
    checkpoint = checkpoint_of(seen, {"move": {"choices": 3}, "steer": AIM}, agent="bc")
    checkpoint.weights["network.head.discrete.logits.weight"] *= 100
    checkpoint.weights["network.head.continuous.log_std"][:] = -9
    checkpoint.save(tmp_path / "clone.pt")
    return checkpoint


@pytest.mark.parametrize(
    "agent", ["{kind: ppo, rollout: 8}", "{kind: a2c, shared_trunk: true}", "{kind: sac, start: 32, updates: 1}"]
)
def test_the_actor_waits_for_a_new_critic(clone, tmp_path, agent):
    changes = [f"agent={agent}", "game.options.does=[move, steer]", "network.activation=tanh", "steps=1280"]
    recipe = load_recipe(SHORT[0], [*SHORT[1:], *changes, f"start_from={tmp_path / 'clone.pt'}"])
    with ExitStack() as resources:
        learner = TrainingRun(recipe, RunFolder(tmp_path / "run"), torch.device("cpu"), resources).learner
        name, moved = "network.trunk.encoders.mlp.0.weight", []
        while learner.clock.steps < 256:
            learner.train_round()
            moved.append((learner.clock.steps, not torch.equal(learner.weights()[name], clone.weights[name])))
    assert not any(has_moved for steps, has_moved in moved if steps <= 128) and moved[-1][1]


def test_a_clone_that_is_too_sure_explores_and_keeps_its_greedy_actions(clone, tmp_path):
    changes = ["game.options.does=[move, steer]", f"start_from={tmp_path / 'clone.pt'}"]
    old, new = clone.policy(), learn([*SHORT, *changes], tmp_path / "run").load_last().policy()
    new.preprocessor.load_state_dict(old.preprocessor.state_dict())
    feeds = feeds_for(old, batch=1000)
    greedy, sampled = (
        [graph_of(policy).run(feeds | {"sample": np.full(1000, sample)}) for policy in (old, new)]
        for sample in (False, True)
    )
    assert np.array_equal(greedy[0]["action.move"], greedy[1]["action.move"])
    before, after = (np.mean(each["action.move"] != greedy[0]["action.move"]) for each in sampled)
    assert before < 0.02 < 0.05 < after
    assert new.network.head.continuous.log_std.exp().item() == pytest.approx(0.25)
