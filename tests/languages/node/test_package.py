import json
import shutil

from tests.languages.builds import run
from tests.languages.node.programs import NODE_CLIENT, node, npm
from tests.languages.test_examples import mean_return


def test_the_node_client_and_its_example_pass_the_type_check():
    node()
    assert "error" not in npm("run", "check")


def test_the_packed_node_client_plays_outside_the_checkout(bundled, tmp_path):
    node()
    npm("pack", "--pack-destination", tmp_path)
    (tarball,) = tmp_path.glob("*.tgz")
    (tmp_path / "package.json").write_text(json.dumps({"type": "module"}))
    npm("install", "--ignore-scripts", tarball, cwd=tmp_path)
    for script in (NODE_CLIENT / "examples").glob("*.js"):
        shutil.copy(script, tmp_path)
    assert mean_return(run(node(), "play.js", bundled.address, cwd=tmp_path)) >= 450
    checks = ["--strict", "--checkJs", "--noEmit", "--module", "nodenext", "--types", "node"]
    run(node(), NODE_CLIENT / "node_modules/.bin/tsc", *checks, "play.js", cwd=tmp_path)


def test_the_lock_file_names_no_registry():
    packages = json.loads((NODE_CLIENT / "package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []
