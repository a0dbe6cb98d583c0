"""The recorder's parts without a transport or a thread, where limits can be met at exact moments."""

import errno
import itertools

import numpy as np
import pytest
from prometheus_client import REGISTRY

from playcall.errors import BadInput
from playcall.formats.recordings import Recording
from playcall_server.core.model import Model
from playcall_server.core.policy import Policy
from playcall_server.core.runtime import Device
from playcall_server.core.snapshots import Snapshot
from playcall_server.core.steps import Step, StepBatch
from playcall_server.core.tape import Truncations
from playcall_server.recording import folder as folder_module
from playcall_server.recording.episodes import Assembler, to_recording
from playcall_server.recording.folder import Folder
from playcall_server.recording.recorder import Recorder

ROW_BYTES = 29
ONE = {"": np.zeros((1, 2), np.float32)}
RECORDING = Recording(ONE, ONE, np.zeros(1), np.ones(1, bool), np.zeros(1, bool), {})


@pytest.fixture
def policy(policies, request):
    return Policy(request.node.name, 1, Model((policies / "adder.onnx").read_bytes(), Device.CPU))


def open_games(policy, count):
    return policy.open([Snapshot(seed) for seed in range(count)], pin=None, sample=False, stream=0)


def step(handle, seen, start=False, final=None):
    cut = None if final is None else Truncations(np.array([0]), {"": np.float32([[final, 0]])})
    return Step([handle], {"": np.float32([[seen, 0]])}, [0.0], [start], [], [], False, False, cut)


def run(policy, *steps):
    batch = StepBatch(policy, steps)
    for part in batch.runs:
        part.execute()
    batch.finish()


def dropped(policy, cause):
    return REGISTRY.get_sample_value("playcall_dropped_episodes_total", {"policy": policy.name, "cause": cause})


def written(folder):
    return [episode for path in sorted(folder.glob("*/*.npz")) for episode in Recording.load(path).episodes()]


def seen_in(episodes):
    return [episode.observations[""][:, 0].tolist() for episode in episodes]


def test_merged_calls_keep_their_own_final_observations(policy, tmp_path):
    recorder = Recorder(Folder(tmp_path, 10**6), 10**6)
    with recorder:
        recorder.add(policy)
        a, b, c = open_games(policy, 3)
        run(policy, step(a, 1), step(b, 2), step(c, 3))
        run(policy, step(c, 0, True, final=30), step(a, 0, True), step(b, 0, True, final=20))
    episodes = written(tmp_path)
    assert seen_in(episodes) == [[1], [2], [3]]
    assert episodes[0].terminated.tolist() == [True]
    assert [episode.final_observations[""][0, 0] for episode in episodes[1:]] == [20, 30]


def test_a_backlog_drops_whole_episodes_and_counts_each_once(policy, tmp_path):
    recorder = Recorder(Folder(tmp_path, 10**6), 4 * 5 * ROW_BYTES)
    recorder.add(policy)
    (game,) = open_games(policy, 1)
    # Nothing takes from the tape yet, so it has room only for 1, 2, an end, 3 and 4.
    for seen in range(1, 8):
        run(policy, step(game, seen, start=seen in (3, 6)))
    (track,) = recorder._tracks.values()
    recorder._record(track)
    run(policy, step(game, 8))
    run(policy, step(game, 9, start=True))
    policy.close([game], [0.0], [True], None, want_snapshots=False)
    recorder._record(track)
    assert seen_in(written(tmp_path)) == [[1, 2], [9]]
    assert dropped(policy, "backlog") == 2


def test_an_endless_episode_is_dropped_and_its_game_is_recorded_again_from_the_next(policy, tmp_path):
    Recorder(Folder(tmp_path, 10**6), 10**6).add(policy)
    assembler = Assembler(policy.name, 10 * ROW_BYTES)
    (game,) = open_games(policy, 1)
    finished, drops = [], []
    for seen in range(34):
        run(policy, step(game, seen, start=seen in (30, 33)))
        finished += assembler.add(policy.tape.take()[0])
        drops.append(dropped(policy, "memory"))
    assert drops == [0] * 10 + [1] * 24
    assert dropped(policy, "backlog") == 0
    recording = to_recording(np.frombuffer(b"".join(finished), policy.tape.row), policy.current.spec)
    assert seen_in(recording.episodes()) == [[30, 31, 32]]


def test_replicas_share_a_budget_that_takes_their_oldest_files_and_no_others(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_module, "_LISTING_SHARE", float("inf"))
    Folder(tmp_path, 10**6).write("a", RECORDING)
    (first,) = tmp_path.glob("a/*")
    size = first.stat().st_size
    first.rename(first.with_name(f".{first.stem}.tmp"))
    strangers = {tmp_path / "a/0-expert.npz", tmp_path / "a/.0.tmp", tmp_path / first.name}
    for path in strangers:
        path.write_bytes(bytes(10 * size))

    replicas, files = [Folder(tmp_path, 3 * size) for _ in range(2)], []
    for replica, policy in itertools.islice(itertools.cycle(zip(replicas, "ab", strict=True)), 6):
        replica.write(policy, RECORDING)
        files += set(tmp_path.glob("*/*.npz")) - strangers - set(files)
    assert sorted(files, key=lambda path: path.name) == files
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == strangers | set(files[3:])


def test_a_file_that_cannot_be_written_leaves_nothing_and_costs_no_other(tmp_path, monkeypatch):
    Folder(tmp_path, 10**6).write("a", RECORDING)
    before = list(tmp_path.glob("a/*"))
    with pytest.raises(OSError, match="--record-max-bytes"):
        Folder(tmp_path, 100).write("a", RECORDING)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        Folder(tmp_path, 10**6).write("a", RECORDING)
    assert list(tmp_path.glob("a/*")) == before


def test_a_folder_that_cannot_be_made_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BadInput, match=r"cannot make the folder --record .*file: File exists"):
        Folder(tmp_path / "file", 1)
