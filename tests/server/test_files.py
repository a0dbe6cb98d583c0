"""Files that are huge, hang or are oddly named, and devices that are full. A FIFO stands for a volume that hangs."""

import asyncio
import os
import threading

import pytest

import playcall_server
from playcall.errors import BadInput
from playcall.formats.stores import FolderStore
from playcall_server.engine.admission import Limits
from playcall_server.engine.engine import Engine
from playcall_server.engine.runtime import Device, DeviceFailed
from playcall_server.repository import loader, reads, watcher
from playcall_server.repository.watcher import Repository
from tests.support.policies import write_adder
from tests.support.servers import Server
from tests.support.wire import wait_until


class Watching:
    def __init__(self, *sources, **options):
        self.engine, self._runner = Engine(Limits(), loop=None), asyncio.Runner()
        self.repository = Repository(self.engine, list(map(str, sources)), Device.CPU, **options)

    def __enter__(self):
        self._runner.run(self.repository.load())
        return self

    def __exit__(self, *_):
        self._runner.close()

    def until(self, **current):
        def arrived():
            self._runner.run(self.repository.refresh(600))
            return {each.name: each.number for each in self.engine.list_policies()} == current

        wait_until(arrived)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(reads, "PATIENCE_SECONDS", 0.5)
    monkeypatch.setattr(watcher, "_STRAGGLER_SECONDS", 0.05)


def test_a_file_that_hangs_holds_up_no_other_policy_and_not_the_exit(tmp_path):
    for name in ("quick/1", "stuck/1"):
        write_adder(tmp_path / f"{name}.onnx")
    with Server(tmp_path, "--watch-interval", 0.05) as server:
        os.mkfifo(tmp_path / "stuck/2.onnx")
        with (tmp_path / "stuck/2.onnx").open("wb"):  # Opens once the server is reading.
            write_adder(tmp_path / "quick/2.onnx")
            wait_until(lambda: server.metric("playcall_current_version", policy="quick") == 2)
            assert "still being read" not in server.log()
            assert server.stop(8) == 0


@pytest.mark.usefixtures("impatient")
def test_the_start_waits_only_so_long_for_a_file_or_a_listing(tmp_path, monkeypatch):
    for name in ("quick/1", "stuck/1", "unlisted/1"):
        write_adder(tmp_path / f"{name}.onnx")
    os.mkfifo(tmp_path / "stuck/2.onnx")
    answers, stat = threading.Event(), FolderStore.stat
    monkeypatch.setattr(
        FolderStore, "stat", lambda store, key: ("unlisted" not in key or answers.wait()) and stat(store, key)
    )
    with Watching(tmp_path) as watching:
        assert {each.name for each in watching.engine.policies} >= {"quick"}
        write_adder(tmp_path / "stuck/3.onnx")
        watching.until(quick=1, stuck=3)
        assert [fault.endswith("still being read after 0.5 s") for fault in watching.repository.faults] == [True] * 2
        answers.set()
        watching.until(quick=1, stuck=3, unlisted=1)
    (tmp_path / "stuck/2.onnx").write_bytes(b"")


def test_a_large_file_is_refused_without_being_read(tmp_path, monkeypatch):
    write_adder(tmp_path / "npc/1.onnx")
    for number, size in ((2, 2**28), (3, 2**28 + 1)):
        with (tmp_path / f"npc/{number}.onnx").open("wb") as file:
            file.truncate(size)
    limits, read = [], FolderStore.read
    monkeypatch.setattr(FolderStore, "read", lambda store, key, limit: limits.append(limit) or read(store, key, limit))
    with Watching(tmp_path, max_policy_bytes=2**28) as watching:
        watching.until(npc=1)
        assert sorted(watching.repository.faults) == [
            f"{tmp_path}/npc/2.onnx: it is not an ONNX model",
            f"{tmp_path}/npc/3.onnx: it has 268435457 bytes; raise --max-policy-bytes from 268435456",
        ]
    assert sum(limits) < 10_000


def test_a_version_that_found_its_device_full_is_tried_again(tmp_path, monkeypatch):
    def full(*_, **__):
        raise DeviceFailed("out of memory")

    write_adder(tmp_path / "npc/1.onnx")
    monkeypatch.setattr(loader, "RETRY_SECONDS", 0)
    with Watching(tmp_path) as watching:
        with monkeypatch.context() as patch:
            patch.setattr(loader, "load_model", full)
            write_adder(tmp_path / "npc/2.onnx", gain=2)
            wait_until(lambda: watching.until(npc=1) or watching.repository.faults)
            assert watching.engine.get_stats("npc", 0).faulty_versions == {}
        watching.until(npc=2)


def test_a_folder_that_goes_away_withdraws_nothing(tmp_path):
    write_adder(tmp_path / "mounted/npc/1.onnx")
    with Watching(tmp_path / "mounted") as watching:
        (tmp_path / "mounted").rename(tmp_path / "away")
        for _ in range(3):
            watching.until(npc=1)
        assert "No such file" in watching.repository.faults[0]


def test_a_game_cannot_load_an_empty_folder(tmp_path):
    with pytest.raises(BadInput, match="holds no policies"):
        playcall_server.load(tmp_path)
