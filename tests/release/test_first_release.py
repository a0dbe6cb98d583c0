"""What the first release offered and wrote keeps working. The files in stored/ are its own, and are never regenerated.

Its checkpoints, policy files and recipes of whole runs are in tests/end_to_end/stored.
"""

import json
import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

import playcall
from playcall.formats.recordings import Recording
from playcall_trainer.recipe.files import bundled_recipes, load_recipe
from playcall_trainer.runs.sweeps import study_name
from tests.deploy.chart import CHART, template
from tests.release import surface
from tests.release.program import SCRIPT
from tests.support.release import release_environment
from tests.support.servers import Server
from tests.support.wire import wait_until

HERE = Path(__file__).parent
SURFACE = json.loads((HERE / "stored/surface.json").read_text())
# The defaults that have changed on purpose. CHANGELOG.md gives the upgrade step of each.
BREAKS = {
    "flags": {"playcall-server": {"--record-max-bytes": ["None", "PLAYCALL_RECORD_MAX_BYTES"]}},
    "python": {name: {"sample": "None"} for name in ("playcall.Client.act", "playcall.aio.Client.act")},
}
PLAYED = json.loads((HERE / "stored/played.json").read_text())


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server("--record", tmp_path_factory.mktemp("recorded")) as running:
        yield running


def changed(stored, today):
    """The stored entries that are missing today, or have another value."""
    return {name: today.get(name, "missing") for name in stored if today.get(name, "missing") != stored[name]}


def changed_parts(stored, today):
    return {part: found for part in stored if (found := changed(stored[part], today.get(part, {})))}


@pytest.mark.parametrize("name", SURFACE["python"])
def test_a_python_name_takes_the_calls_that_it_took(name):
    was, now = SURFACE["python"][name], surface.python_name(name)
    if isinstance(was, dict):
        assert now["positional"][: len(was["positional"])] == was["positional"]
        assert changed(was["defaults"], now["defaults"]) == BREAKS["python"].get(name, {})
        assert set(now["required"]) <= set(was["required"]) <= {*now["required"], *now["defaults"]}
    else:
        assert set((was or "").split()) <= set((now or "").split())


@pytest.mark.parametrize("describe", [surface.flags, surface.recipe_keys, surface.game_options])
def test_flags_variables_recipe_keys_and_game_options_keep_their_names_and_defaults(describe):
    assert changed_parts(SURFACE[describe.__name__], describe()) == BREAKS.get(describe.__name__, {})


def test_chart_values_keep_their_names_and_defaults():
    assert changed(SURFACE["chart_values"], surface.chart_values(CHART)) == {}


@pytest.mark.parametrize("values", ["helm/playcall/values.yaml", "tests/deploy/every-option.yaml"])
def test_the_chart_takes_the_releases_values(release, values):
    assert "kind: Deployment" in template(f"--values={release / values}").stdout


def test_metrics_keep_their_names_types_and_labels(server):
    assert changed(SURFACE["metrics"], surface.metrics(server)) == {}


def test_the_log_line_that_scripts_wait_for_keeps_its_form(server):
    wait_until(lambda: "listening on" in server.log())
    (found,) = re.findall(r"listening on (\S+), .*metrics at (\S+)$", server.log(), re.MULTILINE)
    assert found == (server.address, f"http://{server.metrics_address}/metrics")


def test_the_releases_recipes_load_and_are_still_bundled(release):
    paths = list(release.glob("trainer/playcall_trainer/recipes/*.yaml"))
    assert len(paths) == 45
    assert {path.stem for path in paths} <= set(bundled_recipes())
    assert all(load_recipe(str(path)).description for path in paths)


@pytest.mark.parametrize("name", ["cartpole-memory.onnx", "pong.onnx"])
def test_the_bundled_policies_keep_their_paths_and_bytes(release, name):
    """Saved games name a file's digest, and the release's demo names its path."""
    was = release / "server/playcall_server/policies" / name
    assert (files("playcall_server") / "policies" / name).read_bytes() == was.read_bytes()


def test_a_saved_game_goes_on_with_the_same_actions(server):
    saved = playcall.Snapshot.load(HERE / "stored/snapshot.json")
    with playcall.connect(server.address) as client, client.agent("cartpole-memory", snapshot=saved) as agent:
        assert [agent.step(rows[0], 1).action for rows in SCRIPT[5:]] == PLAYED["agent"][5:]


def test_a_servers_recording_opens_whole():
    (episode,) = Recording.load(HERE / "stored/recording.npz").episodes()
    assert episode.observations[""] == pytest.approx(SCRIPT[:, 0])
    assert episode.actions[""].tolist() == PLAYED["agent"]
    assert (episode.rewards.sum(), episode.truncated[-1], episode.spec.game.id) == (20, True, "CartPole-v1")


@pytest.mark.parametrize("library", ["the release's", "today's"])
def test_the_releases_program_plays_the_same_on_todays_servers_while_one_drains(server, release, library):
    environment = release_environment(release) if library == "the release's" else None
    with Server() as draining:
        command, pipe = [sys.executable, HERE / "program.py", draining.address, server.address], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment) as program:
            imported_from = Path(program.stdout.readline())
            held = draining.metric("playcall_open_games")
            draining.process.terminate()
            printed, _ = program.communicate("\n")
    assert imported_from.is_relative_to(release) == (library == "the release's")
    assert held > 0
    assert json.loads(printed) == PLAYED


@pytest.mark.parametrize(
    ("recipe", "study"), [("pong-ppo", "dff16b3a"), ("flappy-maml", "dc81d89e"), ("cartpole-remote", "e94d1004")]
)
def test_a_sweep_finds_the_study_that_the_release_began(release, recipe, study):
    """A new key of the recipe belongs in `_LATER_KEYS` of sweeps.py."""
    assert study_name(load_recipe(str(release / f"trainer/playcall_trainer/recipes/{recipe}.yaml"))) == f"study-{study}"
