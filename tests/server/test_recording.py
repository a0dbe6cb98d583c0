"""What --record writes, on real servers. The adder's action is the sum of what it has seen and earned this episode."""

import itertools
import re
import shutil
import signal
import threading
from contextlib import suppress

import grpc
import numpy as np
import pytest

from playcall.formats.tensors import encode
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.repository.sources import BUNDLED
from tests.support.policies import write_adder, write_chooser
from tests.support.recordings import episodes_in
from tests.support.servers import Server
from tests.support.wire import Play, connect, floats, open_games, refusal, step_request, wait_until

NAMES = ("ends", "repeats", "restored", "slots", "versions", "blocked")


class AdderGames:
    """Games of one adder, whose observations are [x, 0]."""

    def __init__(self, server, policy, **fields):
        self.stub = connect(server)
        self.handles = open_games(self.stub, policy, **fields)

    def step(self, *seen, **fields):
        return self.stub.Step(step_request(self.handles, [[x, 0] for x in seen], **fields))

    def close(self, **fields):
        return self.stub.Close(wire.CloseRequest(handles=self.handles, **fields))


def cut(row, seen):
    return wire.Truncations(rows=[row], final_observations=[floats([[seen, 0]])])


def outline(episode):
    """What was seen, done and earned, and the final observation if there is one."""
    columns = (episode.observations[""][:, 0], episode.actions[""][:, 0], episode.rewards)
    final = episode.final_observations[""][0, 0] if episode.truncated[-1] else None
    return (*(column.tolist() for column in columns), final)


def dropped(server, policy):
    samples = server.samples("playcall_dropped_episodes_total", policy=policy)
    return {sample.labels["cause"]: sample.value for sample in samples if sample.value}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("recording")


@pytest.fixture(scope="module")
def server(serve, root):
    for name in NAMES:
        write_adder(root / f"policies/{name}/1.onnx")
    write_chooser(root / "policies/chooser.onnx")
    shutil.copy(BUNDLED / "cartpole-memory.onnx", root / "policies")
    return serve(root / "policies", "--record", root / "episodes", "--watch-interval", 0.1)


@pytest.fixture
def recorded(server, root):
    def episodes(policy, count):
        wait_until(lambda: server.metric("playcall_recorded_episodes_total", policy=policy) >= count)
        return episodes_in(root / "episodes" / policy)

    return episodes


def test_episodes_end_by_a_step_or_a_close_and_a_time_limit_is_no_terminal_state(server, recorded):
    games = AdderGames(server, "ends", count=2)
    games.step(1, 10, rewards=[99, 99])
    games.step(2, 20, rewards=[0.5, 5])
    games.step(3, 30, rewards=[-1, -2], episode_starts=[True, True], truncations=cut(1, 25))
    games.handles.insert(0, "long gone")
    games.close(rewards=[0, 7, 8], episode_ends=[False, True, True], truncations=cut(1, 4))
    assert sorted(map(outline, recorded("ends", 4))) == [
        ([1, 2], [1, 3.5], [0.5, -1], None),
        ([3], [3], [7], 4),
        ([10, 20], [10, 35], [5, -2], 25),
        ([30], [30], [8], None),
    ]
    assert server.metric("playcall_recorded_steps_total", policy="ends") == 6
    assert dropped(server, "ends") == {}


def test_repeated_and_refused_steps_leave_no_trace(server, recorded):
    games = AdderGames(server, "repeats", count=2)
    games.step(1, 10, step_numbers=[1, 1])
    ending = {"rewards": [1, 2], "episode_starts": [True, False], "truncations": cut(0, 5)}
    games.step(2, 20, step_numbers=[2, 2], **ending)
    games.step(2, 20, step_numbers=[2, 2], **ending)
    refusal("INTERNAL", games.step, 3e38, 0, rewards=[3e38, 0], step_numbers=[3, 3])
    games.step(2, 30, step_numbers=[2, 3], **ending | {"episode_starts": [True, True]})
    games.close(episode_ends=[True, True])
    assert sorted(map(outline, recorded("repeats", 4))) == [
        ([1], [1], [1], 5),
        ([2], [2], [0], None),
        ([10, 20], [10, 32], [2, 2], None),
        ([30], [30], [0], None),
    ]


def test_a_restored_or_replayed_game_is_recorded_from_its_next_episode(server, recorded):
    moved = AdderGames(server, "restored")
    moved.step(1)
    restored = AdderGames(server, "restored", snapshots=moved.close(want_snapshots=True).snapshots)
    replayed = AdderGames(server, "restored")
    replayed.step(1, replay=True)
    replayed.step(2, episode_starts=[True], replay=True)
    for games, first in ((restored, 10), (replayed, 20)):
        games.step(3)
        games.step(first, episode_starts=[True])
        games.close(rewards=[1], episode_ends=[True])
    assert sorted(map(outline, recorded("restored", 2))) == [([10], [10], [1], None), ([20], [20], [1], None)]
    assert dropped(server, "restored") == {"abandoned": 1, "partial": 2}


def test_a_reused_slot_inherits_no_steps(server, recorded):
    with Play(connect(server)) as stream:
        stream.call(step=step_request(stream.open("slots"), [[1, 0]]))
    wait_until(lambda: server.metric("playcall_open_games", policy="slots") == 0)
    AdderGames(server, "slots").close(episode_ends=[True])
    games = AdderGames(server, "slots")
    games.step(2, episode_starts=[True])
    games.close(rewards=[3], episode_ends=[True])
    assert list(map(outline, recorded("slots", 1))) == [([2], [2], [3], None)]
    assert dropped(server, "slots") == {"abandoned": 1}


