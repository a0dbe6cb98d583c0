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
from playcall_trainer.recipe.schema import Recipe

# Recording takes up to about a second, and a replay saves half a millisecond or more.
_STEPS_THAT_REPAY = 2000


def compile_as_asked(recipe: Recipe, agent: Algorithm[Any, Any], *, predates_compile: bool) -> None:
    """Call this before the first round, and after any resuming. It says in one line what it chose."""
    reason = _obstacle(recipe, agent)
    if not reason and recipe.compile == "auto":
        reason = _reason_against(agent, predates_compile=predates_compile)
    if not reason:
        assert agent.gradient_step
        agent.gradient_step.compile(partial(_report_failure, required=recipe.compile is True))
    if ranks.rank() == 0:
        means = "as CUDA graphs" if agent.policy.device.type == "cuda" else "for onnxruntime"
        say(f"Updates run eagerly, because {reason}" if reason else f"Updates are compiled {means}")


def _obstacle(recipe: Recipe, agent: Algorithm[Any, Any]) -> str | None:
    """Why the update stays eager even with `compile: true`."""
    if recipe.compile is False:
        return '"compile" is false'
    if recipe.custom_classes:
        return f"{next(iter(recipe.custom_classes))} may depend on Python that a compiled update would skip"
    if not agent.gradient_step:
        return f"{recipe.agent.kind} has no compiled update"
    if ranks.count() > 1:
        return "the processes of torchrun exchange gradients in the middle of each step"
    if recipe.precision != "float32":
        return "only float32 is compiled"
    return agent.gradient_step.obstacle


def _reason_against(agent: Algorithm[Any, Any], *, predates_compile: bool) -> str | None:
    """Why `auto` leaves an update eager that could be compiled."""
    assert agent.gradient_step
    if predates_compile:
        return 'an earlier release began this run eagerly; set "compile" to true to change that'
    if agent.policy.device.type != "cpu":
        return 'CUDA graphs are untested on a GPU; set "compile" to true to try them'
    if agent.gradient_step.planned < _STEPS_THAT_REPAY:
        return "the run is too short to repay compiling"
    return None


def _report_failure(error: Exception, *, required: bool) -> None:
    cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
    if required:
        raise BadInput(f'the update could not be compiled: {cause}; set "compile" to auto or false') from error
    warn(f"updates run eagerly, because they could not be compiled: {cause}")
