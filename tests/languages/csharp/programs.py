import hashlib
import shutil
from functools import cache
from pathlib import Path

from playcall_trainer.compiler import compile_policy
from tests.languages.builds import ROOT, run
from tests.support.tools import TOOLS, tool

HERE = Path(__file__).parent
CLIENT = ROOT / "clients/csharp"
TRANSPORTS = ("websocket", "local")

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

_LIBRARY = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>netstandard2.1</TargetFramework></PropertyGroup>
  <ItemGroup><Compile Remove="@(Compile)" /><Compile Include="*.cs" /></ItemGroup>
</Project>"""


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


def compiled(policies):
    """An assembly of these policy files, by name. It is named for its sources, so that each is built only once."""
    sources = {name: compile_policy(Path(path).read_bytes(), "csharp", name).source for name, path in policies.items()}
    project = f"Policies{hashlib.sha256(repr(sources).encode()).hexdigest()[:16]}"
    folder, assembly = CLIENT / "artifacts" / project, CLIENT / f"artifacts/bin/{project}/release/{project}.dll"
    if not assembly.exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{project}.csproj").write_text(_LIBRARY)
        for name, source in sources.items():
            (folder / f"{name}.cs").write_text(source, "utf-8")
        dotnet("build", "--configuration", "Release", cwd=folder)
    return assembly


def program(name):
    return [_dotnet(), build(), name]


def driver():
    return program("driver")


def local_driver(policies):
    return [*driver(), compiled(policies)]


def decision(policy):
    return [*program("timing"), compiled({"npc": policy})]


def npcs():
    return program("npcs")
