import json
from pathlib import Path

import pytest

from playcall.formats import recordings, releases, spec
from playcall.formats.policy_files import read_spec
from playcall_trainer.recipe import schema
from playcall_trainer.runs.storage import checkpoints
from tests.support.checkout import STORED


@pytest.mark.parametrize(
    ("name", "module"),
    [("checkpoint", checkpoints), ("recipe", schema), ("recording", recordings), ("release-file", releases)],
)
def test_every_version_up_to_the_current_one_has_a_folder_of_samples(name, module):
    found = {folder.name for folder in Path(__file__).parent.glob(f"{name}-*")}
    assert found == {f"{name}-{version}" for version in range(1, module.FORMAT_VERSION + 1)}


def test_every_version_of_the_policy_file_has_a_sample():
    found = {json.loads(read_spec(path.read_bytes()).to_json())["format_version"] for path in STORED.rglob("*.onnx")}
    assert found == set(range(1, spec.FORMAT_VERSION + 1))
