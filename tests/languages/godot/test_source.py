import re
import subprocess

from playcall.v1 import policy_service_pb2, policy_spec_pb2, tensor_pb2
from tests.languages.godot.project import HERE, SOURCE, project
from tests.support.godot import ADDON, headless


def compiled_strictly(*scripts):
    command = headless(project(), "--script", "strict.gd", "--", *scripts)
    return subprocess.run(command, capture_output=True, text=True)


def enums(path):
    """Each enum's names and numbers."""
    found = {}
    for name, body in re.findall(r"^enum (\w+) \{(.*?)\}", path.read_text(encoding="utf-8"), re.S | re.M):
        number, found[name] = -1, {}
        for member, given in re.findall(r"(\w+)(?: = (\d+))?", body):
            number = found[name][member] = int(given or number + 1)
    return found


def test_godot_has_no_warning_about_any_script():
    scripts = [path.relative_to(SOURCE) for path in SOURCE.rglob("*.gd") if path.name != "koi_policy.gd"]
    done = compiled_strictly(*scripts, *(path.name for path in HERE.glob("*.gd")))
    assert (done.returncode, done.stderr) == (0, "")


def test_the_strict_check_finds_an_untyped_variable_in_an_add_on():
    (project() / "addons/loose.gd").write_text("extends Node\nvar speed = 3\n")
    done = compiled_strictly("addons/loose.gd")
    assert done.returncode == 1 and "speed" in done.stderr


def test_the_field_numbers_are_those_of_the_protos():
    messages = {}
    for module in (policy_service_pb2, policy_spec_pb2, tensor_pb2):
        messages |= module.DESCRIPTOR.message_types_by_name
    messages["MapEntry"] = messages["StepResponse"].nested_types_by_name["ParametersEntry"]
    written = enums(ADDON / "wire/fields.gd")
    assert len(written) > 15
    for name, fields in written.items():
        assert fields.items() <= {field.name.upper(): field.number for field in messages[name].fields}.items(), name


def test_the_reasons_and_data_types_are_those_of_the_protos():
    reasons, dtypes = enums(ADDON / "error.gd")["Reason"], enums(ADDON / "space.gd")["DataType"]
    assert {f"REASON_{name}": number for name, number in reasons.items() if number < 100} == dict(
        policy_service_pb2.Reason.items()
    )
    assert {f"DATA_TYPE_{name}": number for name, number in dtypes.items()} == dict(tensor_pb2.DataType.items())
