import shutil
from pathlib import Path

import pytest

from playcall.errors import BadInput
from playcall_trainer.compiler import compile_policy
from playcall_trainer.compiler.csharp import class_name
from tests.foreign.graphs import SAMPLES
from tests.support.policies import write_dawdler, write_recurrent
from tests.trainer.commands import trainer


@pytest.mark.parametrize(("language", "name"), [("csharp", "Npc.cs"), ("gdscript", "npc.gd")])
def test_it_writes_the_source_and_prints_the_cost_of_a_step(tmp_path, language, name):
    policy, output = write_recurrent(tmp_path / "npc.onnx"), tmp_path / "scripts" / name
    printed = trainer("compile", policy, "--to", language, "-o", output)
    assert output.read_text() == compile_policy(policy.read_bytes(), language, output.stem).source
    assert "A step: 16 multiply-adds in layers, and " in printed.stdout
    assert f"{output.stat().st_size:,} bytes of source" in printed.stdout
    assert ("as class Npc" in printed.stderr) == (language == "csharp")


@pytest.mark.parametrize(
    ("stem", "name"),
    [
        ("Npc", "Npc"),
        ("NPC", "NPC"),
        ("cave_troll-v2", "CaveTrollV2"),
        ("class", "Class"),
        ("policy", "CompiledPolicy"),
        ("²class", "Compiledclass"),
        ("3d", "Compiled3d"),
        ("élite", "Élite"),
        ("{};", "CompiledPolicy"),
    ],
)
def test_a_class_is_named_after_its_file(stem, name):
    assert class_name(stem) == name


@pytest.mark.parametrize(
    ("write", "output", "message"),
    [
        (write_dawdler, "npc.gd", r"cannot compile .*npc\.onnx: it uses the operator Loop; serve it"),
        (lambda path: path.write_text("steps: 1"), "npc.gd", "it is not a policy file"),
        (lambda path: shutil.copy(SAMPLES / "sb3_ppo_cartpole.onnx", path), "npc.gd", "with `trainer import`"),
        (Path.mkdir, "npc.gd", "is a folder"),
        (write_recurrent, "Npc.cs", r'--to gdscript writes a \.gd file, not "Npc\.cs"'),
    ],
)
def test_a_refusal_leaves_an_earlier_output_alone(tmp_path, write, output, message):
    write(tmp_path / "npc.onnx")
    (tmp_path / output).write_text("earlier")
    with pytest.raises(BadInput, match=message):
        trainer("compile", tmp_path / "npc.onnx", "--to", "gdscript", "-o", tmp_path / output)
    assert (tmp_path / output).read_text() == "earlier"


def test_it_never_writes_over_the_policy_file(tmp_path):
    policy = write_recurrent(tmp_path / "npc.gd")
    with pytest.raises(BadInput, match="would destroy the policy file"):
        trainer("compile", policy, "--to", "gdscript", "-o", policy)
