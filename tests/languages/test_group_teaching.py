"""Lists, critic-only members, demonstrations, statistics, parameters and keys. scout.py says what the outputs hold."""

import math
from contextlib import closing

import pytest

from playcall import Snapshot
from tests.client.replicas import frozen
from tests.languages.driver import DriverError
from tests.languages.scout import SIGHT
from tests.support.hosts import ListeningHost
from tests.support.recordings import episodes_in
from tests.support.wire import wait_until

OWN = {"aim": [2, 2], "move": [1]}
SHOWN = {"aim": [4, 1], "move": [3]}
OWN_REMEMBERED, SHOWN_REMEMBERED = [1, 0, 0, 0, 0], [0, 0, 1, 1, -0.5]


@pytest.fixture
def scouts(group, server):
    group.open("scout", server)
    return group


@pytest.fixture
def host(policies):
    with closing(ListeningHost(policies / "scout.onnx", {"enemies": 1, "fog": 0.25})) as host:
        yield host


def decided(group):
    polled = group.poll()
    assert polled.errors == {}
    return polled.decisions


def output(group, key, name, observation=SIGHT, **options):
    group.submit(key, observation, outputs=[name], **options)
    return decided(group)[key]["outputs"][name]


def check_refused(polled, causes):
    assert {key: error.reason for key, error in polled.errors.items()} == dict.fromkeys(causes, "BAD_INPUT")
    for key, error in polled.errors.items():
        assert key in error.message and causes[key] in error.message


@pytest.mark.in_process
def test_a_list_has_any_number_of_rows_and_a_row_of_zeros_counts(scouts):
    lists = {"full": [1, 2, 3, 4, 5, 6], "one": [10, 20], "zeros": [0, 0, 0, 0], "empty": []}
    for key, numbers in lists.items():
        scouts.submit(key, SIGHT | {"enemies": numbers}, outputs=["seen"])
    scouts.submit("absent", SIGHT, outputs=["seen"])
    seen = {key: decision["outputs"]["seen"] for key, decision in decided(scouts).items()}
    assert seen == {"full": [3, 21, 3], "one": [3, 30, 1], "zeros": [3, 0, 2], "empty": [3, 0, 0], "absent": [3, 0, 0]}
    assert output(scouts, "full", "seen", SIGHT | {"enemies": [7, 8]}) == [3, 15, 1]
    assert output(scouts, "full", "seen") == [3, 0, 0]


@pytest.mark.in_process
def test_too_many_rows_are_that_agents_error_alone(scouts):
    lists = {"horde": [1] * 8, "ragged": [1] * 3, "orc": [1] * 6, "blind": [math.nan, 1]}
    for key, numbers in lists.items():
        scouts.submit(key, SIGHT | {"enemies": numbers})
    polled = scouts.poll()
    assert polled.decisions.keys() == {"orc"} and "3" in polled.errors["horde"].message
    check_refused(polled, dict.fromkeys(("horde", "ragged", "blind"), "enemies"))


@pytest.mark.in_process
def test_a_critic_only_member_is_ignored(scouts):
    assert output(scouts, "orc", "seen", SIGHT | {"hidden": [5, 6]}) == [3, 0, 0]
    assert output(scouts, "orc", "seen", SIGHT | {"hidden": [math.nan, 6, 7]}) == [3, 0, 0]
    scouts.finish("orc", final_observation=SIGHT | {"hidden": [5, 6], "enemies": [1, 2]})
    assert decided(scouts) == {}
    scouts.submit("elf", SIGHT | {"secret": [5, 6]})
    check_refused(scouts.poll(), {"elf": "secret"})


@pytest.mark.in_process
def test_a_demonstration_is_the_decision_and_the_policy_remembers_it(scouts):
    scouts.submit("elf", SIGHT)
    scouts.demonstrate("orc", SIGHT, SHOWN)
    scouts.demonstrate("imp", SIGHT, {"move": [2], "aim": [0, 3]})
    actions = {key: decision["action"] for key, decision in decided(scouts).items()}
    assert actions == {"elf": OWN, "orc": SHOWN, "imp": {"move": [2], "aim": [0, 3]}}
    assert output(scouts, "orc", "last") == SHOWN_REMEMBERED
    assert output(scouts, "imp", "last") == [0, 1, 0, -1, 0.5]
    assert output(scouts, "elf", "last") == output(scouts, "orc", "last") == OWN_REMEMBERED


