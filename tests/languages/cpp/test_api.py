import re
import shutil
from contextlib import closing

import pytest

from playcall import Snapshot
from tests.languages.builds import ROOT, run
from tests.languages.cpp.programs import build, grpc_prefix
from tests.support.checkout import blocks
from tests.support.hosts import ListeningHost
from tests.support.tools import tool


@pytest.mark.parametrize("check", ["keys", "describe", "bad_options"])
def test_calls_that_the_driver_does_not_make(check, server, tmp_path):
    run(build() / "api_checks", check, server.address, tmp_path)


def test_a_saved_vector_resumes_and_python_reads_it(server, tmp_path):
    run(build() / "api_checks", "saved_vector", server.address, tmp_path)
    saved = Snapshot.load(tmp_path / "saved.json")
    assert (saved.policy, saved.sample, [game.step_number for game in saved.games]) == ("adder", True, [1, 1])


def test_a_vector_teaches_a_trainer(policies, tmp_path):
    reported = []
    with closing(ListeningHost(policies / "scout.onnx", {"enemies": 2}, start=False)) as host:
        host.on_episode_end = lambda games, rewards, final_observations, stats: reported.extend(stats.values())
        host.start()
        run(build() / "api_checks", "teaching_vector", host.address, tmp_path)
    assert [shown for _, shown in host.steps] == [False, True] * 2
    assert reported == [{"won": 1}, {"won": 0}]


def test_the_manuals_game_builds_from_the_installed_package_and_its_npcs_move_served_or_shipped(bundled, tmp_path):
    cmake = tool("cmake")
    run(cmake, "--install", build(), "--prefix", tmp_path / "installed")
    assert [path.name for path in (tmp_path / "installed").rglob("*.h")] == ["agents.h"]
    prefixes = f"-DCMAKE_PREFIX_PATH={tmp_path / 'installed'};{grpc_prefix()}"

    def play(folder, project, program, *settings):
        (folder / "CMakeLists.txt").write_text(project)
        (folder / "game.cc").write_text(program)
        run(cmake, "-B", "build", prefixes, *settings, cwd=folder)
        run(cmake, "--build", "build", cwd=folder)
        output = run(folder / "build/game", *([] if settings else [bundled.address]), cwd=folder)
        assert output.startswith("playing cartpole-memory@1\n")
        assert {line.split()[-1] for line in output.splitlines()[1:]} >= {"left", "right"}

    (project, link), (program, line, *_) = blocks("docs/cpp.md", "cmake"), blocks("docs/cpp.md", "cpp")
    play(tmp_path, project, program)

    (shipped := tmp_path / "shipped").mkdir()
    shutil.copy(ROOT / "server/playcall_server/policies/cartpole-memory.onnx", shipped)
    project, program = re.sub("target_link.*", link, project), re.sub("playcall::AgentGroup group.*", line, program)
    play(shipped, project, program, "-DCMAKE_DISABLE_FIND_PACKAGE_Protobuf=ON")
    assert "grpc" not in run("ldd", shipped / "build/game")
