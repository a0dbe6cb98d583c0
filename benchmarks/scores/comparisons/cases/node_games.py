"""Self-play and demonstrations in a listening trainer, whose games are played in Node."""

from collections.abc import Mapping

from benchmarks.scores import multi_agent, remote
from benchmarks.scores.comparisons.harness import Arm, Comparison, Measurement, Seeds, Trial, Verdict
from playcall.formats.spec import GameSpec
from playcall_trainer.recipe.files import find_recipe, read_document
from playcall_trainer.runs.storage.folder import RunFolder
from tests.languages import builds

# The game in Node has the same observations and actions.
_PETTINGZOO_TICTACTOE = GameSpec("pettingzoo:pettingzoo.classic.tictactoe_v3:raw_env")
_MOST_LOSSES = 0.02

_ARENA = read_document(find_recipe("arena"))
_SHOWN_SHARE = 0.1
_CLONING = {"kind": "bc", "rollout": 4, "learning_rate": {"start": 1e-2}}
_CLONING_EPOCHS = 8
# A policy that already plays well needs smaller updates, and less exploration.
_AFTER_CLONING = _ARENA["agent"] | {"learning_rate": {"start": 2e-3}, "entropy_weight": {"start": 0.005}}
# What the bundled recipe scores without demonstrations, and the steps that it takes.
_ARENA_SCORE, _ARENA_STEPS = 0.14, 4_491_256


def _in_node(script: str, *arguments: object) -> list[str]:
    return [str(part) for part in (builds.programs("node").node(), builds.ROOT / script, *arguments)]


def _tictactoe(trial: Trial) -> Measurement:
    run = trial.train(launch=_in_node("clients/node/examples/tictactoe.js", "--policy", "player"), name="player")
    found = multi_agent.tictactoe(RunFolder(run.folder), _PETTINGZOO_TICTACTOE)
    return Measurement(found["score"], run.steps, also={"random": found["random"]})


def _arena_from_a_clone(trial: Trial) -> Measurement:
    """Records the script's play, clones it, and goes on with PPO. The recorded steps count among the run's."""
    game = _in_node("examples/arena/train.js", "--seed", trial.seed)
    shown_steps = round(_SHOWN_SHARE * trial.steps)
    # The shortest run there is, which ends one round after the script hands over.
    shown = trial.train(launch=[*game, "--show", str(shown_steps)], name="arena", steps=1, out=trial.folder / "shown")
    recordings = {"path": str(shown.folder / "demonstrations"), "copies": 128}
    cloning = {key: _ARENA[key] for key in ("spaces", "network")} | {"episodes": recordings, "agent": _CLONING}
    clone = trial.train(recipe=cloning, steps=_CLONING_EPOCHS * shown_steps, out=trial.folder / "clone")
    played = shown_steps + shown.steps
    run = trial.train({"start_from": str(clone.folder)}, launch=game, name="arena", steps=trial.steps - played)
    return Measurement(remote.arena_lead(RunFolder(run.folder))["score"], played + run.steps)


def _rarely_loses(arms: Mapping[str, Seeds]) -> Verdict:
    lost = arms["self-play"].score
    return Verdict(f"loses {lost:.1%}", lost < _MOST_LOSSES)


def _halves_the_steps(arms: Mapping[str, Seeds]) -> Verdict:
    lead = arms["a clone of the script, then PPO"].score
    return Verdict(f"leads by {lead:.2f}", lead >= _ARENA_SCORE)


COMPARISONS = (
    Comparison(
        "remote self-play",
        "Tic-tac-toe, played from Node",
        steps=400_000,
        arms={"self-play": Arm(read_document(find_recipe("tictactoe-listen")), _tictactoe)},
        goal=f"Loses under {_MOST_LOSSES:.0%} of its games to a perfect player",
        judge=_rarely_loses,
    ),
    Comparison(
        "arena demonstrations",
        "The arena",
        steps=_ARENA_STEPS // 2,
        arms={"a clone of the script, then PPO": Arm(_ARENA | {"agent": _AFTER_CLONING}, _arena_from_a_clone)},
        goal=f"Leads the script by {_ARENA_SCORE}, which takes PPO alone twice these steps in the recipe `arena`",
        judge=_halves_the_steps,
    ),
)
