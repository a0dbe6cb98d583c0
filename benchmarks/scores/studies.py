"""What some research agents are measured on beyond a plain score. Each study takes a finished run."""

import math
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

import playcall
from benchmarks.scores.playing import mean_info, play_file, play_served
from playcall.games import make_games
from playcall_trainer.agents.maml import MamlSettings
from playcall_trainer.agents.shared.actor_critic import ActorCriticSettings
from playcall_trainer.agents.shared.unreal import AuxiliaryOutput, AuxiliaryTasks
from playcall_trainer.experience.games import GameSource
from playcall_trainer.export.writing import export_policy
from playcall_trainer.networks.hierarchy import Hierarchy
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.runs.adaptation import adapt
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.schedules import Clock
from tests.support.servers import Server

Findings = dict[str, float]

_UNSEEN_TASKS, _EPISODES_PER_TASK = 20, 5
_HELD_OUT_GAMES, _HELD_OUT_STEPS = 8, 800
_JUDGED, _HORIZON = 32, 160
"""Steps at the start of a sequence, and after them: so far off that a head's own last guess hardly counts."""


def heads_against_constants(run: RunFolder) -> Findings:
    """Each auxiliary head's loss on fresh play, as a share of that of the constant which best fits that play."""
    last = run.load_last()
    recipe, policy, agent = last.recipe, last.policy(), last.recipe.agent
    assert recipe.game and isinstance(agent, ActorCriticSettings) and agent.auxiliary
    torch.manual_seed(0)
    with closing(make_games(recipe.game.spec, _HELD_OUT_GAMES)) as games, torch.no_grad():
        source = GameSource(games, policy, Clock(1), recipe.seed + 1000, agent.discount, agent.rewards)
        longer = agent.auxiliary.model_copy(update={"batch": 32, "sequence_length": _JUDGED + _HORIZON})
        tasks = AuxiliaryTasks(longer, source)
        tasks.heads.load_state_dict(last.ranks[0]["agent"]["addons"]["auxiliary"]["heads"])
        for _ in range(_HELD_OUT_STEPS):
            tasks.replay.add(source.step(policy.sample))
        batch = tasks.replay.sample()
        prediction, judged = tasks.unroll(batch), batch.weights[:_JUDGED] > 0
        # A sequence that runs into the newest step is cut short there.
        judged &= (batch.weights[-2:] > 0).any(0)
        signs = tasks.reward_prediction(1024)
        assert signs, "the games gave no three steps in a row"
        commonness = signs.targets.bincount(minlength=3).log().expand_as(signs.predictions)
        return {
            "pixel control": _unexplained(tasks.pixel_control(batch, prediction), judged),
            "value replay": _unexplained(tasks.value_replay(batch, prediction), judged),
            "reward prediction": float(
                cross_entropy(signs.predictions, signs.targets) / cross_entropy(commonness, signs.targets)
            ),
        }


def _unexplained(attempt: AuxiliaryOutput, judged: Tensor) -> float:
    predictions, targets = attempt.predictions[:_JUDGED][judged], attempt.targets[:_JUDGED][judged]
    return float((predictions - targets).square().mean() / (targets - targets.mean(0)).square().mean())


def shuffled_goals(run: RunFolder) -> Findings:
    """The score when the controller takes each goal for the next one."""
    best = run.load_best()
    policy = best.policy()
    assert isinstance(policy.network, Hierarchy)
    goals, weights = policy.network.manager.size, next(policy.network.join.parameters()).data
    weights[:, -goals:] = weights[:, -goals:].roll(-1, 1)
    export_policy(policy, best.spec, shuffled := run.path / "shuffled.onnx")
    return {"with shuffled goals": play_file(shuffled).mean_return}


def adaptation(run: RunFolder) -> Findings:
    """The score is the mean gain over unseen tasks, in its own standard errors."""
    tasks = range(_UNSEEN_TASKS)
    with TemporaryDirectory() as folder, ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        files = {f"task-{task}": Path(folder, f"task-{task}.onnx") for task in tasks}
        list(pool.map(partial(_export_adapted, run), tasks, files.values()))
        with Server(folder, f"initial={run.policy}", "--device", "cpu") as server:
            play = partial(_play_task, server.address)
            before, after = (list(pool.map(play, names, tasks)) for names in (["initial"] * len(tasks), files))
    gains = [late - early for early, late in zip(before, after, strict=True)]
    error = stdev(gains) / math.sqrt(len(gains))
    return {"score": fmean(gains) / error, "return before": fmean(before), "after": fmean(after)}


def unseen_tasks(run: RunFolder) -> Findings:
    """The mean return on the episodes that `adaptation` plays, with no adaptation."""
    with Server(f"trained={run.policy}", "--device", "cpu") as server:
        return {"score": fmean(_play_task(server.address, "trained", task) for task in range(_UNSEEN_TASKS))}


def _export_adapted(run: RunFolder, task: int, path: Path) -> None:
    """However the weights were trained, they get the shots of MAML's recipe."""
    checkpoint = replace(run.load_last(), recipe=load_recipe("flappy-maml"))
    maml = checkpoint.recipe.agent
    assert isinstance(maml, MamlSettings)
    export_policy(*adapt(checkpoint, {"task": task}, maml.shots, task, torch.device("cpu")), path)


def _play_task(address: str, policy: str, task: int) -> float:
    with playcall.connect(address) as client:
        return play_served(client, policy, _EPISODES_PER_TASK, task * _EPISODES_PER_TASK, task=task).mean_return


def test_period(run: RunFolder) -> Findings:
    """The whole of the last period, which training and the choice of checkpoint never saw, as one episode."""
    played = play_file(run.policy, episodes=1, period="test")
    (info,) = played.last_infos
    return {
        "score": played.mean_return,
        "buy-and-hold": played.mean_return + _points(info["buy_and_hold"], info["equity"]),
    }


def _points(equity: float, against: float) -> float:
    return 100 * math.log(equity / against)


def members(run: RunFolder) -> Findings:
    played = play_file(run.policy)
    return {
        "score": played.mean_return,
        "CartPole": mean_info(played, "cartpole"),
        "Acrobot": mean_info(played, "acrobot"),
    }
