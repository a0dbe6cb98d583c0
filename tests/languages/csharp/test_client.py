"""What the shared tests leave out: the C# API's own parts, and its own handshake."""

import json

import pytest

from playcall import Snapshot
from tests.languages.builds import local_files, run
from tests.languages.conftest import TOKEN
from tests.languages.csharp.programs import compiled, program
from tests.languages.driver import DriverError, GroupDriver
from tests.support.certificates import issue
from tests.support.policies import write_adder
from tests.support.servers import Server
from tests.support.wire import wait_until


@pytest.fixture
def game(start_driver):
    return start_driver(GroupDriver, "csharp", "websocket")


@pytest.fixture
def scene(server):
    return lambda name: json.loads(run(*program("api"), server.websocket_address, name))


def test_a_steady_frame_allocates_nothing_for_each_agent(server):
    bytes_per_frame = json.loads(run(*program("allocations"), server.websocket_address))
    # The smallest object takes 24 bytes, so one for each step of the 1000 extra agents would be 24,000.
    assert bytes_per_frame["1100"] - bytes_per_frame["100"] < 2000


def test_a_local_policy_allocates_nothing_and_needs_no_thread_or_socket(policies):
    assert json.loads(run(*program("shipped"), compiled(local_files(policies)))) == {
        "right": 1,
        "allocated": 0,
        "waited": False,
        "resumed": True,
        "threads": 0,
        "networking": [],
        "unknown": 'there is no policy "scout@2"; the game has loaded ["scout", "recurrent"] as version 1',
    }


def test_policies_are_listed_with_their_spaces(scene):
    policies = scene("policies")
    assert (policies["adder"]["CanSample"], policies["adder"]["UsesReward"]) == (True, True)
    assert (policies["chooser"]["CanSample"], policies["chooser"]["UsesReward"]) == (False, False)
    level = {"Name": "level", "DataType": 4, "Shape": [], "Length": 1, "Low": [1], "High": [4], "Discrete": True}
    assert policies["chooser"]["Observations"][2] == level | {"Count": None}


def test_an_observation_of_any_type_is_copied_and_converted(scene):
    assert scene("types") == {"double": [0.5, -2], "byte": [1, 255], "int": [-3, 4], "long": [5, 2**40], "bool": [1, 0]}


def test_a_key_is_used_only_on_the_games_thread(scene):
    assert scene("keys") == [
        "orc",
        'agent elf: the observation has length 1, but policy "adder" takes 2, in shape [2]',
    ]


def test_a_snapshot_holds_the_steps_that_were_polled_and_outlives_its_agent(scene):
    assert scene("saves") == {"2": 2, "3": 13}


def test_misuse_throws_and_names_its_cause(scene):
    causes = {
        "choice": "PlaycallException: the action is not a single choice",
        "output": 'PlaycallException: output "value" was not asked for',
        "member": 'PlaycallException: the action has no member "jump"',
        "resume a live agent": "PlaycallException: agent 7: only a new agent can resume",
        "resume another policy": 'PlaycallException: agent 7: the snapshot is of policy "adder"',
        "expired": "InvalidOperationException: a decision expires at the next poll",
        "address": 'PlaycallException: "localhost:50052" is not ws://',
        "token": "PlaycallException: a token is one line",
        "disposed": "ObjectDisposedException",
    }
    assert {name: failure[: len(causes[name])] for name, failure in scene("misuse").items()} == causes


def test_an_address_of_the_wrong_kind_says_which_to_use(game, server, guarded):
    mistakes = {
        f"ws://{server.address}": "--websocket-listen",
        f"ws://{server.metrics_address}": "instead of opening a WebSocket",
        guarded.websocket_address.replace("wss://", "ws://"): "starts with wss://",
        server.websocket_address.replace("ws://", "wss://"): "starts with ws://",
    }
    for address, advice in mistakes.items():
        with pytest.raises(DriverError, match=f"UNAVAILABLE.*{advice}"):
            game.open("adder", address, hang_timeout_ms=5000)


