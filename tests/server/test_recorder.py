"""The recorder's parts without a transport or a thread, where limits can be met at exact moments."""

import errno
import itertools
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from playcall.errors import BadInput
from playcall.formats.recordings import Recording
from playcall_server.engine.calls import CloseCall, StepCall, Truncations
from playcall_server.recording import folder as folder_module
from playcall_server.recording.episodes import EpisodeAssembler, to_recording
from playcall_server.recording.folder import RecordingFolder
from playcall_server.recording.losses import LossLog
from playcall_server.recording.recorder import Recorder
from playcall_server.recording.stats import DropCause, RecordingStats
from playcall_server.recording.step_log import ORIGIN_BYTES
from tests.server.engines import open_games, step_together
from tests.support.recordings import episodes_in

ROW_BYTES = 34
ONE = {"": np.zeros((1, 2), np.float32)}
RECORDING = Recording(ONE, ONE, np.zeros(1), np.ones(1, bool), np.zeros(1, bool), {})


@pytest.fixture
def policy(engine):
    return engine.policies[0]


def step(handle, seen, start=False, final=None):
    cut = None if final is None else Truncations([0], [("", np.float32([[final, 0]]))])
    return StepCall([handle], [("", np.float32([[seen, 0]]))], [0.0], [start], truncations=cut)


def dropped(recorder, cause):
    return recorder.stats["adder"].dropped[cause]


def seen_in(episodes):
    return [episode.observations[""][:, 0].tolist() for episode in episodes]


def test_merged_calls_keep_their_own_final_observations(engine, policy, tmp_path):
    recorder = Recorder(RecordingFolder(tmp_path, 10**6), 10**6)
    with recorder:
        recorder.add(policy)
        a, b, c = open_games(engine, 3)
        step_together(engine, [step(a, 1), step(b, 2), step(c, 3)])
        step_together(engine, [step(c, 0, True, final=30), step(a, 0, True), step(b, 0, True, final=20)])
    episodes = episodes_in(tmp_path)
    assert seen_in(episodes) == [[1], [2], [3]]
    assert episodes[0].terminated.tolist() == [True]
    assert [episode.final_observations[""][0, 0] for episode in episodes[1:]] == [20, 30]


def test_a_backlog_drops_whole_episodes_and_counts_each_once(engine, policy, tmp_path):
    recorder = Recorder(RecordingFolder(tmp_path, 10**6), 4 * (5 * ROW_BYTES + 2 * ORIGIN_BYTES))
    recorder.add(policy)
    (game,) = open_games(engine, 1)
    # Nothing takes from the step log yet, so it has room only for 1, 2, an end, 3 and 4.
    for seen in range(1, 8):
        step_together(engine, [step(game, seen, start=seen in (3, 6))])
    (recorded,) = recorder._policies.values()
    recorder._record(recorded)
    step_together(engine, [step(game, 8)])
    step_together(engine, [step(game, 9, start=True)])
    engine.close(CloseCall([game], episode_ends=[True]), lambda _: None)
    recorder._record(recorded)
    assert seen_in(episodes_in(tmp_path)) == [[1, 2], [9]]
    assert dropped(recorder, "backlog") == 2


def test_an_endless_episode_is_dropped_and_its_game_is_recorded_again_from_the_next(engine, policy, tmp_path):
    (recorder := Recorder(RecordingFolder(tmp_path, 10**6), 10**6)).add(policy)
    assembler = EpisodeAssembler(policy.observer.row, recorder.stats["adder"], 10 * ROW_BYTES)
    (game,) = open_games(engine, 1)
    finished, drops = [], []
    for seen in range(34):
        step_together(engine, [step(game, seen, start=seen in (30, 33))])
        finished += assembler.add(*policy.observer.take()[:2])
        drops.append(dropped(recorder, "memory"))
    assert drops == [0] * 10 + [1] * 24
    assert dropped(recorder, "backlog") == 0
    recording = to_recording(finished, policy.observer.row, policy.current.spec)
    assert seen_in(recording.episodes()) == [[30, 31, 32]]


def test_replicas_share_a_budget_that_takes_their_oldest_files_and_no_others(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_module, "_LISTING_SHARE", float("inf"))
    RecordingFolder(tmp_path, 10**6).write("a", RECORDING)
    (first,) = tmp_path.glob("a/*")
    size = first.stat().st_size
    first.rename(first.with_name(f".{first.stem}.tmp"))
    strangers = {tmp_path / "a/0-expert.npz", tmp_path / "a/.0.tmp", tmp_path / first.name}
    for path in strangers:
        path.write_bytes(bytes(10 * size))

    replicas, files = [RecordingFolder(tmp_path, 3 * size) for _ in range(2)], []
    for replica, policy in itertools.islice(itertools.cycle(zip(replicas, "ab", strict=True)), 6):
        replica.write(policy, RECORDING)
        files += set(tmp_path.glob("*/*.npz")) - strangers - set(files)
    assert sorted(files, key=lambda path: path.name) == files
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == strangers | set(files[3:])


def test_a_file_that_cannot_be_written_leaves_nothing_and_costs_no_other(tmp_path, monkeypatch):
    RecordingFolder(tmp_path, 10**6).write("a", RECORDING)
    before = list(tmp_path.glob("a/*"))
    with pytest.raises(OSError, match="--record-max-bytes"):
        RecordingFolder(tmp_path, 100).write("a", RECORDING)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        RecordingFolder(tmp_path, 10**6).write("a", RECORDING)
    assert list(tmp_path.glob("a/*")) == before


def test_a_folder_that_cannot_be_made_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BadInput, match=r"cannot make the folder --record .*file: File exists"):
        RecordingFolder(tmp_path / "file", 1)


def test_with_no_budget_recording_pauses_before_the_disk_is_full(engine, policy, tmp_path, monkeypatch, caplog):
    disk = SimpleNamespace(total=100 * 2**30, free=0)
    monkeypatch.setattr("shutil.disk_usage", lambda _: disk)
    (recorder := Recorder(RecordingFolder(tmp_path, None), 10**6)).add(policy)
    (recorded,) = recorder._policies.values()
    (game,) = open_games(engine, 1)
    step_together(engine, [step(game, 0)])
    for seen, disk.free in enumerate([2 * 2**30, 2**29, 2**29, 2 * 2**30], 1):
        step_together(engine, [step(game, seen, start=True)])
        recorder._record(recorded)
    assert seen_in(episodes_in(tmp_path)) == [[0], [3]] and dropped(recorder, "disk") == 2
    assert caplog.text.count("the disk is nearly full") == 1


def test_every_loss_is_logged_once_and_a_steady_one_does_not_flood_the_log(caplog):
    losses, stats = LossLog(), RecordingStats()
    for _ in range(100):
        stats.drop(DropCause.MEMORY, 2)
        losses.deleted(Path("episodes/pong/old.npz"))
        losses.report({"pong": stats})
    losses.report({"pong": stats}, final=True)
    assert re.findall(r"did not record (\d+) .* pong .*--record-buffer-bytes", caplog.text) == ["2", "198"]
    assert re.findall(r"deleted (\d+) .* pong", caplog.text) == ["1", "99"]
