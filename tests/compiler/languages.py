"""Runs compiled policies in real .NET and real Godot, many to one process, since starting either takes seconds."""

import base64
import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from playcall_trainer.compiler import compile_policy
from playcall_trainer.compiler.csharp import class_name
from tests.languages.csharp.programs import CLIENT, dotnet
from tests.support.godot import headless

RUNNERS = Path(__file__).with_name("runners")
LANGUAGES = "csharp", "gdscript"


@dataclass
class Ran:
    spec: str
    message: bytes
    digest: str
    results: list
    """For each step, its flat outputs by name, or else the error that it reported."""
    allocated: int | None = None


def run(language, jobs, folder):
    """`jobs` maps the stem of each source file to a policy file and the inputs of its steps."""
    names = {stem: class_name(stem) if language == "csharp" else f"policy_{n}" for n, stem in enumerate(jobs)}
    sources = {names[stem]: compile_policy(content, language, stem).source for stem, (content, _) in jobs.items()}
    steps = {names[stem]: [_encoded(step) for step in steps] for stem, (_, steps) in jobs.items()}
    (folder / "jobs.json").write_text(json.dumps(steps))
    found = (_in_dotnet if language == "csharp" else _in_godot)(sources, folder)
    for each in found.values():
        each["message"] = base64.b64decode(each["message"])
        each["results"] = [step if isinstance(step, str) else _decoded(step) for step in each["results"]]
    return {stem: Ran(**found[name]) for stem, name in names.items()}


def build(sources, main, folder):
    """Builds a program of `main` and the policies, with the client's settings, under which any warning is an error."""
    for name in "Directory.Build.props", "nuget.config":
        shutil.copy(CLIENT / name, folder)
    for project in "Policies", "Runner":
        (folder / project).mkdir()
        shutil.copy(RUNNERS / f"{project}.csproj", folder / project)
    shutil.copy(main, folder / "Runner")
    for name, source in sources.items():
        (folder / "Policies" / f"{name}.cs").write_text(source, "utf-8")
    dotnet("build", "--configuration", "Release", cwd=folder / "Runner")
    return folder / "artifacts/bin/Runner/release/Runner.dll"


def _in_dotnet(sources, folder):
    return json.loads(dotnet(build(sources, RUNNERS / "Runner.cs", folder), folder / "jobs.json"))


def _in_godot(sources, folder):
    (folder / "project.godot").touch()
    shutil.copy(RUNNERS / "runner.gd", folder)
    for name, source in sources.items():
        (folder / f"{name}.gd").write_text(source, "utf-8")
    done = subprocess.run(headless(folder, "--script", "runner.gd"), capture_output=True, text=True)
    errors = [line.removeprefix("ERROR: ") for line in done.stderr.splitlines() if "ERROR" in line or "WARNING" in line]
    assert done.returncode == 0 and "SCRIPT ERROR" not in done.stderr, done.stderr
    # Godot leaves some control characters unescaped.
    found = json.loads((folder / "found.json").read_text("utf-8"), strict=False)
    for name in sources:
        found[name]["results"] = [step or errors.pop(0) for step in found[name]["results"]]
    assert not errors, done.stderr
    return found


def _encoded(tensors):
    return {name: [array.dtype.name, base64.b64encode(array.tobytes()).decode()] for name, array in tensors.items()}


def _decoded(tensors):
    return {name: np.frombuffer(base64.b64decode(data), dtype) for name, (dtype, data) in tensors.items()}
