"""The miner was scored by sampling, and the adder was not."""

import json

import pytest

from playcall import Snapshot
from tests.languages.driver import DriverError, Turn
from tests.languages.miner import SIGHT, expected, step

GREEDY = {"gold": [1, 2], "harm": [30, 40]}


@pytest.mark.in_process
def test_a_group_samples_as_its_policy_was_scored(group, server, client):
    group.open("miner", server)
    assert step(group, "orc")["orc"] == expected(client, 1, sample=True) != GREEDY
    group.close()
    group.open("adder", server)
    assert group.step("orc", [1, 2]) == {"orc": [1, 2]}


@pytest.mark.parametrize(("sample", "samples"), [(None, True), (False, False)])
def test_a_vector_samples_as_its_policy_was_scored_unless_told_not_to(agents, server, client, sample, samples):
    agents.open("miner", [server.address], sample=sample)
    assert agents.step([Turn(SIGHT)])[0]["action"] == expected(client, 1, sample=samples)


@pytest.mark.in_process
def test_a_saved_game_goes_on_sampling_as_it_did_unless_its_group_says_otherwise(
    group, transport, server, client, tmp_path
):
    for sample in (None, False):
        group.open("miner", server, sample=sample)
        step(group, "orc")
        group.save("orc", tmp_path / f"{sample}.json")
        group.close()
        with client.agent("miner", sample=sample, seed=0) as agent:
            agent.step(SIGHT)
            saved = agent.snapshot()
        # A bare file has no number of its own.
        saved.games[0].version = 1 if transport == "local" else 2
        assert Snapshot.load(tmp_path / f"{sample}.json") == saved

    group.open("miner", server)
    group.submit("scored", SIGHT, snapshot=tmp_path / "None.json")
    group.submit("greedy", SIGHT, snapshot=tmp_path / "False.json")
    assert step(group) == {"scored": expected(client, 2, sample=True), "greedy": expected(client, 2, sample=False)}
    group.save("greedy", tmp_path / "again.json")
    assert Snapshot.load(tmp_path / "again.json").sample is False
    group.close()

    group.open("miner", server, sample=False)
    group.submit("told", SIGHT, snapshot=tmp_path / "None.json")
    sampled_once = expected(client, 1, sample=True)["gold"]
    assert step(group)["told"]["gold"] == pytest.approx([sampled_once[0] + 1, sampled_once[1] + 2])


def test_a_saved_game_is_written_in_format_2_with_its_way_of_sampling(group, server, tmp_path):
    for sample in (True, False, None):
        group.open("miner", server, sample=sample)
        step(group, "orc")
        group.save("orc", path := tmp_path / "orc.json")
        group.close()
        saved = json.loads(path.read_bytes())
        assert (saved["format_version"], saved["sample"]) == (2, sample)

    group.open("miner", server)
    path.write_text(json.dumps(saved | {"format_version": 1}))
    with pytest.raises(DriverError, match="BAD_INPUT"):
        group.submit("orc", SIGHT, snapshot=path)
