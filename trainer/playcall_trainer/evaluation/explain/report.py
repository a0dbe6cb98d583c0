"""Works out all that `trainer explain` reports."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from playcall.drift.detection import Drift
from playcall.errors import BadInput
from playcall.formats.spec import PolicySpec
from playcall_trainer.evaluation.explain.choices import Choices, count_choices
from playcall_trainer.evaluation.explain.survey import Episode, Survey
from playcall_trainer.evaluation.explain.timelines import Timeline, timelines
from playcall_trainer.export.graphs import StepGraph, open_policy_file

# Replaying costs about as much as the steps, or for pictures as the numbers in them.
_MOST_REPLAYED_STEPS, _MOST_REPLAYED_NUMBERS = 2_000_000, 300_000_000
_MOST_PLOTTED, _PLOTTED_AT_ONCE, _PLOT_BYTES = 100, 10, 7_000_000
# Another file of the same weights, such as an int8 one, repeats at least this share of the choices.
_SAME_WEIGHTS = 0.98


@dataclass(frozen=True)
class RecordedVersion:
    number: int | None
    digest: str
    episodes: int
    mean_return: float
    standard_error: float | None
    """These three leave out the episodes that had a demonstration."""
    choices: Choices

    @property
    def repeated(self) -> float | None:
        """The share of its choices that the policy makes too."""
        return 1 - self.choices.unlike_policy / self.choices.steps if self.choices.steps else None


@dataclass(frozen=True)
class Report:
    policy: Path
    other: Path | None
    recordings: Path
    spec: PolicySpec
    episodes: list[Episode]
    """Worst first."""
    replayed: int
    versions: list[RecordedVersion]
    own: RecordedVersion
    """The version whose file is the policy."""
    checked_steps: int
    drifted: list[Drift]
    plotted: dict[int, Timeline]
    """By the episode's number."""


def make_report(policy: Path, recordings: Path, other: Path | None, wanted: Collection[int]) -> Report:
    """`wanted` are the numbers of episodes to plot before the worst ones."""
    graph, other_graph = open_policy_file(policy), open_policy_file(other) if other else None
    if other_graph and (differences := other_graph.spec.differences(graph.spec)):
        raise BadInput(f"{other} cannot play the game of {policy}: {'; '.join(differences)}")
    survey = Survey(recordings, graph.spec)
    for number in wanted:
        if not 1 <= number <= len(survey.episodes):
            raise BadInput(f"there is no episode {number}; {recordings} has {len(survey.episodes):,}")
    worst_first = sorted(survey.episodes, key=lambda each: each.total)
    by_file: dict[tuple[int | None, str], list[Episode]] = defaultdict(list)
    for episode in survey.episodes:
        by_file[episode.version, episode.digest].append(episode)

    replayed = [each for group in by_file.values() for each in _spread(group, graph.spec, len(by_file))]
    choices = count_choices(survey.read(replayed), graph, other_graph)
    versions = [_version(*file, group, choices.get(file, Choices())) for file, group in by_file.items()]
    versions.sort(key=lambda each: each.number or 0)
    own = _own_version(versions, policy, recordings)
    sample = survey.samples[own.digest]
    to_plot = list(dict.fromkeys([*(survey.episodes[number - 1] for number in wanted), *worst_first[:_MOST_PLOTTED]]))
    plotted = _plotted(survey, to_plot, graph, other_graph)
    found = len(replayed), versions, own, sample.steps, sample.drift(), plotted
    return Report(policy, other, recordings, graph.spec, worst_first, *found)


def _spread(episodes: Sequence[Episode], spec: PolicySpec, versions: int) -> Sequence[Episode]:
    """As many as there is time to replay, at even intervals."""
    size = sum(space.size for space in spec.observations)
    room = min(_MOST_REPLAYED_STEPS, _MOST_REPLAYED_NUMBERS / size) / versions
    return episodes[:: math.ceil(sum(each.steps for each in episodes) / room)]


def _version(number: int | None, digest: str, episodes: Sequence[Episode], choices: Choices) -> RecordedVersion:
    returns = np.array([each.total for each in episodes if not each.demonstrated])
    error = float(returns.std(ddof=1) / math.sqrt(len(returns))) if len(returns) > 1 else None
    return RecordedVersion(number, digest, len(returns), float(returns.sum() / max(len(returns), 1)), error, choices)


def _own_version(versions: Sequence[RecordedVersion], policy: Path, recordings: Path) -> RecordedVersion:
    digest = hashlib.sha256(policy.read_bytes()).hexdigest()
    best = max(versions, key=lambda each: (each.digest == digest, each.repeated or 0, not each.digest))
    # A recording with no digest has no seeds either, so sampled choices cannot be expected to repeat.
    if best.digest in (digest, "") or best.repeated is None or best.repeated >= _SAME_WEIGHTS:
        return best
    raise BadInput(
        f"{recordings} is a recording of another policy: {policy} played none of it, and makes only "
        f"{best.repeated:.0%} of version {best.number}'s choices; "
        "name the file that played, and give this one to --against"
    )


def _plotted(
    survey: Survey, episodes: Sequence[Episode], policy: StepGraph, other: StepGraph | None
) -> dict[int, Timeline]:
    """The first of the episodes, until the page has no more room."""
    plotted: dict[int, Timeline] = {}
    room = _PLOT_BYTES
    for start in range(0, len(episodes), _PLOTTED_AT_ONCE):
        read = dict(survey.read(some := episodes[start : start + _PLOTTED_AT_ONCE]))
        kept = [each for each in some if each in read]
        for episode, timeline in zip(kept, timelines([read[each] for each in kept], policy, other), strict=False):
            if (room := room - len(json.dumps(timeline.drawing))) < 0 and plotted:
                return plotted
            plotted[episode.number] = timeline
    return plotted
