"""Two roles of a launched game, which both learn, also while its copies are being killed."""

import itertools
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.scores.comparisons.harness import Arm, Comparison, Measurement, Seeds, Trial, Verdict

_GAME = [sys.executable, str(Path(__file__).parents[2] / "push.py")]
_PUSH = "mpe2's simple_push, launched and played through the client"
_RECIPE = {
    "policies": {
        "adversary": {"spaces": {"observations": {"shape": [8]}, "actions": {"choices": 5}}},
        "agent": {"spaces": {"observations": {"shape": [19]}, "actions": {"choices": 5}}},
    },
    "remote": {"wait": True, "copies": 32},
    "network": {"units": [64, 64], "activation": "relu"},
    "agent": {
        "rollout": 16,
        "epochs": 6,
        "minibatches": 4,
        "discount": 0.9,
        "gae_lambda": 0.8,
        "entropy_weight": {"start": 0.01},
        "learning_rate": {"start": 3e-3},
    },
}
_ONE, _KILLED = "one copy", "three copies with a kill every 10 s"
_SECONDS_BETWEEN_KILLS = 10
_LEAD = 5


def _copies() -> list[psutil.Process]:
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            found += [process] * (process.cmdline() == _GAME)
    return sorted(found, key=psutil.Process.create_time)


def _launched(trial: Trial, *, kills: bool) -> Measurement:
    done, killed = threading.Event(), itertools.count()

    def kill_the_oldest() -> None:
        while kills and not done.wait(_SECONDS_BETWEEN_KILLS):
            for process in _copies()[:1]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
                    next(killed)

    threading.Thread(target=kill_the_oldest, daemon=True).start()
    try:
        run = trial.train(launch=_GAME, copies=3 if kills else 1)
    finally:
        done.set()
    also = {"kills": float(next(killed)), "copies left": float(len(_copies()))} if kills else {}
    for role, policy in run.policies.items():
        also[role] = policy.evaluate(100)["mean_return"]
        also[f"random {role}"] = policy.evaluate(100, game_options={f"random_{role}": 1})["mean_return"]
    return Measurement(also.pop("agent"), sum(each.steps for each in run.policies.values()), also=also)


def _leads(arm: Seeds) -> tuple[float, float]:
    return arm.score - arm.also("random agent"), arm.also("adversary") - arm.also("random adversary")


def _both_learn(arms: Mapping[str, Seeds]) -> Verdict:
    leads = _leads(arms[_ONE])
    return Verdict("The agent leads by {:.1f}, and the adversary by {:.1f}".format(*leads), min(leads) > _LEAD)


def _finishes(arms: Mapping[str, Seeds]) -> Verdict:
    arm = arms[_KILLED]
    leads, kills, left = _leads(arm), arm.also("kills"), sum(seed.also["copies left"] for seed in arm.each)
    found = f"Leads of {leads[0]:.1f} and {leads[1]:.1f} after {kills:g} kills, with {left:g} copies left"
    return Verdict(found, min(leads) > _LEAD and kills >= 3 and not left)


COMPARISONS = (
    Comparison(
        "remote-roles",
        _PUSH,
        steps=60_000,
        arms={_ONE: Arm(_RECIPE, partial(_launched, kills=False))},
        goal="One command trains both roles, each to a return 5 above that of random play in its place",
        judge=_both_learn,
    ),
    Comparison(
        "launch",
        _PUSH,
        steps=240_000,
        arms={_KILLED: Arm(_RECIPE, partial(_launched, kills=True))},
        goal="With one of three copies killed every ten seconds, the run finishes, learns, and leaves no copy",
        judge=_finishes,
    ),
)
