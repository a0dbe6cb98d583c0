"""Demonstrations, a curriculum, statistics, lists and critic-only members in a listening trainer."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import numpy as np
import pytest
import torch

import playcall
import playcall_trainer
from playcall.errors import PlaycallError
from playcall.formats.recordings import Recording
from playcall_trainer.experience.actors.sequences import SequenceQueue
from playcall_trainer.objectives.returns import lambda_returns
from playcall_trainer.runs.storage.folder import RunFolder
from tests.support.servers import free_address
from tests.support.wire import wait_until
from tests.trainer.test_idle_agents import actor_step
from tests.trainer.test_launch import COIN, QUICK
from tests.trainer.test_remote import LSTM, PAIR, listener, log_ratios

RAW = {"discount": 0.5, "rewards": {"normalise": False}}


def episodes_in(folder):
    return [episode for path in sorted(folder.glob("*.npz")) for episode in Recording.load(path).episodes()]


def step(group, key, observation, reward=0.0, action=None):
    group.submit(key, observation, reward, action=action)
    decisions = group.poll()
    assert not group.errors
    return decisions[key].action


@contextmanager
def collecting(learner, address):
    """A group to play by hand, and the rollout that the learner is waiting for."""
    with ThreadPoolExecutor(1) as thread:
        collected = thread.submit(learner.agent.collect)
        try:
            with playcall.connect(address) as client, client.group("npc") as group:
                yield group, collected
        finally:
            learner.source.interrupted = lambda: 1


def test_a_mixed_episode_gives_its_own_steps_as_experience_and_all_of_itself_as_a_recording(tmp_path):
    """An observation is [episode, step], and the step earns ten times the episode plus the step."""
    with listener({"rollout": 5} | RAW, PAIR, {"normalise": False}, tmp_path, copies=1) as (learner, address):
        with collecting(learner, address) as (group, collected):
            actions = [step(group, "a", [1, n], 9 + n, action=2 if n in (2, 3) else None) for n in range(6)]
            group.finish("a", 15)
            step(group, "b", [2, 0], action=1)
            group.finish("b", 20, final_observation=[2, 1])
            step(group, "d", [4, 0], action=0)
            step(group, "c", [3, 0])
            group.finish("c", 30)
            group.poll()
            rollout = collected.result()
        assert learner.source.episode_returns == [30]
    steps = rollout.trajectory
    assert steps.observations["observation"][:, 0, 0].tolist() == [[1, 0], [1, 1], [1, 4], [1, 5], [3, 0]]
    assert steps.rewards[:, 0].tolist() == [10, 11, 14, 15, 30]
    assert steps.truncations[:-1, 0].tolist() == [False, True, False, False]
    handed_over = learner.policy.predict({"observation": torch.tensor([[[[1.0, 2]]]])}, {})
    assert torch.allclose(rollout.next_values[1, 0], handed_over.outputs["value"])

    found = {episode.keys[0]: episode for episode in episodes_in(tmp_path / "demonstrations")}
    assert found.keys() == {"a", "b", "d"}
    mixed = found["a"]
    assert mixed.observations[""].tolist() == [[1, n] for n in range(6)] and mixed.actions[""].tolist() == actions
    assert mixed.demonstrated.tolist() == [False, False, True, True, False, False] and actions[2:4] == [2, 2]
    assert mixed.rewards.tolist() == list(range(10, 16)) and mixed.terminated[-1] and mixed.first_step_numbers == 1
    assert found["b"].final_observations[""].tolist() == [[2, 1]] and found["b"].rewards.tolist() == [20]
    assert found["d"].truncated[-1] and not found["d"].final_observations


def test_a_recurrent_policy_that_keeps_being_handed_over_learns_from_its_own_steps_alone():
    with listener({"rollout": 6} | RAW, PAIR, LSTM, copies=1) as (learner, address):
        with collecting(learner, address) as (group, collected):
            for age in range(13):
                step(group, 0, [0, age], age, action=None if age in (7, 9, 10) else age % 3)
            rollout = collected.result()
        assert learner.clock.steps == 3 and learner.source.diagnostics()["dropped_steps"] == 0
    steps, values = rollout.trajectory, rollout.outputs["value"][:, 0]
    assert steps.observations["observation"][:, 0, 0, 1].tolist() == list(range(6, 12))
    assert steps.observations["last_action"][[0, 1, 3], 0].flatten(1).argmax(1).tolist() == [5 % 3, 6 % 3, 8 % 3]
    assert log_ratios(learner.policy, rollout).max() < 1e-5
    returns = lambda_returns(steps.rewards, steps.discounts, rollout.next_values, steps.truncations, 1.0)[:, 0]
    assert torch.equal(returns[[0, 2, 5]], values[[0, 2, 5]])
    expected = [8 + values[2] / 2, 10 + 11 / 2 + values[5] / 4, 11 + values[5] / 2]
    assert torch.allclose(returns[[1, 3, 4]], torch.stack(expected))


@pytest.mark.parametrize("network", [{}, {"frames": 2}])
def test_no_demonstrated_step_enters_a_replay_buffer(network):
    dqn = {"kind": "dqn", "start": 0, "updates": 1, "n_step": 1}
    with listener(dqn, PAIR, network | {"normalise": False}, copies=1) as (learner, address):
        with collecting(learner, address) as (group, collected):
            for life in range(40):
                for age in range(7):
                    step(group, 0, [life, age], age, action=0 if age in (2, 3) else None)
                group.finish(0, 7)
            collected.result()
        while learner.source.ready:
            learner.agent.collect()
        batches = list(learner.agent.replay.samples(10))
    ages = torch.cat([batch.inputs["observation"][:, :, 0, 1] for batch in batches], 1)
    going_on = torch.cat([batch.discounts[0] > 0 for batch in batches])
    assert {0, 1} <= set(ages[0].tolist()) <= {0, 1, 4, 5, 6}
    assert torch.equal(going_on, ages[0] != 6) and torch.equal(ages[1][going_on], ages[0][going_on] + 1)
    stacks = torch.cat([batch.inputs["observation"][0, :, :, 1] for batch in batches])
    assert torch.equal(stacks[:, -1], (ages[0] - stacks.shape[1] + 1).clamp(min=0))
    assert torch.equal(torch.cat([batch.sums[0] for batch in batches]), ages[0] + 1)


@pytest.mark.parametrize("has_memory", [False, True])
@pytest.mark.parametrize("shown_ages", [{0, 3, 6, 9}, {1, 4, 7}, {0, 1, 2, 3, 4}])
def test_an_agent_that_is_often_handed_over_costs_nobody_a_step(has_memory, shown_ages):
    queue, taken = SequenceQueue(8, 0.9, float), 0
    queue.steps_stand_alone, queue.keeps_demonstrations = not has_memory, has_memory
    queue.expect(128, oldest_version=0)
    for frame in range(2000):
        age = frame % 10
        queue.add(
            range(8), [age == 0] * 8, [0.0] * 8, actor_step([0] * 8), demonstrated={3} if age in shown_ages else ()
        )
        for key in range(8) if age == 9 else ():
            queue.finish(key, 1.0, None)
        if queue.ready:
            taken += sum(not step.demonstrated for steps in queue.take() for step in steps)
    assert not queue.dropped_steps and taken >= queue.added_steps - 2 * 8 * 128


def test_an_endless_demonstration_is_kept_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr("playcall_trainer.experience.actors.demonstrations._PIECE_STEPS", 4)
    with listener("ppo", folder=tmp_path) as (learner, address), collecting(learner, address) as (group, _):
        for age in range(20):
            step(group, 0, [0, age], age, action=1 if age < 6 else None)
        wait_until(lambda: len(episodes_in(tmp_path / "demonstrations")) == 2)
    pieces = episodes_in(tmp_path / "demonstrations")
    assert [piece.rewards.tolist() for piece in pieces] == [[1, 2, 3, 4], [5, 6, 7, 8]]
    assert [piece.final_observations[""].tolist() for piece in pieces] == [[[0, 4]], [[0, 8]]]


@contextmanager
def game(address, play):
    """Calls `play(group, random)` until the trainer has finished."""

    def run():
        random = np.random.default_rng(0)
        with suppress(PlaycallError), playcall.connect(address, timeout=60) as client, client.group("npc") as group:
            while not group.errors:
                play(group, random)

    class Start(playcall_trainer.Callback):
        def on_start(self, _):
            self.played = thread.submit(run)

    with ThreadPoolExecutor(1) as thread:
        yield {"listen": address, "name": "npc", "grace_period": 2, "callbacks": [start := Start()]}
        start.played.result()


def coins(shown):
    """Eight agents see a coin. Nothing is ever earned, and the first `shown` of them call it rightly."""

    def play(group, random):
        for key, coin in enumerate(random.choice([-1, 1], 8)):
            group.submit(key, [coin], action=int(coin > 0) if key < shown else None)
        for key in group.poll():
            group.finish(key, 0.0)

    return play


def calls_rightly(run):
    policy = RunFolder(run.folder).load_last().policy()
    stacked, _ = policy.preprocess({"": torch.tensor([[-1.0], [1.0]])}, torch.zeros(2), {})
    return policy.predict(stacked, {}).distribution.log_prob(torch.tensor([[[0.0], [1.0]]])).exp().min() > 0.8


@pytest.fixture
def no_export(monkeypatch):
    """An export takes seconds, and the launch tests play one."""
    monkeypatch.setattr("playcall_trainer.runs.training.TrainingRun.export", lambda _: None)


@pytest.mark.filterwarnings("ignore:all .* had a reward of 0")
def test_demonstrations_are_imitated_also_by_a_run_that_resumes_and_gets_no_more(tmp_path, no_export):
    recipe = {"spaces": COIN, "imitate": {"weight": 1}} | QUICK
    with listener("ppo", COIN, folder=tmp_path) as (learner, address), collecting(learner, address) as (group, _):
        for _ in range(5):
            coins(8)(group, np.random.default_rng(1))
    with game(free_address(), coins(0)) as arguments:
        run = playcall_trainer.train(recipe, out=tmp_path, resume=True, steps=64, **arguments)
    with game(free_address(), coins(0)) as arguments:
        playcall_trainer.train(recipe, out=tmp_path, resume=True, steps=1000, **arguments)
    assert calls_rightly(run) and run.metrics[-1]["demonstrated_steps"] == 40


@pytest.mark.filterwarnings("ignore:all .* had a reward of 0")
@pytest.mark.parametrize(
    ("agent", "shown"), [(QUICK["agent"] | {"policy_weight": 0}, 4), ({"kind": "bc", "learning_rate": 0.02}, 8)]
)
def test_live_demonstrations_are_imitated_with_no_key_in_the_recipe(tmp_path, no_export, agent, shown):
    with game(free_address(), coins(shown)) as arguments:
        run = playcall_trainer.train({"spaces": COIN} | QUICK | {"agent": agent}, out=tmp_path, steps=1500, **arguments)
    assert calls_rightly(run) and len(episodes_in(tmp_path / "demonstrations")) > 1000


def test_a_game_gets_each_level_and_its_statistics_lists_and_secrets_are_learnt_from(tmp_path, no_export):
    observations = {"coins": {"shape": [1], "up_to": 3}, "secret": {"shape": [1], "critic_only": True}}
    levels = [{"parameters": {"coins": 1}, "until": {"won": 0.9}, "episodes": 50}, {"parameters": {"coins": 3}}]
    told = []

    def play(group, random):
        told.append(count := group.parameters["coins"])
        tossed = random.choice([-1, 1], 8)
        for key, coin in enumerate(tossed):
            group.submit(key, {"coins": [[coin]] * count, "secret": [coin]})
        for key, decision in group.poll().items():
            won = float(decision.action == (tossed[key] > 0))
            group.finish(key, won, stats={"won": won, "coins": count})

    recipe = {"spaces": COIN | {"observations": observations}, "curriculum": levels} | QUICK
    with game(free_address(), play) as arguments:
        rows = playcall_trainer.train(recipe, out=tmp_path, steps=2500, **arguments).metrics
    assert told == sorted(told) and set(told) == {1, 3}
    assert rows[0]["level"] == rows[0]["stats/coins"] == 1 and rows[0]["stats/won"] < 0.9
    assert rows[-1]["level"] == 2 and rows[-1]["stats/coins"] == 3
