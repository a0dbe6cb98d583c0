"""Compiles a policy file to source code that needs nothing but its language."""

import hashlib
from dataclasses import dataclass, replace

import onnx

from playcall.errors import BadInput
from playcall.formats.spec import METADATA_KEY, PolicySpec
from playcall_trainer.compiler import csharp, gdscript
from playcall_trainer.compiler.lowering import lower, open_model
from playcall_trainer.compiler.program import Cost

_WRITERS = {"csharp": csharp.write, "gdscript": gdscript.write}


@dataclass(frozen=True)
class Compiled:
    source: str
    cost: Cost


def compile_policy(content: bytes, language: str, name: str) -> Compiled:
    """`content` is a policy file, and `name` is the stem of the source file. An error speaks of the policy as "it"."""
    try:
        metadata = open_model(content).get_modelmeta().custom_metadata_map
        model = onnx.load_from_string(content)
    except Exception as error:  # onnxruntime's errors have no base class of their own.
        raise BadInput(f"it is not a policy file: {' '.join(str(error).split())}") from error
    if METADATA_KEY not in metadata:
        raise BadInput("it is an ONNX model with no spec; make a policy file of it with `trainer import`")
    # Only a server looks for drift, so a game need not carry the distributions of training.
    spec = replace(PolicySpec.from_json(metadata[METADATA_KEY]), distributions=())
    program = lower(model, spec)
    return Compiled(_WRITERS[language](program, spec, hashlib.sha256(content).hexdigest(), name), program.cost)
