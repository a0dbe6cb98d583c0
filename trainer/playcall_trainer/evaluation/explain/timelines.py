"""Single episodes, step by step, in the form that the page's script draws."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.recordings import Recording
from playcall.formats.spec import PolicySpec, Space
from playcall_trainer.evaluation.explain.choices import OTHER_POLICY_TOLERANCE, SAME_POLICY_TOLERANCE, action_name
from playcall_trainer.evaluation.explain.falls import Fall, explain_fall, steps_of_falls, values_of
from playcall_trainer.evaluation.explain.pictures import film_strip, picture_axes
from playcall_trainer.evaluation.explain.replay import Replay
from playcall_trainer.export.graphs import StepGraph

_MOST_STEPS, _LEAST_STEPS, _MOST_NUMBERS = 3000, 20, 200_000
_MOST_ELEMENTS = 512
_MOST_FRAMES, _MOST_PICTURES = 60, 4
_MOST_LINES, _MOST_ACTION_PLOTS = 8, 4

Json = dict[str, Any]


@dataclass(frozen=True)
class Timeline:
    falls: list[Fall]
    unlike_policy: list[int]
    unlike_other: list[int]
    """Both are steps, counted from 0."""
    drawing: Json


def timelines(episodes: Sequence[Recording], policy: StepGraph, other: StepGraph | None) -> Iterator[Timeline]:
    replay, spec = Replay(episodes), policy.spec
    results = replay.results(policy, "action", "output")
    unlike_policy = replay.differs(spec, results, SAME_POLICY_TOLERANCE) & ~replay.demonstrated
    theirs = replay.results(other, "action") if other else {}
    unlike_other = replay.differs(spec, theirs, OTHER_POLICY_TOLERANCE) if other else np.zeros_like(unlike_policy)
    spans = [slice(first, first + length) for first, length in zip(replay.firsts, replay.lengths, strict=True)]
    values = values_of(results)
    for span, falls in zip(spans, _falls(replay, policy, values, spans), strict=True):
        shown = _shown_steps(spec, span, falls)
        plots = [_plot("Reward", {"reward": replay.rewards[shown]})]
        plots += [] if values is None else [_plot("Value", {"value": values[shown]})]
        marks = {"shown": replay.demonstrated, "policy": unlike_policy, "other": unlike_other}
        first = int(shown.start - span.start)
        actions = {
            "recorded": replay.actions,
            "policy": _actions(spec, results),
            "other": theirs and _actions(spec, theirs),
        }
        drawing = {
            "first": first,
            "count": int(shown.stop - shown.start),
            "plots": [*plots, *_action_plots(spec, replay.actions, results, shown)],
            "marks": {name: np.flatnonzero(flags[shown]).tolist() for name, flags in marks.items()},
            "falls": [asdict(fall) for fall in falls if 0 <= fall.step - first < shown.stop - shown.start],
            "observations": list(_observations(spec, replay.observations, shown, [f.step - first for f in falls])),
            "actions": {
                name: [_numbers(space, each[space.name][shown]) for space in spec.actions]
                for name, each in actions.items()
                if each
            },
        }
        own_steps, other_steps = (np.flatnonzero(each[span]).tolist() for each in (unlike_policy, unlike_other))
        yield Timeline(falls, own_steps, other_steps, drawing)


def _falls(replay: Replay, policy: StepGraph, values: Array | None, spans: Sequence[slice]) -> list[list[Fall]]:
    """An input's influence depends on what the policy remembered, so the episodes are played once more."""
    if values is None:
        return [[] for _ in spans]
    places = {span.start + step: span for span in spans for step in steps_of_falls(values[span])}
    found, wanted = {}, list(places)
    for step in replay.steps(policy):
        for at in np.flatnonzero(np.isin(step.rows, wanted)):
            span = places[row := int(step.rows[at])]
            feeds = {name: array[at, ...] for name, array in step.feeds.items()}
            before = {name: array[row - 1, ...] for name, array in replay.observations.items()}
            found[row] = explain_fall(policy, feeds, before, int(row - span.start), values[span])
    return [[found[row] for row in places if places[row] is span] for span in spans]


