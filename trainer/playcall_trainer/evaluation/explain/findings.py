"""A report in sentences, and as JSON."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

from playcall.drift.detection import MIN_ROWS
from playcall.drift.samples import STRIDE
from playcall.figures import counted, figure
from playcall_trainer.evaluation.explain.report import RecordedVersion, Report

MOST_LISTED = 20_000
_MOST_DRIFTED, _MOST_VERSIONS = 8, 5


class Finding(NamedTuple):
    sentence: str
    style: str = ""
    """Either "good" or "bad", where it is one of them."""


def findings(report: Report) -> list[Finding]:
    return [*_drift(report), _repetition(report), *_versions(report), *_against(report)]


def left_out(report: Report) -> Iterator[str]:
    total = len(report.episodes)
    if report.replayed < total:
        yield f"Choices were compared in {report.replayed:,} of the {total:,} episodes, taken at even intervals."
    if total > MOST_LISTED:
        yield f"The list has the worst {MOST_LISTED:,} of the {total:,} episodes."
    if len(report.plotted) < total:
        yield f"{len(report.plotted):,} of the {total:,} episodes are plotted. Add --episode NUMBER to plot another."


def version_name(version: RecordedVersion, report: Report) -> str:
    if version.number is None:
        return "the recording"
    replaced = sum(each.number == version.number for each in report.versions) > 1
    return f"version {version.number}" + f" (file {version.digest[:8] or 'unknown'})" * replaced


def as_json(report: Report) -> dict[str, Any]:
    """Steps are counted from 0."""
    drifted = [
        {"member": each.member, "element": each.element, "kind": each.kind, "live": each.live, "trained": each.trained}
        for each in report.drifted
    ]
    versions = [
        {
            "version": each.number,
            "digest": each.digest or None,
            "episodes": each.episodes,
            "mean_return": each.mean_return if each.episodes else None,
            "standard_error": each.standard_error,
            "repeated": each.repeated,
        }
        for each in report.versions
    ]
    plotted = [
        {
            "episode": each.number,
            "key": each.key,
            "start_time": each.start_time,
            "version": each.version,
            "steps": each.steps,
            "return": each.total,
            "falls": list(map(asdict, timeline.falls)),
            "not_repeated": timeline.unlike_policy,
            "against": timeline.unlike_other if report.other else None,
        }
        for each in report.episodes
        if (timeline := report.plotted.get(each.number))
    ]
    return {
        "findings": [each.sentence for each in findings(report)],
        "drifted": drifted,
        "episodes": len(report.episodes),
        "steps": sum(each.steps for each in report.episodes),
        "versions": versions,
        "plotted": plotted,
        "left_out": list(left_out(report)),
    }


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def _drift(report: Report) -> Iterator[Finding]:
    if not report.spec.distributions:
        yield Finding(
            f"Drift was not checked: {report.policy.name} does not say what its inputs were like in training."
        )
    elif report.checked_steps < MIN_ROWS * STRIDE:
        yield Finding(
            f"Drift was not checked: it takes {MIN_ROWS * STRIDE} steps, and there are {report.checked_steps}."
        )
    elif not report.drifted:
        yield Finding("No input has drifted from what the policy saw in training.", "good")
    yield from (Finding(f"An input has drifted: {each}", "bad") for each in report.drifted[:_MOST_DRIFTED])
    if (more := len(report.drifted) - _MOST_DRIFTED) > 0:
        yield Finding(f"{counted(more, 'more input')} drifted too, and --json lists them.", "bad")


def _repetition(report: Report) -> Finding:
    own, policy = report.own, report.policy.name
    if own.repeated is None:
        return Finding("Every action was a demonstration, so there is no choice of the policy's to repeat.")
    choices = f"{counted(own.choices.steps, 'choice')} of {version_name(own, report)}"
    if own.repeated == 1:
        return Finding(f"{policy} repeats all {choices}.", "good")
    reason = "" if own.digest else " These recordings have no seeds, so choices that were sampled cannot be repeated."
    return Finding(f"{policy} repeats {percent(own.repeated)} of the {choices}.{reason}")


def _versions(report: Report) -> Iterator[Finding]:
    own, others = report.own, [each for each in report.versions if each is not report.own and each.episodes]
    for version in others[-_MOST_VERSIONS:] if own.episodes else ():
        name, base = version_name(version, report), version_name(own, report)
        difference = version.mean_return - own.mean_return
        errors = [math.inf if each.standard_error is None else each.standard_error for each in (version, own)]
        error, means = 2 * math.hypot(*errors), f"{figure(version.mean_return)} against {figure(own.mean_return)}"
        if abs(difference) <= error:
            sentence = f"The return of {name} cannot be told from that of {base}: {means}."
        else:
            gap = f"{figure(abs(difference))} ± {figure(error, 2)} {'more' if difference > 0 else 'less'}"
            sentence = f"{name.capitalize()} earns {gap} than {base}: {means}."
        if version.repeated is not None and own.choices.steps:
            unlike = percent(1 - version.repeated)
            sentence += f" {report.policy.name} would have chosen otherwise at {unlike} of its steps."
            sentence += _habit(version, own)
        yield Finding(sentence)


def _habit(version: RecordedVersion, own: RecordedVersion) -> str:
    """The largest difference in how often a choice is taken, or in the mean of a continuous action."""
    ours, theirs = (
        {key: total / each.steps for key, total in each.sums.items()} for each in (own.choices, version.choices)
    )
    if not ours:
        return ""
    action, choice = key = max(ours, key=lambda key: abs(ours[key] - theirs[key]))
    if choice is None:
        return f" Its mean {action} is {figure(theirs[key], 3)}, against {figure(ours[key], 3)}."
    return f" It takes {action} = {choice} at {percent(theirs[key])} of its steps, against {percent(ours[key])}."


def _against(report: Report) -> Iterator[Finding]:
    choices = report.own.choices
    if report.other and choices.steps:
        share, base = percent(choices.unlike_other / choices.steps), version_name(report.own, report)
        name = report.other if report.other.name == report.policy.name else report.other.name
        yield Finding(f"{name} would have acted otherwise at {share} of the steps of {base}.")