def test_each_step_names_the_version_that_played_it(server, root, recorded):
    games = AdderGames(server, "versions")
    games.step(1)
    write_adder(root / "policies/versions/2.onnx", gain=10)
    wait_until(lambda: server.metric("playcall_current_version", policy="versions") == 2)
    games.step(1)
    games.step(1, episode_starts=[True])
    games.close(episode_ends=[True])
    old, new = recorded("versions", 2)
    assert (old.versions.tolist(), outline(old)[1]) == ([1, 1], [1, 2])
    assert (new.versions.tolist(), outline(new)[1]) == ([2], [10])


def test_members_keep_their_names_and_types_beside_the_spec(server, recorded):
    seen = {"scores": np.float32([[1, 3, 2]]), "action_mask": np.array([[True, False, True]]), "level": np.int64([4])}
    games = AdderGames(server, "chooser")
    games.stub.Step(wire.StepRequest(handles=games.handles, observations=itertools.starmap(encode, seen.items())))
    games.close(episode_ends=[True])
    (episode,) = recorded("chooser", 1)
    assert [space.name for space in episode.spec.observations] == list(seen)
    for name, array in seen.items():
        np.testing.assert_array_equal(episode.observations[name], array, strict=True)
    np.testing.assert_array_equal(episode.actions[""], np.int64([2]), strict=True)


def test_playcall_play_tells_of_time_limits_up_to_its_last_episode(command, recorded):
    command("play", "cartpole-memory", "--games", 2, "--episodes", 4, "--game-option", "max_episode_steps=5")
    episodes = recorded("cartpole-memory", 4)
    assert [episode.truncated.tolist() for episode in episodes] == [[False] * 4 + [True]] * 4
    assert [episode.rewards.sum() for episode in episodes] == [5] * 4
    finals = {episode.final_observations[""].tobytes() for episode in episodes}
    assert len(finals - {row.tobytes() for episode in episodes for row in episode.observations[""]}) == 4


def test_an_unwritable_folder_costs_only_episodes_and_only_while_it_lasts(server, root, recorded):
    obstacle = root / "episodes/blocked"
    obstacle.touch()
    games = AdderGames(server, "blocked")
    games.step(1)
    for lost in (1, 2):
        games.step(1 + lost, episode_starts=[True])
        wait_until(lambda lost=lost: dropped(server, "blocked") == {"disk": lost})
    obstacle.unlink()
    games.close(episode_ends=[True])
    assert list(map(outline, recorded("blocked", 1))) == [([3], [3], [0], None)]
    assert server.log().count("cannot be written") == 1


def test_sigterm_writes_what_has_finished(policies, tmp_path):
    with Server(policies / "adder.onnx", "--record", tmp_path, "--grace-period", 0) as server:
        games = AdderGames(server, "adder")
        games.step(1)
        games.step(2, rewards=[5], episode_starts=[True])
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0
    assert list(map(outline, episodes_in(tmp_path / "adder"))) == [([1], [1], [5], None)]


def test_sigkill_in_the_middle_of_writing_leaves_only_whole_episodes(policies, tmp_path):
    folder = tmp_path / "wide"

    def play(stub):
        handles = open_games(stub, "wide")
        with suppress(grpc.RpcError):
            for number in itertools.count():
                stub.Step(step_request(handles, np.ones((1, 100_000)), episode_starts=[number % 3 == 0]))

    with Server(policies / "wide.onnx", "--record", tmp_path, "--record-max-bytes", 10**8) as server:
        players = [threading.Thread(target=play, args=(connect(server),)) for _ in range(2)]
        for player in players:
            player.start()
        wait_until(lambda: any(folder.glob("*.npz")) and any(folder.glob(".*")))
    for player in players:
        player.join()
    episodes = episodes_in(folder)
    assert episodes
    assert all(outline(episode) == ([1, 1, 1], [1, 2, 3], [0, 0, 0], None) for episode in episodes)


@pytest.mark.parametrize(("budget", "kept"), [([], 20), (["--record-max-bytes", 3 * 2**30 + 10**6], 3)])
def test_recordings_are_deleted_only_under_a_given_budget_and_the_log_says_which(policies, tmp_path, budget, kept):
    (tmp_path / "other").mkdir()
    for second in range(20):
        with (tmp_path / f"other/20200101T0000{second:02}.000000Z-0123456789ab.npz").open("wb") as sparse:
            sparse.truncate(2**30)
    with Server(policies / "adder.onnx", "--record", tmp_path, "--grace-period", 0, *budget) as server:
        games = AdderGames(server, "adder")
        games.step(1)
        games.step(2, episode_starts=[True])
        server.stop(60)
        log = server.log()
    assert (len(list(tmp_path.glob("other/*"))), len(episodes_in(tmp_path / "adder"))) == (kept, 1)
    deletions = re.findall(
        r"deleted (\d+) of the oldest recordings of (\w+), up to \d+T0000(\d\d).*--record-max-bytes", log
    )
    assert deletions == ([("17", "other", "16")] if budget else [])
    assert "did not record 1 of the episodes of adder (abandoned)" in log
