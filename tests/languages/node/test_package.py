import gzip
import json
import re
import shutil
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.languages.builds import ROOT, run
from tests.languages.node.programs import NODE_CLIENT, node, npm
from tests.languages.test_examples import mean_return
from tests.support.checkout import blocks
from tests.support.servers import Server
from tests.support.wire import wait_until


def test_the_client_its_examples_and_the_arena_pass_the_type_check():
    node()
    assert "error" not in npm("run", "check")


def test_all_javascript_passes_eslint():
    node()
    assert "problem" not in npm("run", "lint")


def test_the_browser_bundle_is_small_and_imports_nothing():
    node()
    bundle = (NODE_CLIENT / "dist/browser.js").read_bytes()
    assert not re.search(rb"\b(import|require)\b|node:|grpc\.", bundle)
    assert len(gzip.compress(bundle)) < 20_000


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """A folder outside the checkout, with the packed client installed and the files of its page in the docs."""
    folder = tmp_path_factory.mktemp("game")
    node()
    npm("pack", "--pack-destination", folder)
    (tarball,) = folder.glob("*.tgz")
    (folder / "package.json").write_text(json.dumps({"type": "module"}), encoding="ascii")
    npm("install", "--ignore-scripts", tarball, cwd=folder)
    names = "cart.mjs", "game.mjs", "index.html", "local.mjs", "local.html", "teach.mjs", "vector.mjs"
    for name, block in zip(names, blocks("docs/javascript.md", "js|html"), strict=True):
        (folder / name).write_text(block, encoding="utf-8")
    return folder


def readdress(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_the_packed_node_client_plays_outside_the_checkout(bundled, game):
    for script in (NODE_CLIENT / "examples").glob("*.js"):
        shutil.copy(script, game)
    assert mean_return(run(node(), "play.js", bundled.address, cwd=game)) >= 450
    checks = ["--strict", "--checkJs", "--noEmit", "--module", "nodenext", "--types", "node"]
    run(node(), NODE_CLIENT / "node_modules/.bin/tsc", *checks, "play.js", cwd=game)


def test_the_docs_programs_run_in_node(bundled, game):
    for name in ("game.mjs", "vector.mjs"):
        readdress(game / name, "localhost:50051", bundled.address)
    angles = [float(angle) for angle in re.findall(r"leans (\S+)", run(node(), "game.mjs", cwd=game))]
    assert len(set(angles)) > 1 and max(map(abs, angles)) < 0.2
    assert re.fullmatch(r"[01] -?\d\S*\n", run(node(), "vector.mjs", cwd=game))


def assert_balanced(page):
    angle = re.search(r"rotate\((\S+)rad\)", page.locator("#cart").get_attribute("style"))[1]
    assert abs(float(angle)) < 0.2


def test_the_docs_local_policy_runs_in_node_and_in_a_page_once_onnxruntime_is_installed(game, page):
    shutil.copy(ROOT / "server/playcall_server/policies/cartpole-memory.onnx", game)
    program = (game / "game.mjs").read_text(encoding="utf-8")
    program = re.sub(r"^(import \{ connect|const client).*\n", "", program, flags=re.MULTILINE)
    with (game / "local.mjs").open("a", encoding="utf-8") as local:
        local.write(program)
    without = subprocess.run([node(), "local.mjs"], cwd=game, capture_output=True, text=True)
    assert without.returncode == 1 and "local policies need the package onnxruntime-web" in without.stderr

    (game / "node_modules/onnxruntime-web").symlink_to(NODE_CLIENT / "node_modules/onnxruntime-web")
    angles = [float(angle) for angle in re.findall(r"leans (\S+)", run(node(), "local.mjs", cwd=game))]
    assert len(set(angles)) > 1 and max(map(abs, angles)) < 0.2

    html = (game / "index.html").read_text(encoding="utf-8").replace("browser.js", "browser-local.js")
    html = re.sub(r"connect\(.*\)", 'load({ "cartpole-memory": "cartpole-memory.onnx" })', html)
    with (game / "local.html").open("a", encoding="utf-8") as local:
        local.write(html.replace("{ connect }", "{ load }"))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=game)) as files:
        Thread(target=files.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{files.server_port}/local.html")
        page.wait_for_selector("#cart[style*=rotate]")
        page.evaluate(
            "async () => { for (let frame = 0; frame < 60; frame++) await new Promise(requestAnimationFrame) }"
        )
        assert_balanced(page)
        files.shutdown()


def test_the_docs_page_moves_its_cart(game, page):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=game)) as files:
        Thread(target=files.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{files.server_port}"
        with Server("--allow-origin", origin, websocket=True) as server:
            readdress(game / "index.html", "ws://localhost:50052", server.websocket_address)
            page.goto(origin)
            wait_until(lambda: server.metric("playcall_steps_total") > 60)
            assert_balanced(page)
        files.shutdown()


def test_the_lock_file_names_no_registry():
    packages = json.loads((NODE_CLIENT / "package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []
