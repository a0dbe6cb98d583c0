"""Counts a failed run of a model, and finds out whether the stable version would have failed too."""

from collections.abc import Iterator, Sequence

from playcall.errors import PlaycallError
from playcall_server.engine.batch import ModelRun
from playcall_server.engine.games import OpenGame
from playcall_server.engine.model import ModelInputs
from playcall_server.engine.policy import ServedPolicy
from playcall_server.engine.version import Version


def count_failed_run(policy: ServedPolicy, run: ModelRun, games: Sequence[OpenGame]) -> Iterator[ModelRun]:
    """Yields a run of the stable version on the same inputs, if another version failed, for the caller to execute.

    `games` are those of the batch, and an Act has none.
    """
    failed, regression = _failed_rows(run), False
    if run.version is not policy.current:
        yield (control := ModelRun(policy.current, run.rows, _inputs_for(policy.current, run)))
        regression = not failed <= _failed_rows(control)
    policy.count_failure(run.version, regression=regression)
    # A version may also fail more often by leading its games to bad inputs, which shows as more abandoned episodes.
    for row in failed if games else ():
        games[row].abandon_episode()


def _failed_rows(run: ModelRun) -> set[int]:
    if not run.error:
        return set()
    return set(run.error.rows if isinstance(run.error, PlaycallError) and run.error.rows else run.rows)


def _inputs_for(version: Version, run: ModelRun) -> ModelInputs:
    """Earlier inputs can do their harm through the state, so that is kept too wherever the version can take it."""
    inputs, spec = run.inputs, version.spec
    same_state = spec.state == run.version.spec.state
    return ModelInputs(
        {space.name: inputs.observations[space.name] for space in spec.observations},
        inputs.state if same_state else {space.name: space.zeros(len(run.rows)) for space in spec.state},
        inputs.rewards,
        inputs.sampling if spec.noise_size == run.version.spec.noise_size else None,
    )
