"""What a publish makes live, and what it holds."""

import re
import shlex
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from playcall.errors import BadInput
from playcall_trainer import train
from playcall_trainer.runs.publishing import Publisher
from tests.releasing.commands import release, status
from tests.support.policies import write_adder
from tests.trainer.commands import trainer

BRIEF = {
    "format_version": 2,
    "game": {"id": "CartPole-v1", "copies": 2},
    "agent": {"kind": "ppo", "rollout": 16},
    "evaluation": {"episodes": 0},
}


@pytest.fixture
def policies(tmp_path):
    return tmp_path / "it's $HOME; policies"


@pytest.fixture
def publish(tmp_path, policies):
    """Publishes an adder that names its run."""

    def publish(run, gain, **options):
        path = write_adder(tmp_path / f"{run}-{gain}.onnx", gain=gain, **{"run": run} if run else {})
        return Publisher(policies, "npc", **options).publish(path)

    return publish


def state(policies):
    found = status(policies, "npc")
    return found["stable"], found["held"]


def test_a_run_replaces_its_own_version_unless_a_release_file_holds_it(publish, policies):
    assert (publish("a", 1), publish("a", 2)) == (1, 2)
    assert state(policies) == (2, []) and not status(policies, "npc")["holding"]
    release("hold", policies, "npc")
    publish("a", 3)
    assert state(policies) == (2, [3])


@pytest.mark.parametrize("runs", [("a", "b"), (None, "b"), (None, None)], ids=str)
def test_over_another_version_a_publish_is_held_and_its_printed_commands_work(publish, policies, capsys, runs):
    publish(runs[0], 1)
    publish(runs[1], 2)
    assert state(policies) == (1, [2])
    try_it, make_it_live = map(shlex.split, re.findall(r"playcall release (.*)", capsys.readouterr().err))
    release(*try_it)
    assert status(policies, "npc")["candidate"]["version"] == 2
    release(*make_it_live)
    assert state(policies) == (2, [])


def test_of_runs_that_publish_at_once_only_the_first_goes_live(publish, policies):
    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(publish, "abcd", range(4))) == [1, 2, 3, 4]
    assert state(policies) == (1, [2, 3, 4])


def test_live_makes_each_version_stable_but_does_not_undo_a_rollback(publish, policies):
    publish("a", 1)
    publish("b", 2, live=True)
    assert state(policies) == (2, []) and not status(policies, "npc")["holding"]
    release("hold", policies, "npc")
    publish("c", 3, live=True)
    assert state(policies) == (3, [])
    release("rollback", policies, "npc", 3)
    publish("c", 3, live=True)
    assert state(policies) == (2, [4])


def test_a_repeated_publish_adds_nothing(publish, policies):
    assert [publish("a", 1), publish("a", 1), publish("a", 2), publish("a", 1)] == [1, 1, 2, 1]
    assert state(policies) == (2, [])


def test_the_number_of_a_deleted_version_is_never_used_again(publish, policies):
    for gain in (1, 2, 3):
        assert publish("a", gain) == gain
        (policies / f"npc/{gain}.onnx").unlink()


def test_a_resumed_run_replaces_its_own_version_and_a_run_with_the_same_seed_does_not(tmp_path, policies):
    common = {"publish": policies, "name": "npc", "out": tmp_path / "first"}
    train(BRIEF, steps=32, **common)
    train(BRIEF, steps=64, resume=True, **common)
    trainer("export", tmp_path / "first", "-o", tmp_path / "again.onnx")
    assert Publisher(policies, "npc").publish(tmp_path / "again.onnx") == 2
    assert state(policies) == (2, [])
    train(BRIEF, steps=64, **common | {"out": tmp_path / "second"})
    assert state(policies) == (2, [3])
    trainer("train", "--out", tmp_path / "second", "--resume", "--publish", policies, "--name=npc", "--live")
    assert state(policies) == (3, [])


def test_a_run_that_learnt_nothing_publishes_nothing_even_when_it_is_resumed(tmp_path, policies):
    recipe = BRIEF | {"agent": {"kind": "dqn", "start": 1000}}
    for resume in (False, True):
        with pytest.warns(UserWarning, match="nothing was") as warned:
            train(recipe, steps=32, out=tmp_path / "run", publish=policies, live=True, resume=resume)
        assert "nothing was published" in str(warned[-1].message)
    assert not list(policies.rglob("*.onnx"))


def test_a_follower_replaces_its_own_first_version_and_no_other_run_s(tmp_path, policies):
    (tmp_path / "recorded/npc").mkdir(parents=True)
    episode = {"observations": np.ones((8, 2), np.float32), "actions": [0] * 8, "terminated": [False] * 7 + [True]}
    np.savez(tmp_path / "recorded/npc/1.npz", **episode)
    recipe = {
        "format_version": 2,
        "spaces": {"observations": {"shape": [2]}, "actions": {"choices": 2}},
        "episodes": {"path": tmp_path / "recorded", "follow": True, "copies": 1},
        "agent": {"kind": "bc", "rollout": 2},
        "checkpoints": {"every": 2},
    }
    train(recipe, steps=4, out=tmp_path / "first", publish=policies, name="npc")
    live = max(status(policies, "npc")["versions"])
    assert live > 1 and state(policies) == (live, [])
    train(recipe, steps=2, out=tmp_path / "second", publish=policies, name="npc")
    stable, held = state(policies)
    assert stable == live and held


def test_other_spaces_are_refused_before_training(tmp_path, publish, policies):
    publish("a", 1)
    with pytest.raises(BadInput, match=r"shape \[4\], not \[2\].*another `name`"):
        train(BRIEF, steps=32, out=tmp_path / "run", publish=policies, name="npc")
    assert not (tmp_path / "run").exists()


def test_live_needs_publish():
    with pytest.raises(BadInput, match="needs `publish`"):
        train(BRIEF, live=True)
