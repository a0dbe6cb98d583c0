"""Times one decision of the arena's policy in each language, both by itself and through a local group."""

import json
import shutil
import timeit
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx

import playcall_server
from benchmarks.options import parse_options
from playcall.formats.spec import METADATA_KEY, PolicySpec
from playcall_trainer.compiler import compile_policy
from playcall_trainer.compiler.lowering import lower
from tests.languages import builds

HERE = Path(__file__).parent
POLICY = builds.ROOT / "examples/arena/arena.onnx"
STEPS, REPEATS = 2000, 5

Ways = dict[str, Callable[[], float]]
"""Each way to decide in one language, as a function that measures its microseconds."""

# Like `builds.programs`, this keeps the tests' untyped helpers from the type checker.
_compiled, _godot = import_module("tests.compiler.languages"), import_module("tests.support.godot")

_CONTENT = POLICY.read_bytes()
_MODEL = onnx.load_from_string(_CONTENT)
_SPEC = PolicySpec.from_json(next(entry.value for entry in _MODEL.metadata_props if entry.key == METADATA_KEY))
_OBSERVATIONS, _DRAWS = _SPEC.observations[0].size, _SPEC.noise_size


def python(_: Path) -> Ways:
    import onnxruntime  # Only after Playcall's own import has turned its telemetry off.

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(_CONTENT, options, providers=["CPUExecutionProvider"])
    observation = np.sin(np.arange(_OBSERVATIONS, dtype=np.float32))
    noise = np.arange(1, _DRAWS + 1, dtype=np.float32) / (_DRAWS + 1)
    feeds = {"observation": observation[None], "sample": np.ones(1, bool), "noise": noise[None]}

    def through_a_group() -> float:
        with playcall_server.load(POLICY) as client, client.group(POLICY.stem, sample=True, seed=0) as group:

            def decide() -> object:
                group.submit(0, observation, 0.1)
                return group.poll()[0]

            return _fastest(decide)

    return {"step": partial(_fastest, lambda: session.run(None, feeds)), "group": through_a_group}


def node(_: Path) -> Ways:
    command = [builds.programs("node").node(), HERE / "decide.mjs", POLICY, "1"]
    return {"group": lambda: float(json.loads(builds.run(*command))["group_us"])}


def cpp(_: Path) -> Ways:
    return {"group": partial(_printed, builds.run, *builds.programs("cpp").decision(POLICY), str(STEPS))}


def csharp(folder: Path) -> Ways:
    programs = builds.programs("csharp")
    step = _compiled.build({"Npc": compile_policy(_CONTENT, "csharp", "Npc").source}, HERE / "Step.cs", folder)
    return {
        "step": partial(_printed, programs.dotnet, step, *map(str, (STEPS, _OBSERVATIONS, _DRAWS))),
        # The runtime optimises a method only after it has run for a while.
        "group": partial(_printed, builds.run, *programs.decision(POLICY), str(20 * STEPS)),
    }


def gdscript(folder: Path) -> Ways:
    (folder / "project.godot").touch()
    (folder / "npc.gd").write_text(compile_policy(_CONTENT, "gdscript", "npc").source)
    shutil.copy(HERE / "decide.gd", folder)
    shutil.copytree(_godot.ADDON, folder / "addons/playcall")
    _godot.import_project(folder)
    layers = [(layer.shape[1] - 1, len(layer)) for layer in lower(_MODEL, _SPEC).layers.values()]
    sizes = json.dumps({"observations": _OBSERVATIONS, "draws": _DRAWS, "layers": layers})
    return {
        way: partial(_printed, builds.run, *_godot.headless(folder, "--script", "decide.gd", "--", way, steps, sizes))
        for way, steps in (("step", STEPS), ("scalar", STEPS // 10), ("group", STEPS))
    }


LANGUAGES = {each.__name__: each for each in (python, csharp, gdscript, node, cpp)}


def _fastest(decide: Callable[[], object]) -> float:
    return 1e6 * min(timeit.repeat(decide, number=STEPS, repeat=REPEATS)) / STEPS


def _printed(run: Callable[..., str], *command: Any) -> float:
    found = json.loads(run(*command))
    if found.get("allocated_bytes"):
        raise ChildProcessError(f"{command} allocated {found['allocated_bytes']} bytes in a steady step")
    return float(found["microseconds"])


def main() -> None:
    options = parse_options(["arena"], LANGUAGES)
    with TemporaryDirectory() as temporary:
        ways: Ways = {}
        for name in options.contenders:
            (folder := Path(temporary, name)).mkdir()
            ways |= {f"{name}-{way}": measure for way, measure in LANGUAGES[name](folder).items()}
        rounds = [{name: measure() for name, measure in ways.items()} for _ in range(options.rounds)]
    options.record("decisions", "arena", {name: [each[name] for each in rounds] for name in ways})


if __name__ == "__main__":
    main()