def test_a_missing_client_certificate_is_named(game, guarded, keys):
    with pytest.raises(DriverError, match=r"UNAUTHENTICATED.*certificate"):
        game.open("adder", guarded, pems=(keys / "server.pem", "", ""), token=TOKEN)


@pytest.fixture
def certificates(tmp_path):
    """An authority, a stranger of the same name, and a server's certificate followed by its intermediate."""
    root, namesake = issue(tmp_path, "root"), issue(tmp_path, "namesake", subject="root")
    middle = issue(tmp_path, "middle", "-CA", root, "-CAkey", "root.key")
    leaf = issue(tmp_path, "leaf", "-CA", middle, "-CAkey", "middle.key", valid_for="DNS:localhost")
    leaf.write_text(leaf.read_text() + middle.read_text())
    return root, namesake, leaf


def test_a_certificate_needs_the_authoritys_signature_and_the_servers_name(game, policies, certificates, tmp_path):
    root, namesake, leaf = certificates
    with Server(policies, "--tls-cert", leaf, "--tls-key", tmp_path / "leaf.key") as server:
        named = server.websocket_address.replace("127.0.0.1", "localhost")
        with pytest.raises(DriverError, match=r"UNAUTHENTICATED.*not signed by a trusted authority"):
            game.open("adder", named, pems=(namesake, "", ""))
        with pytest.raises(DriverError, match=r'UNAUTHENTICATED.*not for "127\.0\.0\.1"'):
            game.open("adder", server, pems=(root, "", ""))
        game.open("adder", named, pems=(root, "", ""))
        assert game.describe()["name"] == "adder"


def test_an_intermediate_certificate_is_found_where_unity_puts_it(certificates):
    root, namesake, leaf = certificates
    assert run(*program("unity-chain"), leaf, root, namesake).split() == ["True", "False"]


def test_a_saved_game_that_is_cut_short_or_newer_is_refused(game, server, tmp_path):
    game.open("adder", server)
    game.step("orc", [1, 1])
    game.save("orc", path := tmp_path / "orc.json")
    whole, saved = path.read_bytes().strip(), Snapshot.load(path)
    damages = [whole[:length] for length in range(len(whole))]
    damages += [whole.replace(b'"format_version":2', b'"format_version":3'), whole.replace(b'"state":"', b'"state":"!')]
    for damage in [*damages, b"\xff" * 9, b"[]", Snapshot("adder", False, saved.games * 2).to_bytes()]:
        path.write_bytes(damage)
        with pytest.raises(DriverError, match="BAD_INPUT"):
            game.submit("elf", [1, 1], snapshot=path)


def test_a_game_that_never_polls_lets_a_replica_drain_and_a_lost_version_is_named(game, tmp_path):
    write_adder(first := tmp_path / "adder/1.onnx")
    with Server(tmp_path, "--grace-period", 3600) as server:
        game.open("adder", server)
        game.step("orc", [1, 1])
        assert server.stop(60) == 0
        server.start()
        game.submit("orc", [1, 1])
        game.submit("elf", [1, 1])
        assert game.actions() == {"orc": [2, 2], "elf": [1, 1]}

        # One is rebuilt from a snapshot, and the other from its episode's start.
        server.kill()
        first.unlink()
        write_adder(tmp_path / "adder/2.onnx", gain=2)
        server.start()
        for key in ("orc", "elf", "imp"):
            game.submit(key, [1, 1])
        polled = game.poll()
        assert polled.actions == {"imp": [2, 2]}
        assert {key: error.reason for key, error in polled.errors.items()} == {
            "orc": "VERSION_GONE",
            "elf": "VERSION_GONE",
        }
        game.finish("orc")
        assert game.step("orc", [1, 1]) == {"orc": [2, 2]}
        wait_until(lambda: server.metric("playcall_open_games") == 2)
