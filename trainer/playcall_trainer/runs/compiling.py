"""Decides what a recipe's `compile` means for its run.

The decision never depends on a clock. A compiled run differs from an eager one in the last bits, so a run that is
resumed must decide as it did at its start.
"""

from functools import partial
from typing import Any

from playcall.errors import BadInput
from playcall_trainer import ranks
from playcall_trainer.agents.shared.base import Algorithm
from playcall_trainer.console import say, warn
from playcall_trainer.experience.acting import repays_an_export
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.runs.devices import leave_threads_to_onnxruntime

# Recording takes up to about a second, and a replay saves half a millisecond or more.
_STEPS_THAT_REPAY = 2000
_TOO_SHORT = "the run is too short to repay compiling"


def compile_as_asked(recipe: Recipe, agent: Algorithm[Any, Any], *, predates_compile: bool) -> None:
    """Call this before the first round, and after any resuming. It says in one line what it chose."""
    if reason := _reason_against_both(recipe, predates_compile=predates_compile):
        line = f"Acting and updates are eager ({reason})"
    else:
        acting, updates = _compile_acting(recipe, agent), _compile_updates(recipe, agent)
        if acting == updates:
            line = f"Acting and updates are {_described(acting)}"
        else:
            line = f"Acting is {_described(acting)}, and updates are {_described(updates)}"
    if ranks.rank() == 0:
        say(line)


def _described(reason: str | None) -> str:
    return f"eager ({reason})" if reason else "compiled"


def _reason_against_both(recipe: Recipe, *, predates_compile: bool) -> str | None:
    if recipe.compile is False:
        return '"compile" is false'
    if recipe.custom_classes:
        return f"{next(iter(recipe.custom_classes))} may depend on Python that compiled code would skip"
    if recipe.precision != "float32":
        return "only float32 is compiled"
    if predates_compile and recipe.compile == "auto":
        return 'an earlier release began this run; set "compile" to true to change that'
    return None


def _must_repay(recipe: Recipe, agent: Algorithm[Any, Any]) -> bool:
    """A CUDA graph is recorded in the time of a few steps, so on a GPU any run is long enough."""
    return recipe.compile == "auto" and agent.policy.device.type == "cpu"


def _compile_acting(recipe: Recipe, agent: Algorithm[Any, Any]) -> str | None:
    """Returns None, or the reason why acting stays eager."""
    if agent.takes_single_steps:
        return f"this {recipe.agent.kind} stores what torch computes at each step"
    if _must_repay(recipe, agent) and not repays_an_export(recipe.steps, agent.source.count * ranks.count()):
        return _TOO_SHORT
    return agent.source.export_acting(agent.explore)


def _compile_updates(recipe: Recipe, agent: Algorithm[Any, Any]) -> str | None:
    """Returns None, or the reason why updates stay eager."""
    step = agent.gradient_step
    if not step:
        return f"{recipe.agent.kind} has no compiled update"
    if step.obstacle:
        return step.obstacle
    if ranks.count() > 1:
        return "the processes of torchrun exchange gradients in the middle of each step"
    if _must_repay(recipe, agent) and step.planned < _STEPS_THAT_REPAY:
        return _TOO_SHORT
    step.compile(partial(_report_failure, required=recipe.compile is True))
    if not recipe.multi_agent:  # Its other policies share torch's threads, and may need them.
        leave_threads_to_onnxruntime(agent.policy)
    return None


def _report_failure(error: Exception, *, required: bool) -> None:
    cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
    if required:
        raise BadInput(f'the update could not be compiled: {cause}; set "compile" to auto or false') from error
    warn(f"updates run eagerly, because they could not be compiled: {cause}")