def _shown_steps(spec: PolicySpec, span: slice, falls: Sequence[Fall]) -> slice:
    """The whole episode if there is room, or else the steps around its largest fall."""
    spaces = [space for space in (*spec.observations, *spec.actions) if not picture_axes(space)]
    width = sum(min(space.size, _MOST_ELEMENTS) for space in spaces) + _MOST_LINES
    count = min(span.stop - span.start, _MOST_STEPS, max(_MOST_NUMBERS // width, _LEAST_STEPS))
    centre = span.start + falls[0].step if falls else span.stop
    first = min(max(centre - count // 2, span.start), span.stop - count)
    return slice(first, first + count)


def _actions(spec: PolicySpec, results: ArrayDict) -> ArrayDict:
    return {space.name: results[join("action", space.name)] for space in spec.actions}


def _action_plots(spec: PolicySpec, recorded: ArrayDict, results: ArrayDict, shown: slice) -> list[Json]:
    plots, end = [], 0
    kind = next((name for name in ("logits", "q_values") if f"output.{name}" in results), None)
    scores = results[f"output.{kind}"][shown].reshape(shown.stop - shown.start, -1) if kind else np.zeros((0, 0))
    for space in spec.actions:
        names = [action_name(space.name, element, space.size) for element in range(min(space.size, _MOST_LINES))]
        start, end = end, end + sum(space.choices)
        if not space.discrete or scores.shape[1] != sum(spec.branches):
            columns = recorded[space.name][shown].reshape(-1, space.size).T
            plots.append(_plot(f"Recorded {space.name or 'action'}", dict(zip(names, columns, strict=False))))
            continue
        branches = np.split(scores[:, start:end], np.cumsum(space.choices)[:-1], 1)
        for name, lowest, branch in zip(names, space.bounds[0].flat, branches, strict=False):
            # A masked choice has a huge negative score, which would flatten the plot of the others.
            lines = _softmax(branch) if kind == "logits" else np.where(branch > -1e7, branch, np.nan)
            likeliest = sorted(np.argsort(-_softmax(branch).sum(0))[:_MOST_LINES].tolist())
            title = f"{'Probabilities' if kind == 'logits' else 'Q-values'} of {name}"
            title += f", for {len(likeliest)} of its {branch.shape[1]} choices" * (len(likeliest) < branch.shape[1])
            named = {str(int(lowest) + choice): lines[:, choice] for choice in likeliest}
            plots.append(_plot(title, named, (0, 1) if kind == "logits" else None))
    return plots[:_MOST_ACTION_PLOTS]


def _softmax(logits: Array) -> Array:
    weights: Array = np.exp(logits - logits.max(1, keepdims=True))
    return np.asarray(weights / weights.sum(1, keepdims=True))


def _observations(spec: PolicySpec, observations: ArrayDict, shown: slice, falls: Sequence[int]) -> Iterator[Json]:
    count = shown.stop - shown.start
    near_falls = [step + offset for step in falls for offset in (-2, -1, 0, 1) if 0 <= step + offset < count]
    steps = np.union1d(np.linspace(0, count - 1, _MOST_FRAMES).round(), near_falls).astype(int)
    pictures = [space for space in spec.observations if picture_axes(space)][:_MOST_PICTURES]
    for space in spec.observations:
        rows = observations[space.name][shown]
        if space in pictures:
            strip, aspect = film_strip(space, rows[steps])
            yield {"name": space.name, "picture": strip, "aspect": aspect, "steps": steps.tolist()}
        elif not picture_axes(space):
            counts = observations[space.count][shown] * space.row_size if space.count else None
            yield _numbers(space, rows) | {"used": None if counts is None else counts.tolist()}


def _numbers(space: Space, rows: Array) -> Json:
    kept = rows.reshape(len(rows), -1)[:, :_MOST_ELEMENTS]
    return {"name": space.name, "size": space.size, "width": kept.shape[1], "values": _packed(kept)}


def _plot(title: str, lines: ArrayDict, ends: tuple[float, float] | None = None) -> Json:
    packed = [{"name": name, "values": _packed(values)} for name, values in lines.items()]
    return {"title": title, "range": ends, "lines": packed}


def _packed(values: Array) -> str:
    return base64.b64encode(values.astype("<f4").tobytes()).decode()
