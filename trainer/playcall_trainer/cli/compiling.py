"""`trainer compile`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from playcall.errors import BadInput
from playcall.formats.files import written_atomically
from playcall_trainer.compiler import compile_policy
from playcall_trainer.compiler.csharp import class_name
from playcall_trainer.console import say


class Language(StrEnum):
    CSHARP = "csharp"
    GDSCRIPT = "gdscript"


_SUFFIXES = {Language.CSHARP: ".cs", Language.GDSCRIPT: ".gd"}


def compile_source(
    policy: Annotated[Path, Argument(help="A policy file.")],
    to: Annotated[Language, Option(help="The language to write.")],
    output: Annotated[Path, Option("--output", "-o", help="The source file to write. It gives a C# class its name.")],
) -> None:
    """Compile a policy file to one source file, which runs inside a game with no library."""
    if output.suffix.lower() != _SUFFIXES[to]:
        raise BadInput(f'--to {to} writes a {_SUFFIXES[to]} file, not "{output.name}"')
    if output.exists() and policy.exists() and output.samefile(policy):
        raise BadInput(f"writing {output} would destroy the policy file; name another file with -o")
    if policy.is_dir():
        raise BadInput(f"{policy} is a folder; name a policy file, such as a run's policy.onnx")
    try:
        compiled = compile_policy(policy.read_bytes(), to, output.stem)
    except BadInput as error:
        raise BadInput(f"cannot compile {policy}: {error}") from error
    content, cost = compiled.source.encode(), compiled.cost
    with written_atomically(output) as file:
        file.write(content)
    print(
        f"A step: {cost.multiply_adds:,} multiply-adds in layers, and {cost.other_operations:,} other operations\n"
        f"Size: {cost.weights:,} weights, {len(content):,} bytes of source, "
        f"and {cost.working_bytes:,} bytes of working memory"
    )
    say(f"Compiled {policy} to {output}" + (f", as class {class_name(output.stem)}" if to is Language.CSHARP else ""))
