"""`godot:PATH` in real Godot, with a game that speaks the protocol of Godot RL Agents."""

import shlex
import shutil
import threading
from contextlib import closing

import numpy as np
import psutil
import pytest

import playcall_trainer
from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games import make_games
from playcall.games.adapters.failures import GameFailed
from playcall.games.adapters.godot.messages import agent_names, read_roles
from playcall.games.adapters.godot.world import roles_of
from playcall.games.programs import Program
from playcall_trainer.export.graphs import open_policy_file
from tests.support.godot import headless
from tests.support.servers import free_address
from tests.support.wire import wait_until
from tests.trainer.commands import evaluated, trainer

LENGTHS = [3, 4, 5, 6]
"""Of the episodes of each agent, and so its best return."""
QUICK = {"agent.rollout": 32, "agent.learning_rate": 0.01, "agent.epochs": 4, "evaluation.every": 10**6}


@pytest.fixture
def opened(project, monkeypatch):
    def open_variant(variant="", path=project, **options):
        monkeypatch.setenv("CORRIDORS", variant)
        roles_of(game := GameSpec(f"godot:{path}", options), afresh=True)
        return closing(make_games(game, 1))

    return open_variant


def best_actions(observations):
    return {"turn": observations["goal"], "lean": np.zeros((len(observations["goal"]), 2), np.float32)}


def play(games, steps, seed=0):
    observations, played = games.reset(seed), []
    for _ in range(steps):
        played.append(games.step(best_actions(observations)))
        observations = played[-1].observations
    return played


@pytest.fixture(scope="module")
def runs(project):
    """A run with one policy, and one with two. A path stands for one game, so the second has a link of its own."""
    root = project.parent
    (root / "pairs").symlink_to(project)
    for name, path, variant in (("one", project, "old"), ("two", root / "pairs", "roles")):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CORRIDORS", variant)
            steps, processes = (2500, 1) if name == "one" else (5000, 2)
            changes = QUICK | {"game.processes": processes}
            playcall_trainer.train(game=f"godot:{path}", out=root / name, steps=steps, set=changes)
    return root


@pytest.fixture(scope="module")
def server(serve, runs):
    (folder := runs / "policies").mkdir()
    for name, run in (("one", "one"), ("walker", "two/walker"), ("glider", "two/glider")):
        shutil.copy(runs / run / "policy.onnx", folder / f"{name}.onnx")
    return serve(folder)


