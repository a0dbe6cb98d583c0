"""Whenever games play, either the trainer learns from them or it says why not."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from pettingzoo import ParallelEnv

import playcall
import playcall_trainer
from playcall.errors import BadInput, PolicyFailed, UnknownPolicy
from playcall_trainer.experience.actors.sequences import SequenceQueue
from playcall_trainer.experience.source import CollectionInterrupted
from playcall_trainer.recipe.files import load_recipe, recipe_text
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import read_metrics
from tests.support.wire import wait_until
from tests.trainer.commands import trainer
from tests.trainer.test_idle_agents import actor_step
from tests.trainer.test_remote import PAIR, listener, playing

SMALL = {"network": {"units": [8]}, "agent": {"rollout": 8, "epochs": 1}, "evaluation": {"episodes": 2}}


@pytest.mark.parametrize("life", [1, 4, 5, 8, 16, 32])
def test_agents_of_one_lifespan_born_a_frame_apart_give_regular_rounds(life):
    queue, batch, rounds = SequenceQueue(8, 1.0, float), actor_step([0]), 0
    queue.expect(16, oldest_version=0)
    for frame in range(330):
        for agent in range(min(frame + 1, 8)):
            born = (frame - agent) % life == 0
            if born:
                queue.finish(agent, 1.0, None)
            queue.add([agent], [born], [1.0], batch)
        if queue.ready:
            rounds += 1
            queue.take()
    assert rounds >= 17 and not queue.dropped_steps


class Keep(ParallelEnv):
    """The dragon is there in one episode of `every`, or never."""

    metadata, possible_agents = {}, ("knight_0", "knight_1", "knight_2", "dragon")

    def __init__(self, every=0, pay=1.0):
        self.every, self.pay = every, pay

    def observation_space(self, agent):
        return spaces.Box(0, 1, (1,))

    def action_space(self, agent):
        return spaces.Discrete(2 if agent == "dragon" else 3)

    def reset(self, seed=None, options=None):
        self.time, self.agents = 0, list(self.possible_agents[: 4 if self.every and seed % self.every == 0 else 3])
        return dict.fromkeys(self.agents, np.zeros(1, np.float32)), {}

    def step(self, actions):
        self.time += 1
        self.agents = self.agents if self.time < 4 else []
        return dict.fromkeys(actions, np.zeros(1, np.float32)), dict.fromkeys(actions, self.pay), {}, {}, {}


def keep(**options):
    return SMALL | {"game": {"id": f"pettingzoo:{__name__}:Keep", "copies": 4, "options": options}, "steps": 600}


def test_a_role_that_never_plays_is_named_and_the_others_are_exported(tmp_path, monkeypatch):
    monkeypatch.setattr("playcall_trainer.runs.several_policies._FEWEST_STEPS_TO_JUDGE", 200)
    with pytest.raises(PolicyFailed, match='"dragon" took 0 of'), pytest.warns(match='"dragon".*learning nothing yet'):
        playcall_trainer.train(keep(), out=tmp_path)
    assert (tmp_path / "knight/policy.onnx").exists() and not (tmp_path / "dragon/policy.onnx").exists()


def test_a_rare_role_costs_the_others_no_steps_and_a_game_with_no_rewards_is_reported(tmp_path):
    with pytest.warns(match="had a reward of 0"):
        playcall_trainer.train(keep(every=5, pay=0.0), out=tmp_path)
    knight, dragon = (read_metrics(RunFolder(tmp_path / name).metrics)[-1] for name in ("knight", "dragon"))
    assert knight["dropped_steps"] == 0 and knight["steps"] > 300 and dragon["steps"] > 100


def test_a_run_that_was_begun_without_its_games_masks_resumes_and_is_scored(tmp_path):
    taxi = next(name for name in gymnasium.registry if name.startswith("Taxi"))
    recipe = SMALL | {
        "format_version": 2,
        "game": {"id": taxi, "options": {"read_masks": False, "max_episode_steps": 5}},
        "steps": 64,
    }
    playcall_trainer.train(recipe, out=tmp_path)
    # Earlier releases read no masks from the info, and so had no option for it.
    run = RunFolder(tmp_path)
    saved = load_recipe(str(run.config))
    del saved.game.options["read_masks"]
    run.config.write_text(recipe_text(saved))
    with pytest.warns(match="trained without one"):
        result = playcall_trainer.train(out=tmp_path, resume=True, steps=128)
    assert result.steps == 128 and result.evaluate(2)["lengths"] == [5, 5]
    with pytest.warns(match="trained without one"):
        trainer("eval", result.policy, "--game-option", "read_masks=null", "--episodes", 1)


def test_the_share_of_dropped_steps_is_printed_with_the_remedy(capsys):
    with listener({"rollout": 4}, copies=4) as (learner, address), playing(address) as game:
        for _ in range(2):
            learner.train_round()
            answered = len(game.decisions)
            wait_until(lambda: len(game.decisions) > answered + 200)  # noqa: B023
        assert 'dropped, not learnt from; set "remote.wait" to true' in capsys.readouterr().err
        dropped = learner.source.diagnostics()["dropped_steps"]
        played = dropped + learner.clock.steps
        learner.source.finish()
    assert f"{dropped / played:.0%} of the {played:,} steps played were dropped" in capsys.readouterr().err


@contextmanager
def waiting_for_a_round():
    stop = threading.Event()
    with listener({"rollout": 1000}) as (learner, address), ThreadPoolExecutor(1) as thread:
        learner.source.interrupted = stop.is_set
        collecting = thread.submit(learner.agent.collect)
        try:
            with playcall.connect(address) as client, client.group("npc") as group:
                yield client, group
        finally:
            stop.set()
            with suppress(CollectionInterrupted):
                collecting.result()


def act(client, group, turn):
    client.act("npc", np.zeros((1, 2), np.float32))


def ask_for_another_policy(client, group, turn):
    with suppress(UnknownPolicy):
        client.describe(f"boss-{turn}")


def close_after_one_step(client, group, turn):
    with client.agent("npc") as agent:
        agent.step([0, 0])


def never_finish(client, group, turn):
    group.submit(turn // 3, [0, 0])
    group.poll()


def pause(client, group, turn):
    if not turn:
        client.agents("npc", 1)


def play_slowly(client, group, turn):
    group.submit(0, [0, 0])
    group.poll()


@pytest.mark.parametrize(
    ("play", "cause"),
    [
        (act, "games call `act`"),
        (ask_for_another_policy, 'refused a game: there is no policy "boss-'),
        (close_after_one_step, "never got a reward"),
        (never_finish, "have stopped stepping"),
        (pause, "no step has come"),
        (play_slowly, "the next round has 0 of its 8,000 steps"),
    ],
)
def test_a_trainer_that_games_leave_waiting_says_why(play, cause, monkeypatch, capsys):
    monkeypatch.setattr("playcall_trainer.experience.actors.stalls.FIRST_PATIENCE_SECONDS", 0.1)
    printed = []

    def said_why():
        play(client, group, len(printed))
        printed.append(capsys.readouterr().err)
        return cause in "".join(printed)

    with waiting_for_a_round() as (client, group):
        wait_until(said_why)


def test_a_mask_in_several_members_is_refused_for_remote_games(tmp_path):
    observations = {"seen": {"shape": [2]}, "action_mask.0": {"shape": [3]}}
    with pytest.raises(BadInput, match=r"one member of shape \[3\]"):
        playcall_trainer.train({"spaces": PAIR | {"observations": observations}}, listen="127.0.0.1:0", out=tmp_path)
