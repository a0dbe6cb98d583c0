"""What the shared tests leave out of local policies: loading a file, `Agents`, and building without gRPC."""

import json
import math
from hashlib import sha256

import onnx
import pytest

from playcall import Snapshot
from playcall.formats.spec import METADATA_KEY
from tests.languages.builds import run
from tests.languages.cpp.programs import CLIENT, grpc_prefix
from tests.languages.driver import AgentsDriver, DriverError, Ending, GroupDriver, Turn
from tests.languages.twins import actions
from tests.support.tools import tool


@pytest.fixture
def vector(start_driver):
    return start_driver(AgentsDriver, "cpp")


@pytest.fixture
def edited(policies, tmp_path):
    """Writes a copy of a policy with these fields in its spec, or with no spec."""

    def write(name, fields):
        model = onnx.load(policies / f"{name}.onnx")
        spec = json.loads(model.metadata_props.pop().value)
        if fields is not None:
            onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(spec | fields)})
        onnx.save(model, path := tmp_path / "edited.onnx")
        return path

    return write


def floats(name, *shape, **fields):
    return {"name": name, "dtype": "DATA_TYPE_FLOAT32", "shape": shape} | fields


def test_a_file_that_cannot_be_run_is_refused_with_its_path_and_cause(vector, edited, policies, tmp_path):
    def check(path, cause):
        with pytest.raises(DriverError, match=f"BAD_INPUT: the policy file {path} .*{cause}"):
            vector.open("adder", [path])

    check(tmp_path / "absent.onnx", "No such file")
    for content in (b"", b"version https://git-lfs", (policies / "adder.onnx").read_bytes()[:300]):
        (tmp_path / "damaged.onnx").write_bytes(content)
        check(tmp_path / "damaged.onnx", "not an ONNX model")
    faults = [
        (None, "not a policy file"),
        ({"format_version": 3}, "format version 3"),
        ({"observations": []}, "needs an observation"),
        ({"observations": 7}, '"observations" is not a list'),
        ({"observations": [floats("", 0)]}, "empty or too large"),
        ({"observations": [floats("", 2**31, 2**31, 4)]}, "empty or too large"),
        ({"observations": [floats("", 2, low=[1, 2, 3])]}, "number of bounds"),
        ({"observations": [floats("", 2, discrete=True)]}, "whole numbers"),
        ({"observations": [floats("", 2, dtype="DATA_TYPE_FLOAT16")]}, "dtype"),
        ({"observations": [floats("action_mask", 2)]}, "each choice"),
        ({"observations": [floats("", 3)]}, "does not fit its spec: .*observation"),
        ({"actions": [floats("", 5)]}, "does not fit its spec"),
        ({"uses_reward": False}, "does not fit its spec: .*reward"),
    ]
    for fields, cause in faults:
        check(edited("adder", fields), cause)
    with pytest.raises(DriverError, match=r"UNKNOWN_POLICY: .*only version 1"):
        vector.open("adder@2", [policies / "adder.onnx"])


def test_a_file_of_any_length_has_the_servers_digest(start_driver, policies, tmp_path):
    """SHA-256 pads its input differently as the length nears a multiple of 64."""
    group, model = start_driver(GroupDriver, "cpp"), onnx.load(policies / "adder.onnx")
    for length in range(1, 65):
        model.doc_string = "x" * length
        onnx.save(model, path := tmp_path / "adder.onnx")
        group.open("adder", str(path))
        group.step("orc", [1, 1])
        group.save("orc", tmp_path / "orc.json")
        assert Snapshot.load(tmp_path / "orc.json").games[0].state[:16] == sha256(path.read_bytes()).digest()[:16]


def test_a_vector_plays_as_on_a_server_across_episodes_and_refusals(start_driver, server, policies):
    # More than one run of the model holds.
    count = 300
    served, local = (start_driver(AgentsDriver, "cpp") for _ in range(2))
    served.open("adder", [server.address], count=count, sample=True, seed=7)
    local.open("adder", [policies / "adder.onnx"], count=count, sample=True, seed=7)
    for step in range(6):
        turns = [Turn([row, step], 0.25, episode_start=(row + step) % 4 == 0) for row in range(count)]
        assert actions(local.step(turns)) == actions(served.step(turns))
        with pytest.raises(DriverError, match=r"POLICY_FAILED: .*\(row 299\)"):
            local.step([*turns[:-1], Turn([3e38, 0], 3e38)])
        with pytest.raises(DriverError, match=r"BAD_INPUT: .*NaN.*\(row 299\)"):
            local.close([Ending(1, True)] * (count - 1) + [Ending(1, True, [math.nan, 0])])
    local.close([Ending(1, True)] * count)


def test_the_client_is_configured_without_grpc_or_the_protos(tmp_path):
    settings = (
        f"-DCMAKE_PREFIX_PATH={grpc_prefix()}",
        "-DCMAKE_DISABLE_FIND_PACKAGE_Protobuf=ON",
        "-DPLAYCALL_PROTOS=/no",
    )
    run(tool("cmake"), "-S", CLIENT, "-B", tmp_path, *settings)
    assert {path.stem for path in tmp_path.glob("CMakeFiles/*.dir")} == {"playcall_core", "playcall_local"}
