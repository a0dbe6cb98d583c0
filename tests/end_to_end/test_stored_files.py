"""What users have stored must open in every later release. The samples in stored/ are never regenerated."""

import json
import shutil
from pathlib import Path

import pytest

import playcall
from playcall.formats.recordings import Recording
from playcall_trainer.runs.folder import RunFolder
from playcall_trainer.runs.recipe_files import load_recipe
from tests.support.servers import Server
from tests.trainer.commands import trainer

STORED = Path(__file__).parent / "stored"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED["returns"])
def test_a_stored_run_scores_as_it_did_and_resumes(tmp_path, name):
    run = RunFolder(Path(shutil.copytree(STORED / name, tmp_path / name)))
    assert load_recipe(str(run.config)) == run.load_last().recipe
    for source in (run.best, run.policy):
        assert json.loads(trainer("eval", source, "--json").stdout)["returns"] == EXPECTED["returns"][name]
    assert "warning" not in trainer("train", "--out", run.path, "--resume", "--steps", 512).output
    assert run.load_last().steps == 512


def test_a_stored_policy_file_is_served_as_it_was():
    with Server(f"old={STORED / 'version-1-ppo/policy.onnx'}") as server, playcall.connect(server.address) as client:
        agent = client.agent("old")
        values = [float(agent.step([0.1, 0, -0.1, 0], outputs=["value"]).outputs["value"]) for _ in range(3)]
    assert values == pytest.approx(EXPECTED["values"], abs=1e-5)


def test_stored_episodes_open_whole():
    first, second = Recording.load(STORED / "version-1-episodes.npz").episodes()
    assert (first.terminated.tolist(), first.actions[""].tolist(), first.spec.game.id) == ([True], [1], "CartPole-v1")
    assert (second.rewards.tolist(), second.versions.tolist()) == ([2, 3], [2, 2])
    assert second.observations[""].tolist() == [[4, 5, 6, 7], [8, 9, 10, 11]]
    assert second.final_observations[""].tolist() == [[9] * 4]