@pytest.mark.in_process
def test_a_demonstration_of_one_array_leaves_other_state_to_the_policy(group, server):
    group.open("adder", server)
    group.demonstrate("orc", [1, 2], [-7, 1e6], outputs=["value"])
    assert decided(group) == {"orc": {"action": {"": [-7, 1e6]}, "outputs": {"value": [3]}, "version": 1}}
    assert group.step("orc", [1, 1]) == {"orc": [2, 3]}


@pytest.mark.in_process
def test_a_later_step_replaces_an_unsent_demonstration(scouts):
    scouts.demonstrate("orc", SIGHT, SHOWN)
    scouts.submit("orc", SIGHT)
    assert decided(scouts)["orc"]["action"] == OWN


@pytest.mark.in_process
def test_a_forbidden_demonstration_is_that_agents_error_alone_and_takes_no_step(scouts):
    faults = {
        "masked": ({"move": [2]}, "mask"),
        "high": ({"move": [4]}, "move"),
        "low": ({"move": [0]}, "move"),
        "fraction": ({"move": [1.5]}, "move"),
        "far": ({"aim": [4.5, 1]}, "aim"),
        "nan": ({"aim": [math.nan, 1]}, "aim"),
        "short": ({"aim": [1]}, "aim"),
        "unknown": ({"jump": [1]}, "jump"),
    }
    sight = SIGHT | {"action_mask": [1, 0, 1]}
    for key, (fault, _) in faults.items():
        scouts.demonstrate(key, sight, SHOWN | fault)
    scouts.demonstrate("partial", sight, {"move": [1]})
    scouts.demonstrate("orc", sight, SHOWN)
    scouts.submit("elf", sight)
    polled = scouts.poll()
    assert {key: decision["action"] for key, decision in polled.decisions.items()} == {"orc": SHOWN, "elf": OWN}
    check_refused(polled, {key: cause for key, (_, cause) in faults.items()} | {"partial": "aim"})
    for key in faults:
        assert output(scouts, key, "last") == [0] * 5


@pytest.mark.in_process
def test_a_saved_game_keeps_a_demonstration(scouts, client, tmp_path):
    scouts.demonstrate("orc", SIGHT, SHOWN)
    decided(scouts)
    scouts.save("orc", saved := tmp_path / "orc.json")
    assert output(scouts, "twin", "last", snapshot=saved) == SHOWN_REMEMBERED
    with client.agent("scout", snapshot=Snapshot.load(saved)) as agent:
        assert agent.step(SIGHT, outputs=["last"]).outputs["last"].tolist() == SHOWN_REMEMBERED


@pytest.mark.in_process
def test_a_served_policy_has_no_parameters_and_refuses_only_bad_statistics(scouts):
    faults = {
        "nan": {"won": math.nan},
        "unnamed": {"": 1},
        "long": {"é" * 65: 1},
        "control": {"a\x01b": 1},
        "many": {f"n{number}": 1 for number in range(65)},
    }
    sound = {"orc": {"é" * 64: 1}, "elf": {f"n{number}": 1 for number in range(64)}}
    for key in faults | sound:
        scouts.submit(key, SIGHT)
    decided(scouts)
    assert scouts.parameters() == {}
    for key, stats in (faults | sound).items():
        scouts.finish(key, stats=stats)
    check_refused(scouts.poll(), dict.fromkeys(faults, "statistic"))


def test_a_trainer_hears_each_key_and_statistic_and_a_bad_one_costs_no_reward(group, host):
    group.open("scout", host)
    for key in ("orc", "dragón 🐉", "imp", "elf"):
        group.submit(key, SIGHT)
    decided(group)
    group.finish("imp", 1)
    group.finish("orc", 2, stats={"won": 1, "hits/shot": 0.1})
    group.finish("dragón 🐉", 3, final_observation=SIGHT | {"enemies": [1, 2]}, stats={"ganó": -2})
    group.finish("elf", 4, stats={"won": 1, "luck": math.nan})
    check_refused(group.poll(), {"elf": "luck"})
    wait_until(lambda: decided(group) or len(host.endings) == 4)
    assert host.endings == {
        "imp": (1, None, {}),
        "orc": (2, None, {"won": 1, "hits/shot": 0.1}),
        "dragón 🐉": (3, 1, {"ganó": -2}),
        "elf": (4, None, {}),
    }


