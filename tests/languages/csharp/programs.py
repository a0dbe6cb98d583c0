import shutil
from functools import cache
from pathlib import Path

from tests.languages.builds import ROOT, run
from tests.support.tools import TOOLS, tool

HERE = Path(__file__).parent
CLIENT = ROOT / "clients/csharp"
TRANSPORTS = ("websocket",)

# No telemetry or update checks, nothing left running, and no need of the system's ICU.
_QUIET_SDK = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    "DOTNET_NOLOGO": "1",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "DOTNET_TieredPGO": "0",
    "MSBUILDDISABLENODEREUSE": "1",
    "UseSharedCompilation": "false",
}


def _dotnet():
    """conda-forge keeps it out of bin."""
    return shutil.which("dotnet", path=TOOLS / "lib/dotnet") or tool("dotnet")


def dotnet(*arguments, cwd=HERE):
    return run(_dotnet(), *arguments, cwd=cwd, env=_QUIET_SDK)


@cache
def build():
    """The build runs the analyzers, and any warning fails it."""
    dotnet("build", "--configuration", "Release")
    return CLIENT / "artifacts/bin/Programs/release/Programs.dll"


def program(name):
    return [_dotnet(), build(), name]


def driver():
    return program("driver")


def npcs():
    return program("npcs")
