"""Stateless steps: the caller brings the state, and takes the next one away."""

from collections.abc import Sequence
from dataclasses import dataclass

from playcall.errors import BadInput
from playcall.formats.members import ArrayDict
from playcall_server.engine.batch import ModelRun, concatenate, copied, sampling, start_episodes
from playcall_server.engine.calls import ActCall, ActReply
from playcall_server.engine.checks import check_finite, check_observations, check_rewards
from playcall_server.engine.games import random_seeds
from playcall_server.engine.model import ModelInputs
from playcall_server.engine.tensors import conform, observation_arrays, per_game
from playcall_server.engine.version import Version, take


@dataclass(slots=True)
class Act:
    """An ActCall with its shapes checked and its defaults filled in."""

    observations: ArrayDict
    state: ArrayDict
    rewards: Sequence[float]
    episode_starts: Sequence[bool]
    sample: bool
    seeds: Sequence[int]
    step_numbers: Sequence[int]
    outputs: Sequence[str]


def read_act(call: ActCall, version: Version, games: int, pinned: bool) -> Act:
    spec = version.spec
    observations = observation_arrays("observation", call.observations, spec, games)
    starts = per_game("episode_starts", call.episode_starts, games) or [False] * games
    if call.state:
        if not pinned:
            raise BadInput(f'state belongs to the version that made it; name it, as "{version.name}@{version.number}"')
        state = conform("state", call.state, spec.state, games)
    else:
        state = {space.name: space.zeros(games) for space in spec.state}
        starts = [True] * games if state else starts
    seeds = per_game("seeds", call.seeds, games)
    step_numbers = per_game("step_numbers", call.step_numbers, games)
    if sample := version.samples(call.sample):
        version.check_can_sample()
        if seeds and not step_numbers:
            raise BadInput("`seeds` need `step_numbers`, or every step would draw the same noise")
    version.check_outputs(call.outputs)
    return Act(
        observations,
        state,
        per_game("rewards", call.rewards, games) or [0.0] * games,
        starts,
        sample,
        seeds or (random_seeds(games) if sample else [0] * games),
        step_numbers or [1] * games,
        call.outputs,
    )


class ActBatch:
    """Calls to one version."""

    def __init__(self, version: Version, acts: Sequence[Act]) -> None:
        self._version = version
        self._acts = acts

    def prepare(self) -> list[ModelRun]:
        version, acts = self._version, self._acts
        inputs = ModelInputs(
            observations=concatenate([act.observations for act in acts]),
            state=concatenate([act.state for act in acts]),
            rewards=[reward for act in acts for reward in act.rewards],
            sampling=None,
        )
        check_observations(version.spec, inputs.observations)
        check_finite("state", inputs.state)
        check_rewards(inputs.rewards)
        flags = [flag for act in acts for flag in act.episode_starts]
        if starts := [row for row, flag in enumerate(flags) if flag]:
            inputs.state = copied(inputs.state)
            start_episodes(inputs, starts)
        if any(act.sample for act in acts):
            mask = [act.sample for act in acts for _ in act.seeds]
            seeds = [seed for act in acts for seed in act.seeds]
            inputs.sampling = sampling(
                version.spec, mask, seeds, [number for act in acts for number in act.step_numbers]
            )
        return [ModelRun(version, range(len(flags)), inputs)]

    def commit(self, runs: list[ModelRun]) -> list[ActReply]:
        (run,) = runs
        version = self._version
        version.count_steps(run.inputs.observations, len(run.rows))
        outputs, replies, end = run.outputs, [], 0
        for act in self._acts:
            rows = slice(end, end := end + len(act.rewards))
            wanted = {name: outputs.outputs[name][rows] for name in act.outputs}
            replies.append(
                ActReply(take(outputs.actions, rows), wanted, take(outputs.state, rows), version.number, version.digest)
            )
        return replies
