"""`--launch`, with real processes."""

import inspect
import json
import os
import shlex
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest
import yaml

import playcall_trainer
from playcall.errors import BadInput
from playcall.games.programs import Program
from playcall_trainer.cli import train as train_command
from playcall_trainer.runs.storage.folder import RunFolder
from tests.support.wire import wait_until
from tests.trainer.commands import evaluated, running, trainer

COIN = {"observations": {"shape": [1]}, "actions": {"choices": 2}}
QUICK = {
    "network": {"units": [8]},
    "agent": {"rollout": 16, "epochs": 2, "learning_rate": 0.02},
    "remote": {"wait": True, "copies": 4},
    "compile": False,
}


def game(folder, habit=""):
    folder.mkdir(exist_ok=True)
    return [sys.executable, str(Path(__file__).with_name("remote_game.py")), str(folder), *filter(None, [habit])]


def alive(folder):
    """The ids of the game's processes that still run."""
    found = []
    for file in folder.iterdir():
        try:
            found += [int(file.name)] * (psutil.Process(int(file.name)).status() != psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            continue
    return found


def test_copies_that_are_killed_or_hang_are_replaced_and_the_run_learns_and_is_scored(tmp_path, capsys):
    folder = tmp_path / "copies"

    class Saboteur(playcall_trainer.Callback):
        victims = ()

        def on_report(self, run, metrics):
            if not self.victims and metrics.get("agents", 0) > 8 and run.steps > 2000:
                self.victims = alive(folder)[:2]
                os.kill(self.victims[0], signal.SIGKILL)
                os.kill(self.victims[1], signal.SIGSTOP)
            if metrics.get("restarts") == 2 and len(list(folder.iterdir())) == 5:
                run.stop()

    recipe, saboteur = {"spaces": COIN, "steps": 10**6} | QUICK, Saboteur()
    launch = {"launch": game(folder), "copies": 3, "launch_timeout": 4, "name": "npc", "verbose": True}
    run = playcall_trainer.train(recipe, out=tmp_path / "run", callbacks=[saboteur], **launch)
    said = capsys.readouterr().err
    assert "was killed by SIGKILL; starting it again" in said and "took no step for 4 s; starting it again" in said
    seeds = [file.read_text() for file in folder.iterdir()]
    assert len(seeds) == len(set(seeds)) == 5 and not alive(folder)

    # This game quits after 40 episodes, so it must be started again. The policy file knows its name.
    found = evaluated(run.policy, "--launch", shlex.join(game(folder, "quitter")), "--episodes", 50)
    assert (found["returns"], found["lengths"], found["stats"]) == ([2] * 50, [2] * 50, {"last": 1, "level": -1})
    found = evaluated(run.folder, "--launch", shlex.join(game(folder)), "--game-option", "level=3", "--max-steps", 1)
    assert found["returns"] == [1] * 10 and not alive(folder)
    assert run.evaluate(4, game_options={"level": 3})["stats"]["level"] == 3
    with pytest.raises(BadInput, match="trained on a remote game; give that game's command with --launch"):
        trainer("eval", run.folder)


def test_a_copy_that_waits_for_a_long_update_has_not_hung(tmp_path, monkeypatch):
    class Slow(playcall_trainer.Callback):
        def on_report(self, run, metrics):
            time.sleep(5 if run.steps == 64 else 0)

    monkeypatch.setattr("playcall_trainer.runs.training.TrainingRun.export", lambda _: None)
    launch = {"launch": game(tmp_path / "copies"), "launch_timeout": 3, "name": "npc"}
    run = playcall_trainer.train(
        {"spaces": COIN} | QUICK, steps=1000, out=tmp_path / "run", callbacks=[Slow()], **launch
    )
    assert run.metrics[1]["seconds"] > 5 and run.metrics[-1]["restarts"] == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_copy_nor_any_child_of_one_outlives_the_trainer(tmp_path, number):
    folder = tmp_path / "copies"
    (tmp_path / "npc.yaml").write_text(yaml.safe_dump({"spaces": COIN, "steps": 10**8} | QUICK))
    command = ["train", tmp_path / "npc.yaml", "--out", tmp_path / "run", "--copies", 2]
    command += ["--launch", shlex.join(game(folder, "parent"))]
    with running(*command, until=lambda: len(alive(folder)) == 4) as process:
        descendants = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        assert process.wait() == (-number if number == signal.SIGKILL else 128 + number)
    wait_until(lambda: not alive(folder))
    wait_until(lambda: all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in descendants))
    assert bool(RunFolder(tmp_path / "run").checkpoints()) == (number == signal.SIGINT)


