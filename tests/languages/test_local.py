"""A policy that runs inside the game acts as it does on a server, and the two exchange their saved games."""

import math
import shutil

import numpy as np
import pytest

import playcall
from playcall import Snapshot
from tests.languages.driver import DriverError
from tests.support.policies import write_recurrent
from tests.support.servers import Server

pytestmark = pytest.mark.local_only
SEED = 2**63 + 7


@pytest.fixture(scope="session")
def served(policies, tmp_path_factory):
    """A client of a server that has the same file as version 3, and other files as versions 1, 2 and 4."""
    folder = tmp_path_factory.mktemp("versions")
    for version in (1, 2, 4):
        write_recurrent(folder / f"recurrent/{version}.onnx", seed=version)
    shutil.copy(policies / "recurrent.onnx", folder / "recurrent/3.onnx")
    with Server(folder) as server, playcall.connect(server.address) as client:
        yield client


def agree(group, key, agent, random):
    for _ in range(20):
        *observation, reward = random.normal(size=5).astype(np.float32).tolist()
        expected = agent.step(observation, reward, outputs=["logits"])
        group.submit(key, observation, reward, outputs=["logits"])
        decision = group.poll().decisions[key]
        assert decision["action"][""] == [expected.action]
        assert decision["outputs"]["logits"] == pytest.approx(expected.outputs["logits"], abs=1e-4)


def test_a_game_saved_here_resumes_on_a_server_that_has_the_file_under_any_number(group, server, served, tmp_path):
    random = np.random.default_rng(0)
    group.open("recurrent", server, sample=True, seed=SEED)
    for step in range(5):
        group.step("orc", [step, 1, -1, 0.5], 0.25)
    group.save("orc", saved := tmp_path / "orc.json")
    with served.agent("recurrent", snapshot=Snapshot.load(saved)) as agent:
        agree(group, "orc", agent, random)
        group.save("orc", saved)
        (ours,), (theirs,) = Snapshot.load(saved).games, agent.snapshot().games
    assert (ours.seed, ours.step_number, theirs.version) == (theirs.seed, 25, 3)
    assert ours.episode_return == pytest.approx(theirs.episode_return, abs=1e-12)


def test_a_game_saved_on_a_server_resumes_here(group, server, served, tmp_path):
    group.open("recurrent", server)
    with served.agent("recurrent@3", sample=True, seed=SEED) as agent:
        for step in range(5):
            agent.step([step, 1, -1, 0.5], 0.25)
        agent.snapshot().save(saved := tmp_path / "orc.json")
        expected = agent.step([1, 2, 3, 4], 1).action
        assert group.step("orc", [1, 2, 3, 4], 1, snapshot=saved) == {"orc": [expected]}
        agree(group, "orc", agent, np.random.default_rng(0))


def test_a_game_saved_before_its_first_step_resumes_with_its_seed_whatever_its_version(group, server, served, tmp_path):
    with served.agent("recurrent", sample=True, seed=SEED) as newer:
        newer.snapshot().save(saved := tmp_path / "orc.json")
    group.open("recurrent", server)
    with served.agent("recurrent@3", sample=True, seed=SEED) as agent:
        assert group.step("orc", [1, 2, 3, 4], snapshot=saved) == {"orc": [agent.step([1, 2, 3, 4]).action]}
        agree(group, "orc", agent, np.random.default_rng(0))


def test_the_memory_of_another_file_is_refused(group, server, served, tmp_path):
    with served.agent("recurrent@1") as agent:
        agent.step([1, 2, 3, 4])
        agent.snapshot().save(saved := tmp_path / "orc.json")
    group.open("recurrent", server)
    group.submit("orc", [1, 2, 3, 4], snapshot=saved)
    group.submit("elf", [1, 2, 3, 4])
    polled = group.poll()
    assert (polled.decisions.keys(), polled.errors["orc"].reason) == ({"elf"}, "VERSION_GONE")


def test_an_output_that_is_not_a_number_fails_that_agent_alone(group, server):
    group.open("chooser", server)
    for key, score in (("orc", 3), ("elf", -3)):
        group.submit(key, {"scores": [1, score, 2], "action_mask": bytes([1, 1, 1]), "level": [1]}, outputs=["logits"])
    polled = group.poll()
    assert (polled.actions, polled.errors["elf"].reason) == ({"orc": [1]}, "POLICY_FAILED")
    assert polled.decisions["orc"]["outputs"]["logits"][:2] == pytest.approx([0, math.log(3)])


def test_a_policy_without_noise_cannot_be_told_to_sample(group, server):
    with pytest.raises(DriverError, match=r"BAD_INPUT: .*sampl"):
        group.open("chooser", server, sample=True)
        group.submit("orc", {"scores": [1, 3, 2], "action_mask": bytes([1, 1, 1]), "level": [1]})
        raise group.poll().errors["orc"]
