"""`trainer import`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from rich.prompt import IntPrompt
from typer import Argument, Option

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.terminal import json_or_text
from playcall_trainer.console import console, say
from playcall_trainer.importing.hints import AmbiguousGraph, ImportHints
from playcall_trainer.importing.importer import import_policy
from playcall_trainer.importing.parity import BATCHES, STEPS

T = TypeVar("T")
Repeated = list[str] | None


def _input(metavar: str, purpose: str) -> Any:
    return Option(metavar=metavar, help=purpose, rich_help_panel="The graph's inputs")


def _output(metavar: str, purpose: str) -> Any:
    return Option(metavar=metavar, help=purpose, rich_help_panel="The graph's outputs")


def import_model(
    model: Annotated[Path, Argument(help="An ONNX file that another tool exported.")],
    output: Annotated[Path, Option("--output", "-o", help="The policy file to write.")],
    game: Annotated[str | None, Option(metavar="ID", help="The Gymnasium environment that it plays.")] = None,
    game_option: Annotated[Repeated, Option(metavar="KEY=VALUE", help="An environment option. Repeatable.")] = None,
    normalize: Annotated[
        Path | None,
        Option(metavar="FILE", help="Normalise observations with the mean, var, epsilon and clip_obs in this JSON."),
    ] = None,
    rescale: Annotated[bool | None, Option(help="Rescale actions from [-1, 1] to their bounds.")] = None,
    clip: Annotated[bool, Option(help="Clip continuous actions to their bounds.")] = True,
    add_mask: Annotated[bool, Option("--add-mask", help="Take an action mask, and apply it to the logits.")] = False,
    invert_mask: Annotated[bool, Option("--invert-mask", help="The graph's mask has 1 for forbidden choices.")] = False,
    observation: Annotated[Repeated, _input("INPUT[=KEY]", "The observation, or a member of it.")] = None,
    state: Annotated[Repeated, _input("INPUT=OUTPUT", "A state, and the output that gives its next value.")] = None,
    mask: Annotated[str | None, _input("INPUT", "The action mask.")] = None,
    reward: Annotated[str | None, _input("INPUT", "The previous step's reward.")] = None,
    constant: Annotated[Repeated, _input("INPUT=NUMBER", "Always feed this number to an input.")] = None,
    batch_axis: Annotated[Repeated, _input("INPUT=AXIS", "An input's batch axis, counted from 0.")] = None,
    action: Annotated[Repeated, _output("OUTPUT[=KEY]", "The action, or a member of it.")] = None,
    logits: Annotated[Repeated, _output("OUTPUT[=KEY]", "Logits or Q-values, whose argmax is the action.")] = None,
    means: Annotated[Repeated, _output("OUTPUT[=KEY]", "Action means followed by log standard deviations.")] = None,
    extra: Annotated[Repeated, _output("OUTPUT=NAME", "Keep an output, which clients can ask for by NAME.")] = None,
    ignore: Annotated[Repeated, _output("OUTPUT", "Leave an output out.")] = None,
    choices: Annotated[str | None, _output("N,...", "How many choices each discrete branch has.")] = None,
    low: Annotated[str | None, _output("X,...", "The actions' lower bound, or one for each action.")] = None,
    high: Annotated[str | None, _output("X,...", "The actions' upper bound, or one for each action.")] = None,
) -> None:
    """Turn an ONNX model that was trained elsewhere into a policy file."""
    if game_option and not game:
        raise BadInput("--game-option needs --game")
    played = GameSpec(game, _pairs("--game-option KEY=VALUE", game_option, json_or_text)) if game else None
    hints = ImportHints(
        observations=_members(observation),
        states=_pairs("--state INPUT=OUTPUT", state, str),
        mask=mask,
        add_mask=add_mask,
        invert_mask=invert_mask,
        reward=reward,
        constants=_pairs("--constant INPUT=NUMBER", constant, float),
        batch_axes=_pairs("--batch-axis INPUT=AXIS", batch_axis, int),
        actions=_members(action),
        logits=_members(logits),
        means=_members(means),
        extras=_pairs("--extra OUTPUT=NAME", extra, str),
        ignored=tuple(ignore or ()),
        choices=_numbers("--choices", choices, int),
        low=_numbers("--low", low, float),
        high=_numbers("--high", high, float),
        rescale=rescale,
        clip=clip,
    )
    while True:
        try:
            mapping = import_policy(model, output, hints, played, normalize)
            break
        except AmbiguousGraph as ambiguity:
            if not _on_a_terminal():
                raise
            hints = _ask(ambiguity)

    print(mapping)
    sizes = ", ".join(map(str, BATCHES))
    say(f"Wrote {output}, which matched the original row by row for {STEPS} steps in batches of {sizes}")


def _on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _ask(ambiguity: AmbiguousGraph) -> ImportHints:
    flags = {str(number): flag for number, flag in enumerate(ambiguity.answers, 1)}
    say(f"{ambiguity.question}:")
    for number, flag in flags.items():
        say(f"  {number}  {flag}")
    return ambiguity.answers[flags[str(IntPrompt.ask("Which", choices=list(flags), console=console))]]


def _members(texts: Repeated) -> dict[str, str]:
    return {tensor: key for tensor, _, key in (text.partition("=") for text in texts or ())}


def _pairs(usage: str, texts: Repeated, parse: Callable[[str], T]) -> dict[str, T]:
    pairs = {}
    for text in texts or ():
        name, _, value = text.partition("=")
        try:
            if not (name and value):
                raise ValueError
            pairs[name] = parse(value)
        except ValueError:
            raise BadInput(f'expected {usage}, not "{text}"') from None
    return pairs


def _numbers(flag: str, text: str | None, parse: Callable[[str], T]) -> tuple[T, ...]:
    try:
        return tuple(map(parse, text.split(","))) if text else ()
    except ValueError:
        raise BadInput(f'{flag} takes numbers separated by commas, not "{text}"') from None