def test_a_program_that_ignores_requests_ends_all_the_same_and_so_does_one_whose_keeper_is_killed(tmp_path):
    script = f"trap '' TERM; sleep 600 & touch {tmp_path}/$!; touch {tmp_path}/$$; wait"
    for end in (Program.close, lambda program: os.kill(program.pid, signal.SIGKILL)):
        program = Program(script)
        wait_until(lambda: len(alive(tmp_path)) == 2)
        end(program)
        wait_until(lambda: not (alive(tmp_path) or program.running))  # noqa: B023
        program.close()


def test_a_programs_last_output_is_bounded_and_its_arguments_reach_no_shell():
    script = "import sys; print('x' * 10**6); print(sys.argv[1], file=sys.stderr); sys.exit(4)"
    program = Program([sys.executable, "-uSc", script, "$HOME; \x1b[31mred"])
    wait_until(lambda: not program.running)
    program.close()
    assert program.ending == "exited with status 4" and program.last_output[-1] == "$HOME; red"
    assert sum(map(len, program.last_output)) <= 20_000


@pytest.mark.parametrize(
    ("launch", "message"),
    [
        ("echo no --display; exit 1", "status 1 before its first step, in the last of 3 .* was `no --display`"),
        ("sleep 600", "took no step for 1 s; it must connect to .*PLAYCALL_SERVER.*raise `launch_timeout`"),
        ("broken", "exited with status 3, in the last of 3 failed starts; .*`the level has no floor`"),
        ("lost", 'the trainer refused it: there is no policy "somebody-else"; this server has npc'),
    ],
)
@pytest.mark.filterwarnings("ignore:copy 1 of the game")
def test_a_game_that_can_never_work_is_given_up_and_leaves_no_folder(tmp_path, launch, message):
    timeout = 0.5 if launch == "sleep 600" else None
    launch = launch if " " in launch else game(tmp_path / "copies", launch)
    with pytest.raises(BadInput, match=message):
        recipe = {"spaces": COIN} | QUICK
        playcall_trainer.train(recipe, launch=launch, launch_timeout=timeout, name="npc", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_sweep_launches_the_game_for_each_trial(tmp_path):
    space = {"sweep": {"trials": 2, "space": {"agent.epochs": [1, 2]}}}
    (tmp_path / "npc.yaml").write_text(yaml.safe_dump({"spaces": COIN, "steps": 500} | QUICK | space))
    command = "sweep", tmp_path / "npc.yaml", "--out", tmp_path / "sweep"
    with pytest.raises(BadInput, match="give its command with --launch"):
        trainer(*command)
    with pytest.raises(BadInput, match="cannot be kept running"):
        trainer(*command, "--launch", "exit 1")
    assert "is the best" in trainer(*command, "--launch", shlex.join(game(tmp_path / "copies"))).stdout
    assert len(list((tmp_path / "copies").iterdir())) == 2 and not alive(tmp_path / "copies")
    assert "remote_game" not in (tmp_path / "sweep/best.yaml").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"launch": "no-such-game --headless"}, '`launch` cannot start "no-such-game", which was not found'),
        ({"launch": " "}, "`launch` takes the command that starts the game"),
        ({"launch": 7}, "`launch` takes a command line"),
        ({"launch": "true", "copies": 0}, "`copies` must be a whole number"),
        ({"copies": 2}, "`copies` needs `launch`"),
        ({"launch": "true", "websocket_listen": "--out"}, '`websocket_listen` takes HOST:PORT.* not "--out"'),
        ({"listen": "127.0.0.1:0", "max_games": 0}, "`max_games` must be at least 1"),
        ({"listen": "127.0.0.1:0", "tls_key": "key.pem"}, "needs both `tls_cert` and `tls_key`"),
        ({"live": True}, "`live=True` makes .* needs `publish`"),
        ({"launch": "true", "set": {"launch": "true"}}, 'unknown key "launch"'),
    ],
)
def test_a_mistake_in_python_names_the_argument(tmp_path, arguments, message):
    with pytest.raises(BadInput, match=message):
        playcall_trainer.train({"spaces": COIN}, out=tmp_path / "run", **arguments)
    assert not (tmp_path / "run").exists()


def test_the_command_names_its_flags_and_python_has_an_argument_for_each(tmp_path):
    (tmp_path / "npc.json").write_text(json.dumps({"spaces": COIN}))
    with pytest.raises(BadInput, match="--copies needs --launch"):
        trainer("train", tmp_path / "npc.json", "--copies", 2)
    flags = set(inspect.signature(train_command.train).parameters) - {"source", "assignments"}
    assert flags <= set(inspect.signature(playcall_trainer.train).parameters)
