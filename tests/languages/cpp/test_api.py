import pytest

from playcall import Snapshot
from tests.languages.builds import run
from tests.languages.cpp.programs import build, grpc_prefix
from tests.support.checkout import blocks
from tests.support.tools import tool


@pytest.mark.parametrize("check", ["keys", "describe", "bad_options"])
def test_calls_that_the_driver_does_not_make(check, server, tmp_path):
    run(build() / "api_checks", check, server.address, tmp_path)


def test_a_saved_vector_resumes_and_python_reads_it(server, tmp_path):
    run(build() / "api_checks", "saved_vector", server.address, tmp_path)
    saved = Snapshot.load(tmp_path / "saved.json")
    assert (saved.policy, saved.sample, [game.step_number for game in saved.games]) == ("adder", True, [1, 1])


def test_the_manuals_game_builds_from_the_installed_package_and_its_npcs_move(bundled, tmp_path):
    cmake = tool("cmake")
    run(cmake, "--install", build(), "--prefix", tmp_path / "installed")
    assert [path.name for path in (tmp_path / "installed").rglob("*.h")] == ["agents.h"]
    for name, language in [("CMakeLists.txt", "cmake"), ("game.cc", "cpp")]:
        (tmp_path / name).write_text(blocks("docs/cpp.md", language)[0])
    run(cmake, "-B", "build", f"-DCMAKE_PREFIX_PATH={tmp_path / 'installed'};{grpc_prefix()}", cwd=tmp_path)
    run(cmake, "--build", "build", cwd=tmp_path)

    output = run(tmp_path / "build/game", bundled.address, cwd=tmp_path)
    assert output.startswith("playing cartpole-memory@1\n")
    assert {line.split()[-1] for line in output.splitlines()[1:]} >= {"left", "right"}
