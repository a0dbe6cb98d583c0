import os
import shutil
from functools import cache
from pathlib import Path

from tests.languages.builds import ROOT, run
from tests.support.tools import tool

HERE = Path(__file__).parent
NODE_CLIENT = ROOT / "clients/node"
TRANSPORTS = ("grpc", "websocket")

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
    shutil.rmtree(NODE_CLIENT / "dist", ignore_errors=True)
    npm("run", "prepare")
    return tool("node")


def driver():
    return [node(), HERE / "driver.mjs"]


def npcs():
    return [node(), ROOT / "benchmarks/npcs/game.mjs"]


def cartpole():
    return [node(), NODE_CLIENT / "examples/play.js"]
