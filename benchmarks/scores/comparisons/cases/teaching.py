"""What demonstrations, a curriculum and curiosity add to PPO, on games whose reward it does not find by itself."""

from collections.abc import Mapping
from functools import partial

from benchmarks.scores import door_key
from benchmarks.scores.comparisons.harness import Arm, Comparison, Measurement, Seeds, Trial, Verdict, measured
from playcall_trainer.recipe.schema import GameSettings

_ALONE = "PPO alone"

_DOOR_KEY_WRAPPERS = [
    "minigrid.wrappers:ImgObsWrapper",
    {"id": "gymnasium.wrappers:DtypeObservation", "options": {"dtype": "float32"}},
]
_DOOR_KEY_GAME = {"id": "minigrid:MiniGrid-DoorKey-8x8-v0", "wrappers": _DOOR_KEY_WRAPPERS, "copies": 16}
_DOOR_KEY = {
    "game": _DOOR_KEY_GAME,
    "sample": True,
    "network": {"encoder": {"kind": "mlp"}, "units": [64, 64], "activation": "tanh"},
    "agent": {"rollout": 64, "epochs": 4, "shared_trunk": False, "learning_rate": {"start": 1.5e-3}},
    "evaluation": {"episodes": 16, "max_steps": 100},
}
_DEMONSTRATIONS, _CLUMSINESS = 20, 0.8

_RESIZABLE = {"id": "benchmarks.scores.door_key:Resizable", "training_only": True}
_GROWING_DOOR_KEY = _DOOR_KEY | {
    "game": _DOOR_KEY_GAME | {"wrappers": [*_DOOR_KEY_WRAPPERS, _RESIZABLE]},
    "curriculum": [
        *({"parameters": {"size": size}, "until": {"return": 0.8}, "episodes": 50} for size in (5, 6, 7)),
        {"parameters": {"size": 8}},
    ],
}

_MOUNTAIN_CAR = {"game": "MountainCarContinuous-v0"}
_SOLVES_MOUNTAIN_CAR = 90


def _with_demonstrations(trial: Trial) -> Measurement:
    path, game = trial.folder / "shown.npz", GameSettings.model_validate(_DOOR_KEY_GAME).spec
    teacher = door_key.record(game, path, _DEMONSTRATIONS, _CLUMSINESS, trial.seed)
    return measured(trial.train({"imitate.from": path}), teacher=teacher)


def _passes_its_teacher(arms: Mapping[str, Seeds]) -> Verdict:
    alone, shown, teacher = arms[_ALONE].score, arms["imitate"].score, arms["imitate"].also("teacher")
    found = f"{shown:.3f} against {alone:.3f} alone and {teacher:.3f} for the teacher"
    return Verdict(found, alone < 0.1 and shown > max(0.9, teacher))


def _only_it_solves(arm: str, target: float, arms: Mapping[str, Seeds]) -> Verdict:
    alone, helped = arms[_ALONE].score, arms[arm].score
    return Verdict(f"{helped:.3g} against {alone:.3g} alone", alone < target <= helped)


COMPARISONS = (
    Comparison(
        "demonstrations",
        "MiniGrid's DoorKey, 8 by 8",
        steps=150_000,
        arms={_ALONE: Arm(_DOOR_KEY), "imitate": Arm(_DOOR_KEY | {"imitate": "shown.npz"}, _with_demonstrations)},
        goal="PPO alone stays under 0.1. With 20 imperfect episodes it passes 0.9, and their teacher",
        judge=_passes_its_teacher,
    ),
    Comparison(
        "curriculum",
        "MiniGrid's DoorKey, 8 by 8",
        steps=150_000,
        arms={_ALONE: Arm(_DOOR_KEY), "curriculum": Arm(_GROWING_DOOR_KEY)},
        goal="Only the curriculum solves it, which takes a return of 0.9",
        judge=partial(_only_it_solves, "curriculum", 0.9),
    ),
    Comparison(
        "curiosity",
        "Gymnasium's MountainCarContinuous",
        steps=150_000,
        arms={_ALONE: Arm(_MOUNTAIN_CAR), "curiosity": Arm(_MOUNTAIN_CAR | {"curiosity": True})},
        goal="Only curiosity solves it, which takes a return of 90",
        judge=partial(_only_it_solves, "curiosity", _SOLVES_MOUNTAIN_CAR),
    ),
)
