"""Builds the clients into ignored folders, where a second run finds most of the work done."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.support.tools import tool

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
NODE_CLIENT = ROOT / "clients/node"

_QUIET_NPM = {"npm_config_audit": "false", "npm_config_fund": "false", "npm_config_update_notifier": "false"}


def run(*command, cwd=ROOT, env=None):
    """The output of a program that must succeed."""
    done = subprocess.run(command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def npm(*arguments, cwd=NODE_CLIENT):
    path = os.pathsep.join([str(Path(tool("node")).parent), os.environ["PATH"]])
    return run(tool("npm"), *arguments, "--prefer-offline", cwd=cwd, env=_QUIET_NPM | {"PATH": path})


def build_node():
    lock, installed = NODE_CLIENT / "package-lock.json", NODE_CLIENT / "node_modules/.package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < lock.stat().st_mtime:
        npm("ci", "--ignore-scripts")
    shutil.rmtree(NODE_CLIENT / "dist", ignore_errors=True)
    npm("run", "prepare")


def build_cpp():
    """Builds with the gRPC whose plugin is found, and returns the build's folder."""
    build, prefix = HERE / "build", Path(tool("grpc_cpp_plugin")).parents[1]
    run(tool("cmake"), "-S", HERE, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={tool('c++')}")
    run(tool("cmake"), "--build", build, "--parallel", "2")
    return build
