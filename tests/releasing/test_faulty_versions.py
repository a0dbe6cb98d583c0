"""Versions whose files are damaged or deleted, as the release commands and a server see them."""

from dataclasses import replace

import onnx
import pytest

from playcall.errors import BadInput
from playcall.formats.policy_files import read_spec
from playcall.formats.releases import Candidate, Release
from playcall.formats.spec import METADATA_KEY
from playcall_server.repository.sources import BUNDLED
from playcall_trainer.export.graphs import open_policy_file
from tests.releasing.commands import release, status
from tests.server.test_files import Watching
from tests.support.policies import write_adder


def with_metadata(path, **metadata):
    model = onnx.load(path)
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, path)


def with_a_spec_of_another_graph(path):
    with_metadata(path, **{METADATA_KEY: replace(read_spec(path.read_bytes()), uses_reward=False).to_json()})


DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "text": lambda path: path.write_text("version https://git-lfs.github.com/spec/v1"),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-20]),
    "zeroed": lambda path: path.write_bytes(path.read_bytes()[:40] + bytes(100) + path.read_bytes()[140:]),
    "no spec": with_metadata,
    "wrong spec": with_a_spec_of_another_graph,
    "other spaces": lambda path: write_adder(path, size=3),
}


def write_release(folder, content):
    (folder / "npc/release.json").write_text(content.to_json())


@pytest.mark.parametrize("path", sorted(BUNDLED.glob("*.onnx")), ids=lambda path: path.name)
def test_a_spec_reads_the_same_without_onnxruntime(path):
    assert read_spec(path.read_bytes()) == open_policy_file(path).spec


@pytest.mark.parametrize("damage", DAMAGE)
def test_hold_keeps_the_version_that_servers_play(folder, damage):
    DAMAGE[damage](folder / "npc/3.onnx")
    assert status(folder, "npc").items() >= {"stable": 2, "held": [], "faulty": [3]}.items()
    release("hold", folder, "npc")
    assert status(folder, "npc")["stable"] == 2
    with Watching(folder) as server:
        assert [policy.number for policy in server.engine.list_policies()] == [2]


@pytest.mark.parametrize("command", [["hold", "--stable", 3], ["start", 3], ["promote"]], ids=lambda words: words[0])
def test_no_command_makes_a_damaged_file_live(folder, command):
    write_release(folder, before := Release(2, Candidate(3, 0.5) if command == ["promote"] else None))
    DAMAGE["cut short"](folder / "npc/3.onnx")
    with pytest.raises(BadInput, match=r"version 3 cannot go live.*3\.onnx: it is damaged"):
        release(command[0], folder, "npc", *command[1:])
    assert (folder / "npc/release.json").read_text() == before.to_json()


@pytest.mark.parametrize("command", ["start", "rollback"])
def test_a_damaged_file_is_passed_over_for_the_one_before_it(folder, command):
    DAMAGE["text"](folder / "npc/2.onnx")
    release(command, folder, "npc", 3)
    assert status(folder, "npc")["stable"] == 1


def test_a_candidate_is_rolled_back_though_the_stable_file_was_deleted(folder):
    write_release(folder, Release(2, Candidate(3, 0.5)))
    with Watching(folder) as server:
        (policy,) = server.engine.policies
        assert policy.canary
        (folder / "npc/2.onnx").unlink()
        for _ in range(2):
            server.until(npc=2)
        assert "missing    2" in release("rollback", folder, "npc").stdout
        server.until(npc=2)
        assert policy.canary is None


def test_a_rejected_version_stops_playing_though_the_one_before_it_does_not_load(folder):
    write_release(folder, Release(3, previous=(1, 2)))
    with Watching(folder) as server:
        DAMAGE["text"](folder / "npc/2.onnx")
        write_release(folder, Release(2, rejected=(3,), previous=(1,)))
        server.until(npc=1)


@pytest.mark.parametrize(
    ("content", "served"),
    [(Release(2), [1]), (Release(9, previous=(1,)), [1]), (Release(9), []), (Release(2, rejected=(1,)), [])],
    ids=["damaged", "deleted", "mistyped", "rejected"],
)
def test_a_server_that_starts_without_its_stable_version_plays_only_one_that_was_stable(folder, content, served):
    DAMAGE["text"](folder / "npc/2.onnx")
    write_release(folder, content)
    with Watching(folder) as server:
        assert [policy.number for policy in server.engine.list_policies()] == served
        assert any(f"it names version {content.stable}" in fault for fault in server.repository.faults)
