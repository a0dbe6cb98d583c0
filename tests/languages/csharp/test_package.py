import re
import shlex
import sysconfig
from pathlib import Path

from playcall.v1 import policy_service_pb2, policy_spec_pb2, tensor_pb2
from tests.languages import builds
from tests.languages.builds import ROOT
from tests.languages.csharp.programs import CLIENT, build, dotnet
from tests.support.checkout import blocks


def test_the_sources_pass_dotnet_format():
    build()
    # The build has run the analyzers and the style rules. This is the rest of `dotnet format`.
    folders = "clients/csharp/Playcall/", "tests/languages/csharp/", "tests/compiler/runners/", "benchmarks/"
    dotnet("format", "whitespace", "--folder", "--verify-no-changes", "--include", *folders, cwd=ROOT)


def test_the_field_numbers_are_the_protos():
    files = policy_service_pb2, policy_spec_pb2, tensor_pb2
    messages = {name: kind for file in files for name, kind in file.DESCRIPTOR.message_types_by_name.items()}
    messages["MapEntry"] = messages["PolicySpec"].nested_types_by_name["AboutEntry"]
    classes = re.findall(r"class (\w+)Field\s+{(.*?)}", (CLIENT / "Playcall/Wire/Fields.cs").read_text(), re.DOTALL)
    assert classes
    for name, constants in classes:
        numbers = {field.name.title().replace("_", ""): field.number for field in messages[name].fields}
        written = {field: int(number) for field, number in re.findall(r"(\w+) = (\d+)", constants)}
        assert written and written.items() <= numbers.items(), name


def test_the_pages_first_npc_plays_outside_the_checkout_served_or_shipped(bundled, tmp_path):
    _, install, play, ship = blocks("docs/csharp.md", "sh")
    program, load, *_ = blocks("docs/csharp.md", "csharp")
    (tmp_path / "nuget.config").write_text((CLIENT / "nuget.config").read_text())

    def run(line):
        command, *arguments = shlex.split(line.replace("PLAYCALL", shlex.quote(str(ROOT))))
        if command == "dotnet":
            return dotnet(*arguments, cwd=tmp_path)
        return builds.run(Path(sysconfig.get_path("scripts")) / command, *arguments, cwd=tmp_path)

    build()
    for line in install.splitlines():
        run(line)

    address = bundled.websocket_address.replace("127.0.0.1", "localhost")
    (tmp_path / "Carts/Program.cs").write_text(program.replace("ws://localhost:50052", address))
    served = run(play)
    carts = re.findall(r"x +(\S+) tilt +(\S+)", served)
    assert len(carts) == 30 and len({position for position, _ in carts}) > 3
    assert max(abs(float(tilt)) for _, tilt in carts) < 0.2

    run(ship)
    (tmp_path / "Carts/Program.cs").write_text(re.sub("using var client.*", load, program))
    assert run(play) == served
