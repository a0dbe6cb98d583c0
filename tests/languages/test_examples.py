import json
import re
import shutil
import subprocess

import pytest

from tests.languages.builds import NODE_CLIENT, npm, run
from tests.support.servers import Server, free_address


@pytest.fixture(scope="module")
def bundled():
    with Server() as server:
        yield server


@pytest.fixture
def example(language, request):
    if language == "node":
        return [request.getfixturevalue("node"), NODE_CLIENT / "examples/play.js"]
    return [request.getfixturevalue("cpp_build") / "playcall/cartpole"]


def mean_return(output):
    returns = [int(found) for found in re.findall(r"^episode \d+: return (\d+)$", output, re.MULTILINE)]
    return sum(returns) / len(returns)


def test_the_game_loop_balances_the_pole(example, bundled):
    assert mean_return(run(*example, bundled.address)) >= 450


def test_the_game_loop_says_in_one_line_that_no_server_answers(example):
    done = subprocess.run([*example, free_address()], capture_output=True, text=True)
    assert done.returncode == 1
    assert re.fullmatch(r"no Playcall server took the games: .*\n", done.stderr)


@pytest.mark.usefixtures("node")
def test_the_node_client_and_its_example_pass_the_type_check():
    assert "error" not in npm("run", "check")


def test_the_packed_node_client_plays_outside_the_checkout(node, bundled, tmp_path):
    npm("pack", "--pack-destination", tmp_path)
    (tarball,) = tmp_path.glob("*.tgz")
    (tmp_path / "package.json").write_text(json.dumps({"type": "module"}))
    npm("install", "--ignore-scripts", tarball, cwd=tmp_path)
    for script in (NODE_CLIENT / "examples").glob("*.js"):
        shutil.copy(script, tmp_path)
    assert mean_return(run(node, "play.js", bundled.address, cwd=tmp_path)) >= 450
    checks = ["--strict", "--checkJs", "--noEmit", "--module", "nodenext", "--types", "node"]
    run(node, NODE_CLIENT / "node_modules/.bin/tsc", *checks, "play.js", cwd=tmp_path)


def test_the_lock_file_names_no_registry():
    packages = json.loads((NODE_CLIENT / "package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []
