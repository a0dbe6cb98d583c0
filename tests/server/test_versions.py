"""A folder that changes under a running server. An adder's gain shows which file answered."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

import numpy as np
import pytest

from playcall.v1 import policy_service_pb2 as wire
from tests.support.policies import write_adder, write_doubler
from tests.support.servers import Server
from tests.support.wire import Play, actions, connect, floats, open_games, refusal, step, step_request, wait_until


class Watched:
    """One policy in the folder of a server that the whole module shares."""

    def __init__(self, server, folder, name):
        self.server, self.stub, self.name, self.folder = server, connect(server), name, folder / name

    def put(self, number, write=write_adder, *, length=None, **options):
        draft = write(self.folder / ".draft", **options)
        draft.write_bytes(draft.read_bytes()[:length])
        draft.replace(self.folder / f"{number}.onnx")

    def publish(self, number, write=write_adder, **options):
        self.put(number, write, **options)
        self.wait_for(number)

    def wait_for(self, number):
        wait_until(lambda: self.metric("current_version") == number)

    def metric(self, name, **labels):
        return self.server.metric(f"playcall_{name}", policy=self.name, **labels)

    def open(self, pin="", **fields):
        return open_games(self.stub, f"{self.name}{pin}", **fields)

    def step(self, handles, *, start=False, **fields):
        """Each game's version and total, after it has seen a 1."""
        games = len(handles)
        reply = self.stub.Step(step_request(handles, [[1, 1]] * games, episode_starts=[start] * games, **fields))
        return [(version, action[0]) for version, action in zip(reply.versions, actions(reply), strict=True)]

    def close(self, handles):
        return self.stub.Close(wire.CloseRequest(handles=handles, want_snapshots=True)).snapshots

    def let_it_look(self):
        """Returns once the server has acted on the folder as it is now, and then freed what it can."""
        clock = Watched(self.server, self.folder.parent, "clock")
        for _ in range(2):
            clock.publish(int(clock.metric("current_version")) + 1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_adder(tmp_path_factory.mktemp("watched") / "clock/1.onnx").parents[1]


@pytest.fixture(scope="module")
def watching(serve, folder):
    return serve(folder, "--watch-interval", 0.03)


@pytest.fixture
def policy(watching, folder, request):
    """A new policy, at version 1."""
    watched = Watched(watching, folder, request.node.name)
    watched.publish(1)
    return watched


def test_ten_versions_under_load_fail_no_step_and_change_no_episode(policy):
    published = Event()

    def play(seed, games=16):
        random, played = np.random.default_rng(seed), set()
        starts, versions, totals = np.ones(games, bool), np.zeros(games, int), np.zeros(games)
        with Play(policy.stub) as stream:
            handles = stream.open(policy.name, count=games)
            while not (published.is_set() and set(versions) == {11}):
                reply = stream.call(step=step_request(handles, [[1, 1]] * games, episode_starts=starts.tolist()))
                assert reply.WhichOneof("result") == "step", reply
                versions = np.where(starts, reply.step.versions, versions)
                totals = totals * ~starts + versions
                assert reply.step.versions == versions.tolist()
                assert [action[0] for action in actions(reply.step)] == totals.tolist()
                played |= set(reply.step.versions)
                starts = random.random(games) < 0.1
        return played

    with ThreadPoolExecutor() as threads:
        players = [threads.submit(play, seed) for seed in range(4)]
        try:
            wait_until(lambda: policy.metric("open_games") == 64 and policy.metric("steps_total"))
            for number in range(2, 12):
                if number in (4, 8):
                    policy.put(number, **({"length": 200} if number == 4 else {"size": 3}))
                    wait_until(lambda number=number: policy.metric("load_failures_total") == number // 4)
                else:
                    policy.publish(number, gain=number)
                    wait_until(lambda number=number: policy.metric("steps_total", version=str(number)))
        finally:
            policy.put(11, gain=11)
            published.set()
        assert set().union(*(player.result() for player in players)) == {1, 2, 3, 5, 6, 7, 9, 10, 11}
    assert policy.metric("load_failures_total") == 2
    policy.let_it_look()
    labelled = [
        sample.labels["version"] for sample in policy.server.samples("playcall_steps_total", policy=policy.name)
    ]
    assert sorted(map(int, labelled)) == [5, 6, 7, 9, 10, 11]


def test_deleting_a_version_rolls_back_and_frees_it_with_its_last_game(policy):
    policy.publish(2, gain=10)
    following, pinned = policy.open(), policy.open("@2")
    assert policy.step(following + pinned) == [(2, 10)] * 2
    (policy.folder / "2.onnx").unlink()
    policy.wait_for(1)
    assert "it has [1]" in refusal("NOT_FOUND", policy.open, "@2").message
    assert policy.step(following + pinned) == [(2, 20)] * 2
    assert policy.step(following + pinned, start=True) == [(1, 1), (2, 10)]

    snapshots = policy.stub.Step(step_request(pinned, [[1, 1]], want_snapshots=True)).snapshots
    copy = policy.open(snapshots=snapshots)
    assert policy.step(copy) == [(2, 30)]
    policy.close(pinned + copy)
    policy.let_it_look()
    assert refusal("FAILED_PRECONDITION", policy.open, snapshots=snapshots).reason == wire.REASON_VERSION_GONE


def test_a_replaced_file_takes_over_at_episode_starts(policy):
    handles = policy.open()
    assert policy.step(handles) == [(1, 1)]
    policy.put(1, gain=10)
    policy.let_it_look()
    assert policy.step(handles + policy.open()) == [(1, 2), (1, 10)]
    snapshots = policy.stub.Step(step_request(handles, [[1, 1]], want_snapshots=True)).snapshots
    assert policy.step(handles, start=True) == [(1, 10)]
    policy.let_it_look()
    assert "made by another file" in refusal("FAILED_PRECONDITION", policy.open, snapshots=snapshots).message


@pytest.mark.parametrize("number", [1, 2], ids=["over", "beside"])
def test_a_half_written_file_is_reported_once_and_served_when_whole(watching, folder, number):
    policy = Watched(watching, folder, f"halved{number}")
    policy.publish(1)
    for _ in range(2):
        policy.put(number, gain=10, length=200)
        policy.let_it_look()
    handles = policy.open()
    assert policy.step(handles) == [(1, 1)]
    assert policy.metric("load_failures_total") == watching.log().count(f"{policy.name}/{number}.onnx") == 1
    write_adder(policy.folder / f"{number}.onnx", gain=10)
    wait_until(lambda: policy.step(handles, start=True) == [(number, 10)])


def test_a_freed_version_is_loaded_again_for_a_snapshot_or_a_pin(policy):
    policy.step(handles := policy.open())
    snapshots = policy.close(handles)
    policy.publish(2, gain=10)
    policy.let_it_look()
    handles = policy.open(snapshots=snapshots)
    assert policy.step(handles) == [(1, 2)]
    policy.close(handles)
    policy.let_it_look()
    assert policy.stub.GetPolicy(wire.GetPolicyRequest(policy=f"{policy.name}@1")).policy.version == 1
    policy.let_it_look()
    assert policy.step(policy.open("@1") + policy.open()) == [(1, 1), (2, 10)]


def test_a_stateless_caller_finishes_its_episode_on_a_deleted_version(policy):
    policy.publish(2, gain=10)
    request = wire.ActRequest(policy=f"{policy.name}@2", observations=[floats([[1, 1]])])
    state = policy.stub.Act(request).state
    (policy.folder / "2.onnx").unlink()
    policy.let_it_look()
    refusal("NOT_FOUND", policy.stub.Act, request)
    request.state.extend(state)
    assert actions(policy.stub.Act(request)) == [[20, 20]]


def test_a_sampling_game_never_moves_to_a_version_without_noise(policy):
    handles = policy.open(sample=True) + policy.open()
    policy.publish(2, write_doubler)
    (sampling_version, sampled), greedy = policy.step(handles, start=True)
    assert (sampling_version, 1 < sampled < 2, greedy) == (1, True, (2, 2))
    wait_until(lambda: f'"{policy.name}@2" cannot sample' in policy.server.log())
    policy.publish(3)
    assert [version for version, _ in policy.step(handles, start=True)] == [3, 3]


def test_a_policy_without_files_sees_its_games_out_and_goes(policy):
    handles = policy.open()
    shutil.rmtree(policy.folder)
    policy.let_it_look()
    assert policy.name not in [listed.name for listed in policy.stub.ListPolicies(wire.ListPoliciesRequest()).policies]
    refusal("NOT_FOUND", policy.open)
    assert policy.step(handles, start=True) == [(1, 1)]
    policy.close(handles)
    wait_until(lambda: not policy.server.samples("playcall_open_games", policy=policy.name))
    policy.publish(1, size=3)
    assert step(policy.stub, policy.open(), [[1, 2, 3]]) == [[1, 2, 3]]


def test_episodes_count_once_for_the_version_that_played_them(policy):
    score = partial(policy.server.score, policy=policy.name)
    handles = policy.open(count=2)
    policy.step(handles, start=True, rewards=[100, 100])
    policy.step(handles, rewards=[1, 2])
    policy.publish(2)
    ending = {"start": True, "rewards": [-10, -20], "step_numbers": [3, 3]}
    refusal("INTERNAL", step, policy.stub, handles, [[3e38, 0]] * 2, rewards=[3e38, 0], episode_starts=[False, True])
    assert score(version="1") == [0, 0]
    assert policy.step(handles, **ending) == policy.step(handles, **ending)
    policy.step(handles, start=True, rewards=[7, 7], replay=True)
    closing = wire.CloseRequest(handles=handles, rewards=[5, 6], episode_ends=[True, False])
    for _ in range(2):
        policy.stub.Close(closing)
    assert (score(version="1"), score(version="2")) == ([2, -27], [1, 5])


def test_a_kubernetes_volume_is_followed_through_its_swaps(tmp_path):
    def swap(generation, gains):
        for name, gain in gains.items():
            write_adder(tmp_path / f"..{generation}" / name, gain=gain)
        (tmp_path / f"..{generation}/tiers/9.onnx").write_bytes(b"damaged")
        (tmp_path / "..data_tmp").symlink_to(f"..{generation}")
        (tmp_path / "..data_tmp").replace(tmp_path / "..data")
        shutil.rmtree(tmp_path / f"..{generation - 1}", ignore_errors=True)

    swap(1, {"adder.onnx": 1, "tiers/1.onnx": 1})
    for name in ("adder.onnx", "tiers"):
        (tmp_path / name).symlink_to(f"..data/{name}")
    with Server(tmp_path, "--watch-interval", 0.03) as server:
        adder, tiers = Watched(server, tmp_path, "adder"), Watched(server, tmp_path, "tiers")
        swap(2, {"adder.onnx": 5, "tiers/1.onnx": 1, "tiers/2.onnx": 10})
        tiers.wait_for(2)
        assert tiers.step(tiers.open()) == [(2, 10)]
        wait_until(lambda: adder.step(adder.open()) == [(1, 5)])
        assert server.metric("playcall_load_failures_total") == 1


@pytest.mark.parametrize("anchor", ["start", "state"])
def test_replay_is_exact_on_a_replica_that_has_not_seen_the_version(watching, folder, tmp_path, anchor):
    policy = Watched(watching, folder, f"replayed-from-{anchor}")
    policy.publish(1)
    shutil.copytree(policy.folder, tmp_path / policy.name)
    with Server(tmp_path, "--watch-interval", 3600) as server:
        replica = Watched(server, tmp_path, policy.name)
        policy.step(original := policy.open(sample=True, seeds=[7]))
        policy.publish(2, gain=10)
        log = [{"start": number == 2, "rewards": [number], "step_numbers": [number]} for number in range(2, 7)]
        answers = [policy.step(original, **fields) for fields in log[:2]]
        repeat = step_request(original, [[1, 1]], step_numbers=[3], replay=True, want_snapshots=True)
        (full,) = policy.stub.Step(repeat).snapshots
        answers += [policy.step(original, **fields) for fields in log[2:]]
        policy.publish(3, gain=100)
        shutil.copytree(policy.folder, replica.folder, dirs_exist_ok=True)
        assert replica.step(replica.open("@3")) == [(3, 100)]

        snapshot, skipped = (full, 2) if anchor == "state" else (wire.Snapshot(version=2, seed=7, step_number=1), 0)
        moved = replica.open(sample=True, snapshots=[snapshot])
        assert [replica.step(moved, replay=True, **fields) for fields in log[skipped:]] == answers[skipped:]
        assert replica.step(moved) == policy.step(original)
        assert replica.step(moved, start=True) == policy.step(original, start=True)
        assert replica.metric("episode_returns", version="2") == 3 + 4 + 5 + 6
        assert replica.metric("episodes_total") == 1
