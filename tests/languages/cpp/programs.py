from functools import cache
from pathlib import Path

from tests.languages.builds import run
from tests.support.tools import tool

HERE = Path(__file__).parent


@cache
def build():
    """Builds with the gRPC whose plugin is found, and returns the build's folder."""
    folder, prefix = HERE / "build", Path(tool("grpc_cpp_plugin")).parents[1]
    run(tool("cmake"), "-S", HERE, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={tool('c++')}")
    run(tool("cmake"), "--build", folder, "--parallel", "2")
    return folder


def agents_driver():
    return [build() / "agents_driver"]


def cartpole():
    return [build() / "playcall/cartpole"]
