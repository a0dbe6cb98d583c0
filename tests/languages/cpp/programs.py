from functools import cache
from pathlib import Path

from tests.languages.builds import run
from tests.support.tools import tool

HERE = Path(__file__).parent
TRANSPORTS = ("grpc",)


def grpc_prefix():
    return Path(tool("grpc_cpp_plugin")).parents[1]


@cache
def build():
    """Builds what is out of date, and returns the build's folder."""
    folder, prefix = HERE / "build", grpc_prefix()
    run(tool("cmake"), "-S", HERE, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={tool('c++')}")
    run(tool("cmake"), "--build", folder)
    return folder


def driver():
    return [build() / "driver"]


def npcs():
    return [build() / "game"]


def agents_driver():
    return [build() / "agents_driver"]


def cartpole():
    return [build() / "playcall/cartpole"]
