"""`trainer export`."""

import json
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Argument, Option

from playcall.errors import BadInput
from playcall.formats.files import written_atomically
from playcall.games import game_to_play
from playcall.terminal import AllowImport
from playcall_trainer.console import say
from playcall_trainer.export.graphs import OnnxGraph, open_policy_file
from playcall_trainer.export.writing import export_policy
from playcall_trainer.runs.storage.folder import RunFolder, allowed_imports, load_checkpoint
from playcall_trainer.runs.storage.identity import naming_run, read_id

_EPISODES = 20


def _int8(text: str, *names: str, **options: Any) -> Any:
    return Option(*names, help=text, rich_help_panel="Int8", **options)


def export(
    source: Annotated[
        Path,
        Argument(help="A checkpoint, or a run's folder to use its best checkpoint. With --int8, also a policy file."),
    ],
    output: Annotated[Path, Option("--output", "-o", help="The policy file to write.")],
    int8: Annotated[
        bool, _int8("Store the large layers as 8-bit integers, if the policy still plays as well.", "--int8")
    ] = False,
    calibrate: Annotated[
        Path | None, _int8("Calibrate on these recordings.", metavar="RECORDINGS", show_default="the policy's own game")
    ] = None,
    game: Annotated[str | None, _int8("Play this environment instead, with the same options and wrappers.")] = None,
    episodes: Annotated[
        int | None, _int8("How many episodes each policy plays.", min=1, show_default=str(_EPISODES))
    ] = None,
    seed: Annotated[
        int | None, _int8("The same seed gives the same episodes.", min=0, max=2**31, show_default="0")
    ] = None,
    max_steps: Annotated[int | None, _int8("Truncate each episode after this many steps.", min=1)] = None,
    as_json: Annotated[bool, _int8("Print the comparison as one JSON object.", "--json")] = False,
    allow_import: AllowImport = None,
) -> None:
    """Export a checkpoint as a policy file, or make a smaller and faster file with --int8."""
    if not int8:
        given = {
            "--calibrate": calibrate,
            "--game": game,
            "--episodes": episodes,
            "--seed": seed,
            "--max-steps": max_steps,
        }
        if flags := [flag for flag, value in given.items() if value is not None] + ["--json"] * as_json:
            raise BadInput(f"{flags[0]} goes only with --int8")
        if source.suffix == ".onnx":
            raise BadInput(f"{source} is a policy file already; pass --int8 to make a smaller one")
    if output.exists() and source.exists() and output.samefile(source):
        raise BadInput(f"writing {output} would destroy the source; name another file with -o")
    content, origin = _float_policy(source, allow_import or [])
    if int8:
        # Imported only here, since the quantiser would slow the start of every command.
        from playcall_trainer.evaluation.int8 import Trial, make_int8

        own, trial = OnnxGraph(content).spec.game, None
        if own or game:
            chosen = game_to_play(own, game, allowed_imports(source, allow_import or ()), "the policy")
            trial = Trial(chosen, episodes or _EPISODES, seed or 0, max_steps)
        small = make_int8(content, trial, calibrate)
        report = {
            "bytes": len(small.content),
            "float_bytes": len(content),
            "changed_actions": small.changed_share,
            "steps": small.steps,
            "episodes": len(small.returns),
            "mean_return": fmean(small.returns) if trial else None,
            "float_mean_return": fmean(small.float_returns) if trial else None,
        }
        print(json.dumps(report) if as_json else _describe(report))
        if small.fault:
            raise BadInput(
                f"{small.fault} in int8, so {output} was not written; "
                "keep the float policy, or pass recordings of more varied play with --calibrate"
            )
        content = small.content
    with written_atomically(output) as file:
        file.write(content)
    say(f"Exported {origin} to {output}{' in int8' if int8 else ''}")


def _float_policy(source: Path, allowed: list[str]) -> tuple[bytes, str]:
    """The policy file's bytes, and a description of where they came from."""
    if source.suffix == ".onnx":
        open_policy_file(source)
        return source.read_bytes(), str(source)
    checkpoint = load_checkpoint(source, allowed)
    run = source if source.is_dir() else source.resolve().parent.parent
    spec = naming_run(checkpoint.spec, read_id(RunFolder(run)))
    with TemporaryDirectory() as folder:
        export_policy(checkpoint.policy(), spec, path := Path(folder, "policy.onnx"))
        return path.read_bytes(), f"the weights of step {checkpoint.steps:,}"


def _describe(report: dict[str, Any]) -> str:
    played = "{mean_return:.4g} in int8 and {float_mean_return:.4g} in float, over the same {episodes} episodes"
    return (
        "Size: {bytes:,} bytes in int8 and {float_bytes:,} in float\n"
        "Actions changed: {changed_actions:.2%} of {steps:,} steps\n"
        f"Mean return: {played if report['episodes'] else 'not measured, since the policy names no game'}"
    ).format(**report)
