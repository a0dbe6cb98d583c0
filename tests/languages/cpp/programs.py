from functools import cache
from pathlib import Path

from tests.languages.builds import ROOT, run
from tests.support.tools import tool

HERE = Path(__file__).parent
CLIENT = ROOT / "clients/cpp"
TRANSPORTS = ("grpc", "local")


def grpc_prefix():
    return Path(tool("grpc_cpp_plugin")).parents[1]


@cache
def build(kind="None", target="all"):
    """Builds what is out of date, and returns the build's folder. The default kind is the quickest to compile."""
    folder = HERE / "build" / kind
    settings = {"BUILD_TYPE": kind, "PREFIX_PATH": grpc_prefix(), "CXX_COMPILER": tool("c++")}
    run(tool("cmake"), "-S", HERE, "-B", folder, *(f"-DCMAKE_{name}={value}" for name, value in settings.items()))
    run(tool("cmake"), "--build", folder, "--target", target)
    return folder


def driver():
    return [build() / "driver"]


def local_driver(policies):
    return driver()


def decision(policy):
    return [build("Release", "decision") / "decision", policy]


def npcs():
    return [build("Release", "game") / "game"]


def cartpole():
    return [build() / "playcall/cartpole"]
