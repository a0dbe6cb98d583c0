"""The critic reads the critic-only members, and nothing that is exported does."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import onnx
import pytest
import torch

import playcall
import playcall_server
from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games.served import play_single_agent
from playcall_trainer.experience.source import CollectionInterrupted
from playcall_trainer.export.writing import export_policy
from playcall_trainer.recipe.files import resolve_recipe
from tests.trainer.commands import evaluated, learn
from tests.trainer.patched_games import SHORT, as_if_trained, feeds_for, graph_of, stated
from tests.trainer.test_remote import listener

SEEN = {
    "hidden": {"shape": [4], "critic_only": True},
    "self": {"shape": [3]},
    "foes": {"shape": [2], "up_to": 4},
    "unseen": {"shape": [2], "up_to": 4, "critic_only": True},
}
HIDDEN = ["game.options.sees=[coin, mine, enemies]", "game.critic_only=mine"]


def test_they_change_the_value_and_nothing_of_the_actor():
    torch.manual_seed(0)
    policy = as_if_trained(stated(SEEN, {"choices": 5}, network={"frames": 2, "memory": "lstm"})[1])
    feeds, others = feeds_for(policy), feeds_for(policy, seed=1)
    expected = graph_of(policy).run(feeds)
    actors = ["action", "output.logits", *(f"next_state.{s.name}" for s in policy.for_serving(policy.spec()).state)]
    for member in ("observation.hidden", "observation.unseen"):
        found = graph_of(policy).run(feeds | {member: others[member]})
        assert all(np.array_equal(found[name], expected[name]) for name in actors)
        assert not np.allclose(found["output.value"], expected["output.value"])


@pytest.fixture(scope="module")
def policy_file(tmp_path_factory):
    run = learn([*SHORT, *HIDDEN, "network.frames=2", "network.memory=gru"], tmp_path_factory.mktemp("run"))
    last = run.load_last()
    export_policy(last.policy(), last.spec, run.policy)
    return run.policy


def test_the_file_has_no_trace_of_them_or_of_their_critic(policy_file):
    graph = onnx.load(policy_file).graph
    names = [each.name for each in (*graph.input, *graph.output, *graph.initializer)]
    assert "observation.coin" in names and "output.logits" in names
    assert not [name for name in names if "mine" in name or "critic" in name or "value" in name]


def test_a_game_may_send_them_or_leave_them_out(policy_file):
    seen = {"coin": [0.1, 0.2], "enemies": [[1, 2, 3]]}
    with playcall_server.load(policy_file) as client, client.group("policy") as group:
        for key, more in enumerate([{}, {"mine": [5, 5]}, {"mine": [-5, 0]}]):
            group.submit(key, seen | more, outputs=["logits"])
        first, *others = (decision.outputs["logits"] for decision in group.poll().values())
    assert len(others) == 2 and all(np.array_equal(first, other) for other in others)


def test_evaluation_and_served_play_agree_on_a_game_with_them_and_with_a_list(policy_file):
    game = GameSpec("Members-v0", {"sees": ["coin", "mine", "enemies"]})
    with playcall_server.load(policy_file) as client:
        served = play_single_agent(client.agents("policy", 4), game, {}, episodes=4, seed=3)
    assert served.episodes.returns == evaluated(policy_file, "--episodes", 4, "--seed", 3)["returns"]


def play_until(done, address):
    with playcall.connect(address) as client, client.group("npc") as group:
        while not done.is_set():
            for key in range(8):
                seen = {"self": [key, 0, 0], "hidden": [9] * 4, "foes": [[7, key]] * (key % 3), "unseen": [[key, 5]]}
                group.submit(key, seen)
            group.poll(0.5)
            assert not group.errors


def test_a_listening_trainer_receives_them_and_lists():
    spaces, network = {"observations": SEEN, "actions": {"choices": 3}}, {"frames": 2, "memory": "gru"}
    with (
        ThreadPoolExecutor() as pool,
        listener({"kind": "ppo", "rollout": 4}, spaces, network, keys={"compile": False}) as (learner, address),
    ):
        playing = pool.submit(play_until, done := Event(), address)
        learner.source.interrupted = playing.done
        try:
            learner.train_round()
        except CollectionInterrupted:
            playing.result()
        finally:
            done.set()
    means = {each.space.name: each.normaliser.moments.mean for each in learner.policy.preprocessor.all_members}
    assert (means["hidden"][0], means["foes"][0], means["unseen"][1]) == (9, 7, 5)


def test_the_critics_of_sac_read_them(tmp_path):
    last = learn([*SHORT, *HIDDEN, "agent={kind: sac, start: 8, updates: 1}"], tmp_path).load_last()
    critic = last.ranks[0]["agent"]["critics"]["_networks"]["0.encoders.lists.0.read_context.weight"]
    assert (critic.shape[1], last.weights["network.trunk.encoders.lists.0.read_context.weight"].shape[1]) == (4, 2)


@pytest.mark.parametrize("agent", ["ppo", "a2c_q"])
def test_the_default_of_a_shared_trunk_gives_way(agent):
    game = {"id": "Members-v0", "critic_only": ["mine"]}
    assert not resolve_recipe({"game": game, "agent": agent}, "test").agent.shared_trunk


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("agent={kind: dqn}", '"game.critic_only" is set for "mine", but dqn has no critic apart from its policy'),
        ("agent.shared_trunk=true", '"agent.shared_trunk" would show'),
        ("game.critic_only=min", r'"game.critic_only" names "min", but the observation has the members \['),
        ("game.critic_only=[coin, mine, enemies]", "leaves the policy nothing to observe"),
    ],
)
def test_a_mistake_is_refused_by_its_key(change, message, tmp_path):
    with pytest.raises(BadInput, match=message):
        learn([*SHORT, *HIDDEN, change], tmp_path)
