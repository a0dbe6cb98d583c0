import os
import shutil
from functools import cache
from pathlib import Path

from tests.languages.builds import ROOT, run
from tests.support.tools import tool

HERE = Path(__file__).parent
NODE_CLIENT = ROOT / "clients/node"
TRANSPORTS = ("grpc", "websocket", "local")

_QUIET_NPM = {"npm_config_audit": "false", "npm_config_fund": "false", "npm_config_update_notifier": "false"}


def npm(*arguments, cwd=NODE_CLIENT):
    path = os.pathsep.join([str(Path(tool("node")).parent), os.environ["PATH"]])
    return run(tool("npm"), *arguments, "--prefer-offline", cwd=cwd, env=_QUIET_NPM | {"PATH": path})


@cache
def node():
    """The program, with the client built."""
    lock, installed = NODE_CLIENT / "package-lock.json", NODE_CLIENT / "node_modules/.package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < lock.stat().st_mtime:
        npm("ci", "--ignore-scripts")
    if not _is_built(installed):
        shutil.rmtree(NODE_CLIENT / "dist", ignore_errors=True)
        npm("run", "prepare")
    return tool("node")


def _is_built(installed):
    sources = [path for path in (NODE_CLIENT / "src").rglob("*") if "generated" not in path.parts]
    sources += [installed, *NODE_CLIENT.glob("*.json"), *NODE_CLIENT.glob("*.yaml"), *ROOT.glob("protos/**/*.proto")]
    newest = max(path.stat().st_mtime for path in [*sources, ROOT / "examples/arena/vendor.js"])
    built = NODE_CLIENT / "dist/browser.js", ROOT / "examples/arena/vendor/playcall.js"
    return all(path.exists() and path.stat().st_mtime > newest for path in built)


def driver():
    return [node(), HERE / "driver.mjs"]


def local_driver(policies):
    return driver()


def npcs():
    return [node(), ROOT / "benchmarks/npcs/game.mjs"]


def cartpole():
    return [node(), NODE_CLIENT / "examples/play.js"]