@pytest.mark.parametrize("variant", ["", "old", "sore"])
def test_each_agent_is_a_copy_with_the_games_own_keys_and_episodes(opened, variant):
    """In the last variant, a reset makes the next step report `done`."""
    with opened(variant) as games:
        assert [space.name for space in (*games.observations, *games.actions)] == ["way", "goal", "turn", "lean"]
        played = play(games, 12)
    assert all(step.rewards.tolist() == [1] * 4 for step in played)
    assert sum(step.terminated for step in played).tolist() == [12 // length for length in LENGTHS]
    assert played[2].infos[0] == ({} if variant == "old" else {"length": 3})


def test_a_seed_gives_the_same_episodes(opened):
    with opened() as games:
        first, again, other = ([s.observations["goal"].tolist() for s in play(games, 8, seed)] for seed in (1, 1, 2))
    assert first == again != other


def test_a_time_limit_truncates_only_the_episodes_that_reach_it(opened):
    with opened(max_episode_steps=4) as games:
        last = play(games, 4)[-1]
    assert (last.terminated.tolist(), last.truncated.tolist()) == ([0, 1, 0, 0], [0, 0, 1, 1])
    assert last.final_observations["way"][:, 1].tolist() == [4, 4]


@pytest.mark.parametrize("variant", ["camera", "camera alpha"])
def test_a_picture_has_the_shape_that_the_game_states_and_each_pixel_in_its_place(opened, variant):
    with opened(variant) as games:
        pictures = games.reset(0)["camera_2d"]
    assert (pictures.shape, pictures.dtype) == ((4, 3, 6, 8), np.uint8)
    assert np.argwhere(pictures[0] == 255).tolist() == [[0, 2, 5]]


def test_an_executable_stands_for_an_exported_game(opened, project, tmp_path):
    with opened():  # This imports the project.
        exported = tmp_path / "corridors.x86_64"
    exported.write_text(f'#!/bin/sh\nexec {shlex.join(headless(project))} "$@"\n')
    exported.chmod(0o755)
    with opened(path=exported) as games:
        assert play(games, 3)[-1].terminated.tolist() == [1, 0, 0, 0]


def test_the_editors_game_connects_once_for_a_whole_run(opened, project, tmp_path):
    port, programs = int(free_address().rpartition(":")[2]), []

    def press_play_once():
        wait_until(lambda: any(each.laddr.port == port for each in psutil.Process().net_connections()))
        programs.append(Program(headless(project, "--fixed-fps", 60, f"--port={port}")))

    with opened():  # This imports the project.
        (editor := threading.Thread(target=press_play_once)).start()
    try:
        changes = QUICK | {"game.options": {"port": port, "timeout": 60}}
        result = playcall_trainer.train(game="godot:editor", out=tmp_path / "run", steps=256, set=changes)
    finally:
        editor.join()
        for program in programs:
            program.close()
    assert result.steps == 256


def test_a_game_trains_with_no_recipe_and_its_own_run_is_scored_with_no_flags(runs, monkeypatch):
    monkeypatch.setenv("CORRIDORS", "old")
    scored = evaluated(runs / "one", "--episodes", 8)
    assert scored["returns"] == scored["lengths"] == LENGTHS * 2


def test_policy_names_become_policies_that_are_scored_together(runs, monkeypatch):
    monkeypatch.setenv("CORRIDORS", "roles")
    glider = open_policy_file(runs / "two/glider/policy.onnx").spec
    assert [space.name for space in glider.actions] == ["push"]
    scored = evaluated(runs / "two", "--episodes", 3)["policies"]
    assert {name: each["returns"] for name, each in scored.items()} == {"walker": [4] * 3, "glider": [5] * 3}
    logged = playcall_trainer.TrainingResult(runs / "two/glider", None, False).metrics[-1]
    assert 4 < logged["return"] <= 5.2


def test_served_policies_play_the_game(command, server, runs, project, monkeypatch):
    monkeypatch.setenv("CORRIDORS", "old")
    roles_of(GameSpec(f"godot:{project}"), afresh=True)
    assert command("play", "one", "--game", f"godot:{project}", "--episodes", 6, "--json")["returns"] == [
        *LENGTHS,
        3,
        4,
    ]
    monkeypatch.setenv("CORRIDORS", "roles")
    flags = "--game", f"godot:{runs / 'pairs'}", "--player", "glider*=glider", "--episodes", 2, "--json"
    assert command("play", "walker", *flags)["agents"] == {"walker 0": 3, "glider 0": 4, "walker 1": 5, "glider 1": 6}


def test_a_path_that_only_a_file_or_a_strangers_run_names_is_not_started(command, runs, project, tmp_path, monkeypatch):
    (engine := tmp_path / "engine").write_text(f"#!/bin/sh\ntouch {tmp_path / 'started'}\n")
    engine.chmod(0o755)
    monkeypatch.setenv("GODOT", str(engine))
    one, two = (shutil.copytree(runs / name, tmp_path / name) for name in ("one", "two"))
    for run, *arguments in (
        (trainer, "eval", runs / "one/policy.onnx", "--allow-import", "godot"),
        (trainer, "eval", one),
        (trainer, "eval", one / "checkpoints/best.pt"),
        (trainer, "eval", two),
        (trainer, "train", "--resume", "--out", one, "--steps", 9000),
        (command, "play", "one"),
    ):
        with pytest.raises(BadInput, match="would start a program of its own choosing; if you trust it, pass --game"):
            run(*arguments)
    with pytest.raises(BadInput, match="would start a program"):
        playcall_trainer.train({"steps": 9000}, out=one, resume=True)
    assert not (tmp_path / "started").exists()


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        ("quits", "exited with status 3 before it connected.*corridors are open"),
        ("absent", "did not connect within 5 s.*corridors are open"),
        ("hangs", "did not answer within 5 s.*roof is falling"),
        ("short", r'gave 1 values as the observation "way", whose size is \[2\]'),
        ("nan", 'not a finite number in the observation "way"'),
    ],
)
def test_a_game_that_fails_is_ended_and_reported_with_its_last_output(opened, variant, message, monkeypatch):
    with opened() as games, pytest.raises(GameFailed, match=f"(?s){message}"):
        monkeypatch.setenv("CORRIDORS", variant)
        options = {"timeout": 5} if variant in ("absent", "hangs") else {}
        play(make_games(GameSpec(games.spec.id, options), 1), 200)


def test_a_run_whose_game_crashes_is_saved_and_resumes(project, tmp_path, monkeypatch):
    monkeypatch.setenv("CORRIDORS", "crashes")
    changes = QUICK | {"evaluation.episodes": 0}
    with pytest.raises(GameFailed, match=r"(?s)was killed by SIGKILL.*roof is falling"):
        playcall_trainer.train(game=f"godot:{project}", out=tmp_path, steps=1024, set=changes)
    # Four agents took 199 steps each, and one more whole round fits. From the start, the game would crash again.
    with pytest.warns(UserWarning, match="start fresh episodes"):
        resumed = playcall_trainer.train(out=tmp_path, resume=True, set={"game.timeout": 90})
    assert resumed.steps == 4 * 199 + 128
    assert open_policy_file(resumed.policy).spec.game.options == {"timeout": 90}


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("missing", {}, "does not exist"),
        ("..", {}, "has no project.godot"),
        ("main.gd", {}, "is not executable"),
        (".", {"speed": 2}, 'has no option "speed"; it has scene, action_repeat, speedup'),
        (".", {"speedup": "fast"}, '"speedup" takes a whole number'),
        (".", {"scene": "--script=elsewhere.gd"}, '"scene" takes a path in the project'),
    ],
)
def test_a_wrong_path_or_option_is_refused(project, path, options, message):
    with pytest.raises(BadInput, match=message):
        make_games(GameSpec(f"godot:{project / path}", options), 1)


def test_a_project_whose_models_were_not_imported_is_refused_if_it_needs_them(project, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    copy = shutil.copytree(project, tmp_path / "game", ignore=shutil.ignore_patterns(".godot"))
    (copy / "floor.blend").write_bytes(b"")
    (copy / "floor.tscn").write_text('[gd_scene format=3]\n[ext_resource path="res://floor.blend" id="1"]\n')
    with pytest.warns(UserWarning, match=r"lacks floor\.blend.*install a Blender"):
        assert len(roles_of(GameSpec(f"godot:{copy}"))) == 4
    monkeypatch.setenv("CORRIDORS", "floorless")
    with pytest.warns(UserWarning, match="lacks"), pytest.raises(BadInput, match="its episodes end at once"):
        roles_of(GameSpec(f"godot:{copy}"), afresh=True)


def test_policy_names_suit_folders_and_never_join_different_spaces():
    seen = [{"obs": {"space": "box", "size": [size]}} for size in (2, 3, 2, 2)]
    chosen = {"go": {"action_type": "discrete", "size": 2}}
    info = {"n_agents": 4, "observation_space": seen, "action_space": chosen}
    roles = read_roles(info | {"agent_policy_names": ["a", "a", "../red team", "a"]})
    assert agent_names(roles) == ["a 0", "a-2 0", "red-team 0", "a 1"]
