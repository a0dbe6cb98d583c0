"""`playcall verify`: whether a served policy takes the actions that were recorded."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import playcall
from playcall.cli.options import AsJson, PolicyName
from playcall.formats.members import Array, ArrayDict, join, pick
from playcall.formats.recordings import Recording
from playcall.formats.text import printable
from playcall.v1 import policy_service_pb2 as wire


@dataclass(frozen=True)
class Difference:
    """Episodes and steps count from 0, as the file's arrays do."""

    episode: int
    step: int
    member: str
    served: Any
    recorded: Any


def verify(
    client: playcall.Client,
    policy: PolicyName,
    episodes: Annotated[Path, typer.Argument(metavar="EPISODES.npz", help="The recording to compare with.")],
    games: Annotated[int, typer.Option(min=1, help="How many episodes to replay at once.")] = 64,
    tolerance: Annotated[
        float, typer.Option(min=0, help="The relative and absolute error allowed in a continuous action.")
    ] = 1e-4,
    as_json: AsJson = False,
) -> None:
    """Check that a served policy takes the same actions as in a recording, and report the first that differs."""
    found = client.describe(policy)
    # A new version must not take over part way.
    pinned = f"{found.name}@{found.version}"
    recording = Recording.load(episodes).fitted(found.spec.observations, found.spec.actions)
    if found.spec.uses_reward and recording.rewards is None:
        raise playcall.BadInput(f'{pinned} acts on its rewards, but {episodes} has no "rewards"')
    ends = np.flatnonzero(recording.terminated | recording.truncated) + 1
    spans = [range(start, end) for start, end in zip([0, *ends[:-1]], ends, strict=True)]

    sampled = np.zeros(len(spans), bool)
    noise_fields = recording.sampled, recording.seeds, recording.first_step_numbers
    if found.spec.noise_size and all(each is not None for each in noise_fields):
        sampled = np.asarray(recording.sampled)

    difference = None
    for group in _groups(sampled, games):
        beginnings = _beginnings(found, recording, group) if sampled[group.start] else None
        with client.agents(pinned, len(group), sample=beginnings is not None, snapshot=beginnings) as agents:
            differences = _differences(agents, recording, spans[group.start : group.stop], group.start, tolerance)
            if difference := next(differences, None):
                break

    steps = len(recording.terminated)
    if as_json:
        counts = {"episodes": len(spans), "steps": steps, "tolerance": tolerance}
        outcome = {"difference": asdict(difference) if difference else None}
        print(json.dumps({"policy": found.name, "version": found.version, **counts, **outcome}))
    if difference:
        hint = "; this recording has no seeds, so only the best actions are compared: record with `sample=False`"
        raise playcall.PlaycallError(
            f"episode {difference.episode}, step {difference.step}: {pinned} gave {difference.member} "
            f"{difference.served}, but the recording has {difference.recorded}"
            + (hint if found.spec.scored_by_sampling and recording.seeds is None else "")
        )
    if not as_json:
        shown = 0 if recording.demonstrated is None else np.count_nonzero(recording.demonstrated)
        others = f"; {shown} more were demonstrated" if shown else ""
        continuous = any(space.dtype.kind == "f" for space in found.spec.actions)
        closeness = f"to within {tolerance:g}" if continuous else "exactly"
        count = "1 episode" if len(spans) == 1 else f"{len(spans)} episodes"
        print(f"{printable(pinned)} took all {steps - shown} actions of {count} {closeness}{others}")


def _groups(sampled: Array, most: int) -> Iterator[range]:
    """Episodes that follow one another and can be played together, since all of them sampled or none did."""
    for _, run in groupby(range(len(sampled)), sampled.__getitem__):
        alike = list(run)
        yield from (range(first, min(first + most, alike[-1] + 1)) for first in alike[::most])


def _beginnings(policy: playcall.Policy, recording: Recording, episodes: range) -> playcall.Snapshot:
    """Sessions that are about to draw the noise that these episodes did."""
    seeds, numbers = (np.asarray(each)[episodes].tolist() for each in (recording.seeds, recording.first_step_numbers))
    games = [
        wire.Snapshot(version=policy.version, seed=seed, step_number=max(number - 1, 0))
        for seed, number in zip(seeds, numbers, strict=True)
    ]
    return playcall.Snapshot(policy.name, True, tuple(games))


def _differences(
    agents: playcall.Agents, recording: Recording, spans: Sequence[range], first_episode: int, tolerance: float
) -> Iterator[Difference]:
    """Plays one episode in each row. `spans` are their places in the recording."""
    starts, lengths = np.array([(span.start, len(span)) for span in spans]).T
    for step in range(lengths.max()):
        rows = np.flatnonzero(step < lengths)
        now = starts[rows] + step
        rewards = recording.rewards[now - 1] if step and recording.rewards is not None else None
        shown = np.zeros(len(now), bool) if recording.demonstrated is None else recording.demonstrated[now]
        action = agents.step(
            _rows(recording.observations, now),
            rewards,
            np.full(len(rows), step == 0),
            rows=rows,
            actions=_rows(recording.actions, now[shown]),
            demonstrated=shown,
        ).action
        for name, column in recording.actions.items():
            served, recorded = pick(action, name), column[now]
            for at in np.flatnonzero(~_agree(served, recorded, tolerance)):
                episode = first_episode + int(rows[at])
                yield Difference(episode, step, join("action", name), served[at].tolist(), recorded[at].tolist())


def _rows(members: ArrayDict, steps: Array) -> ArrayDict:
    return {name: column[steps] for name, column in members.items()}


def _agree(served: Array, recorded: Array, tolerance: float) -> Array:
    floats = recorded.dtype.kind == "f"
    close = np.isclose(served, recorded, rtol=tolerance, atol=tolerance) if floats else served == recorded
    return np.asarray(close.reshape(len(close), -1).all(axis=1))
