"""`playcall verify`: whether a served policy takes the actions that were recorded."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import playcall
from playcall.cli.options import AsJson, PolicyName
from playcall.formats.members import Array, ArrayDict, join, pick
from playcall.formats.recordings import Recording
from playcall.formats.text import printable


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

    difference = None
    for first in range(0, len(spans), games):
        group = spans[first : first + games]
        # Sampled actions depend on seeds that a recording does not hold, so only the best ones can be compared.
        with client.agents(pinned, len(group), sample=False) as agents:
            if difference := next(_differences(agents, recording, group, first, tolerance), None):
                break

    steps = len(recording.terminated)
    if as_json:
        counts = {"episodes": len(spans), "steps": steps, "tolerance": tolerance}
        outcome = {"difference": asdict(difference) if difference else None}
        print(json.dumps({"policy": found.name, "version": found.version, **counts, **outcome}))
    if difference:
        hint = "; only the best actions are compared, so record with `sample=False`"
        raise playcall.PlaycallError(
            f"episode {difference.episode}, step {difference.step}: {pinned} gave {difference.member} "
            f"{difference.served}, but the recording has {difference.recorded}"
            + (hint if found.spec.scored_by_sampling else "")
        )
    if not as_json:
        continuous = any(space.dtype.kind == "f" for space in found.spec.actions)
        closeness = f"to within {tolerance:g}" if continuous else "exactly"
        count = "1 episode" if len(spans) == 1 else f"{len(spans)} episodes"
        print(f"{printable(pinned)} took all {steps} actions of {count} {closeness}")


def _differences(
    agents: playcall.Agents, recording: Recording, spans: Sequence[range], first_episode: int, tolerance: float
) -> Iterator[Difference]:
    """Plays one episode in each row. `spans` are their places in the recording."""
    starts, lengths = np.array([(span.start, len(span)) for span in spans]).T
    for step in range(lengths.max()):
        rows = np.flatnonzero(step < lengths)
        now = starts[rows] + step
        rewards = recording.rewards[now - 1] if step and recording.rewards is not None else None
        action = agents.step(_observations(recording, now), rewards, np.full(len(rows), step == 0), rows=rows).action
        for name, column in recording.actions.items():
            served, recorded = pick(action, name), column[now]
            for at in np.flatnonzero(~_agree(served, recorded, tolerance)):
                episode = first_episode + int(rows[at])
                yield Difference(episode, step, join("action", name), served[at].tolist(), recorded[at].tolist())


def _observations(recording: Recording, steps: Array) -> Array | ArrayDict:
    members = {name: column[steps] for name, column in recording.observations.items()}
    return members.get("", members)


def _agree(served: Array, recorded: Array, tolerance: float) -> Array:
    floats = recorded.dtype.kind == "f"
    close = np.isclose(served, recorded, rtol=tolerance, atol=tolerance) if floats else served == recorded
    return np.asarray(close.reshape(len(close), -1).all(axis=1))
