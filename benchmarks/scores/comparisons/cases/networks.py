"""What lists of entities, observations for the critic alone, and starting from before a patch add to PPO."""

from collections.abc import Mapping
from typing import Any

from benchmarks.scores.comparisons.harness import Arm, Comparison, Measurement, Seeds, Trial, Verdict, measured

_VIEWS = "benchmarks.scores.comparisons.views"


def _room(*, padded: bool) -> dict[str, Any]:
    # The agent's own view is unused, and the smallest is the fastest to draw.
    options = {"room_size": 10, "agent_view_size": 3, "lists_up_to": 16}
    wrapper = {"id": f"{_VIEWS}:Objects", "options": {"padded": padded}}
    return {
        "game": {"id": "minigrid:BabyAI-GoToRedBallGrey-v0", "options": options, "wrappers": [wrapper]},
        "sample": True,
        "evaluation": {"every": 20_000, "episodes": 32},
    }


def _pendulum(**game: Any) -> dict[str, Any]:
    network = {"units": [32], "last_action": True, "memory": {"kind": "gru", "size": 32}, "head_units": [64]}
    agent = {"rollout": 32, "sequence_length": 16, "epochs": 6, "minibatches": 2, "discount": 0.95, "gae_lambda": 0.9}
    return {
        "game": {"id": "popgym:popgym-NoisyPositionOnlyPendulumEasy-v0", "copies": 16} | game,
        "network": network,
        "agent": agent | {"learning_rate": {"start": 2e-3}},
        "evaluation": {"every": 10_000, "episodes": 32},
    }


def _lander(**sensors: list[int]) -> dict[str, Any]:
    """With the settings of the bundled `lunarlander-ppo`."""
    agent = {"rollout": 128, "epochs": 8, "discount": 0.995, "learning_rate": {"start": 2e-3}, "entropy_weight": 0.005}
    return {
        "game": {"id": "LunarLander-v3", "copies": 16, "wrappers": [{"id": f"{_VIEWS}:Sensors", "options": sensors}]},
        "agent": agent,
        "evaluation": {"every": 20_000, "episodes": 24, "max_steps": 500},
    }


# The patch adds the sensor that says how far to the side the landing pad is.
_BODY, _PAD = [1, 2, 3, 4, 5, 6, 7], [0]
_SOLVES_LANDER = 200


def _after_a_patch(trial: Trial) -> Measurement:
    before = trial.train({"evaluation.every": trial.steps}, recipe=_lander(body=_BODY), out=trial.folder / "before")
    return measured(trial.train({"start_from": trial.folder / "before"}), before=measured(before).score)


def _sooner(ours: Seeds, theirs: Seeds, score: float, share: float) -> Verdict:
    """A baseline that never reaches the score is credited with reaching it at its last step."""
    steps, baseline, last = ours.steps_to(score), theirs.steps_to(score), theirs.each[0].steps
    against = f"{baseline:,.0f}" if baseline <= last else f"more than {last:,}"
    return Verdict(f"{score:.3g} in {steps:,.0f} steps, against {against}", steps <= share * min(baseline, last))


def _passes_the_mlp(arms: Mapping[str, Seeds]) -> Verdict:
    attention, padded = arms["attention"], arms["padded MLP"]
    found, met = _sooner(attention, padded, padded.best_evaluation, 2 / 3)
    return Verdict(
        f"{found}; then {attention.score:.3g} against {padded.score:.3g}", met and attention.score > padded.score
    )


def _learns_sooner(arms: Mapping[str, Seeds]) -> Verdict:
    plain = arms["sensors only"]
    return _sooner(arms["critic_only"], plain, plain.best_evaluation, 2 / 3)


def _uses_the_sensor(arms: Mapping[str, Seeds]) -> Verdict:
    found, met = _sooner(arms["start_from"], arms["fresh"], _SOLVES_LANDER, 1 / 3)
    before = arms["start_from"].also("before")
    return Verdict(f"{found}; {before:.3g} before the patch", met and before < _SOLVES_LANDER)


COMPARISONS = (
    Comparison(
        "entities",
        "BabyAI's GoToRedBallGrey, with 1 to 16 objects as rows",
        steps=200_000,
        arms={"padded MLP": Arm(_room(padded=True)), "attention": Arm(_room(padded=False))},
        goal="The padded MLP's best score in two thirds of its steps, and then a higher one",
        judge=_passes_the_mlp,
    ),
    Comparison(
        "critic",
        "POPGym's NoisyPositionOnlyPendulumEasy",
        steps=150_000,
        arms={
            "sensors only": Arm(_pendulum()),
            "critic_only": Arm(_pendulum(wrappers=[f"{_VIEWS}:WithState"], critic_only=["state"])),
        },
        goal="The best score of a critic without the hidden state, in two thirds of its steps",
        judge=_learns_sooner,
    ),
    Comparison(
        "patch",
        "LunarLander, which gains the sensor of its horizontal position",
        steps=400_000,
        arms={
            "fresh": Arm(_lander(body=_BODY, pad=_PAD)),
            "start_from": Arm(_lander(body=_BODY, pad=_PAD), _after_a_patch),
        },
        goal="200 in a third of a fresh run's steps, where the old policy scores less",
        judge=_uses_the_sensor,
    ),
)
