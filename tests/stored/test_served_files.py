"""Stored policy files, saved games, recordings and release files open whole."""

from hashlib import sha256

import numpy as np
import pytest

import playcall
from playcall.formats.recordings import Recording
from playcall.formats.releases import Candidate, Release
from playcall_server.repository.sources import BUNDLED
from tests.support.checkout import STORED

# One episode of the bundled `cartpole-memory`, sampled with seed 1. It was recorded, and saved after five steps.
OBSERVATIONS = np.random.default_rng(0).normal(0, 0.05, (20, 3, 4))[:, 0]
ACTIONS = [1, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 1, 0, 1, 0, 0]


@pytest.fixture(scope="module")
def client(serve):
    policies = BUNDLED / "cartpole-memory.onnx", f"stored={STORED / 'checkpoint-1/ppo-exported/policy.onnx'}"
    policies += (STORED / "policy-file-2/scout.onnx",)
    with playcall.connect(serve(*policies).address) as client:
        yield client


def test_a_policy_file_is_served_as_it_was(client):
    agent = client.agent("stored")
    values = [float(agent.step([0.1, 0, -0.1, 0], outputs=["value"]).outputs["value"]) for _ in range(3)]
    assert values == pytest.approx([-0.086110, -0.084425, -0.076136], abs=1e-5)


def test_a_saved_game_goes_on_with_the_same_actions(client):
    agent = client.agent("cartpole-memory", snapshot=playcall.Snapshot.load(STORED / "saved-game-1/cartpole.json"))
    assert [agent.step(observation, 1).action for observation in OBSERVATIONS[5:]] == ACTIONS[5:]


@pytest.mark.parametrize(("name", "digest"), [("cartpole-memory", "f45c0f40dc13efcc"), ("pong", "2bf43d8a8fc5c93e")])
def test_a_bundled_policy_keeps_the_digest_that_saved_games_name(name, digest):
    assert sha256((BUNDLED / f"{name}.onnx").read_bytes()).hexdigest().startswith(digest)


@pytest.mark.parametrize(("name", "truncated"), [("terminated.npz", False), ("truncated.npz", True)])
def test_a_servers_recording_opens_whole(name, truncated):
    (episode,) = Recording.load(STORED / "recording-1" / name).episodes()
    assert episode.observations[""] == pytest.approx(OBSERVATIONS)
    assert episode.actions[""].tolist() == ACTIONS
    assert (episode.rewards.sum(), episode.truncated[-1], episode.spec.game.id) == (20, truncated, "CartPole-v1")


def test_a_recording_of_two_episodes_opens_whole():
    first, second = Recording.load(STORED / "recording-1/version-1-episodes.npz").episodes()
    assert (first.terminated.tolist(), first.actions[""].tolist(), first.spec.game.id) == ([True], [1], "CartPole-v1")
    assert (second.rewards.tolist(), second.versions.tolist()) == ([2, 3], [2, 2])
    assert second.observations[""].tolist() == [[4, 5, 6, 7], [8, 9, 10, 11]]
    assert second.final_observations[""].tolist() == [[9] * 4]


def test_a_policy_file_with_a_list_and_a_critic_only_member_is_served_as_it_was(client):
    sight = {"self": [1, 2], "enemies": [[3, 4], [0, 0]], "hidden": [5, 6], "action_mask": [0, 1, 1]}
    decision = client.agent("scout").step(sight, outputs=["seen"])
    assert (decision.action["move"], decision.outputs["seen"].tolist()) == (2, [3, 7, 2])


def test_a_recording_with_keys_and_a_demonstration_opens_whole():
    recording = Recording.load(STORED / "recording-2/scouts.npz")
    assert (recording.keys.tolist(), recording.seeds.tolist()) == (["17", "dragón"], [7, 8])
    assert (recording.first_step_numbers.tolist(), recording.sampled.tolist()) == ([1, 1], [False, False])
    assert set(recording.digests) == {sha256((STORED / "policy-file-2/scout.onnx").read_bytes()).hexdigest()}
    assert (recording.start_times > 1.7e9).all() and recording.spec.critic_only_names == {"hidden"}
    first, second = recording.episodes()
    assert (first.demonstrated.tolist(), first.actions["move"].tolist()) == ([False, True], [1, 3])
    assert (first.observations["enemies.count"].tolist(), first.rewards.tolist()) == ([1, 0], [1, 2])
    assert (second.truncated.tolist(), second.final_observations["enemies.count"].tolist()) == ([True], [2])


def test_a_release_file_opens_whole():
    content = (STORED / "release-file-1/canary.json").read_bytes()
    assert Release.from_bytes(content) == Release(4, Candidate(7, 0.05), rejected=(5,), previous=(1, 3))