def test_parameters_are_there_before_the_first_step_and_follow_the_trainer(group, host):
    group.open("scout", host)
    assert group.parameters() == {"enemies": 1, "fog": 0.25}
    for parameters in ({"enemies": 1, "fog": 0.25}, {"enemies": 4, "fog": 0.25}, {"niebla": 0.1}, {}):
        host.set_parameters("scout", parameters)
        for _ in range(2):
            output(group, "orc", "seen")
            assert group.parameters() == parameters


def test_demonstrations_keys_and_statistics_survive_the_loss_of_a_replica(group, new_server, policies):
    doomed = new_server()
    with closing(ListeningHost(policies / "scout.onnx", {"enemies": 2}, start=False)) as heir:
        group.open("scout", doomed, heir)
        for _ in range(3):
            group.demonstrate("orc", SIGHT | {"enemies": [1, 2]}, SHOWN, 1)
            group.submit("elf", SIGHT)
            group.demonstrate("imp", SIGHT, SHOWN)
            decided(group)
        with frozen(doomed):
            group.demonstrate("orc", SIGHT, SHOWN, 1)
            group.finish("imp", 8, stats={"won": 1})
            assert group.poll(50).decisions == {}
            heir.start()
            doomed.kill()
        assert decided(group)["orc"]["action"] == SHOWN
        assert output(group, "orc", "sum") == [4 * number for number in SHOWN_REMEMBERED]
        assert output(group, "elf", "sum") == [3 * number for number in OWN_REMEMBERED]
        assert group.parameters() == {"enemies": 2}
        assert heir.steps == [("orc", True), ("orc", False), ("elf", False)]
        assert heir.endings == {"imp": (8, None, {"won": 1})}
        group.close()


def test_a_recording_has_each_key_and_demonstration_however_the_messages_are_split(group, limited, recorded):
    for path in recorded.glob("scout/*.npz"):
        path.unlink()
    keys = [f"{number:03}" + "é" * 40 for number in range(40)]
    group.open("scout", limited, seed=100)
    for key in keys:
        group.submit(key, SIGHT | {"enemies": [1, 2]})
    decided(group)
    for key in keys:
        group.demonstrate(key, SIGHT, SHOWN)
    assert len(decided(group)) == len(keys)
    for key in keys:
        group.finish(key, stats={letter * 100: 1 for letter in "abc"})
    decided(group)

    wait_until(lambda: len(episodes_in(recorded / "scout")) == len(keys))
    found = episodes_in(recorded / "scout")
    assert {each.keys[0]: each.seeds[0] for each in found} == {key: 100 + number for number, key in enumerate(keys)}
    for each in found:
        assert each.demonstrated.tolist() == [False, True] and each.actions["move"].tolist() == [1, 3]
        assert each.observations["enemies.count"].tolist() == [1, 0]


def test_a_client_with_no_address_or_seed_takes_them_from_the_environment(
    new_group, transport, server, client, monkeypatch
):
    variable = {"grpc": "PLAYCALL_SERVER", "websocket": "PLAYCALL_WEBSOCKET"}[transport]
    monkeypatch.setenv(variable, server.address_for(transport))
    monkeypatch.setenv("PLAYCALL_SEED", str(seed := 2**63 + 7))
    group = new_group()
    for given, used in ((None, seed), (5, 5)):
        group.open("adder", sample=True, seed=given)
        with client.agent("adder", sample=True, seed=used) as agent:
            assert group.step("orc", [1, 2]) == {"orc": agent.step([1, 2]).action.tolist()}
        group.close()

    monkeypatch.setenv("PLAYCALL_SEED", "-1")
    with pytest.raises(DriverError, match=r"BAD_INPUT: .*PLAYCALL_SEED"):
        new_group().open("adder", seed=None)
