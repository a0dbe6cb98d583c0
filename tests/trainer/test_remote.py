"""Learning from games that connect to the trainer."""

import copy
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import playcall
import playcall_trainer
from playcall.errors import AccessDenied, BadInput, PlaycallError, UnknownPolicy
from playcall.v1 import policy_service_pb2 as wire
from playcall_trainer.recipe.files import resolve_recipe
from playcall_trainer.runs.endpoints import endpoint_for
from playcall_trainer.runs.learner import Learner
from playcall_trainer.runs.sources import listening, remote_games
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import read_metrics
from tests.support.servers import free_address, listens
from tests.support.wire import Play, connect, floats, step_request, wait_until
from tests.trainer.commands import running, trainer

PAIR = {"observations": {"shape": [2]}, "actions": {"choices": 3}}
MASKED = {"observations": {"seen": {"shape": [2]}, "action_mask": {"shape": [3]}}, "actions": {"choices": 3}}
LSTM = {"memory": {"kind": "lstm", "size": 8}, "units": [8], "last_action": True}


@contextmanager
def listener(agent, spaces=PAIR, network=None, folder=None, keys=None, **remote):
    document = {"spaces": spaces, "agent": agent, "network": network or {}, "remote": remote} | (keys or {})
    recipe, address = resolve_recipe(document, "test"), free_address()
    with TemporaryDirectory() as scratch:
        source = listening(remote_games(recipe, endpoint_for(None, address)), "npc", folder or Path(scratch))
        with closing(Learner(recipe, torch.device("cpu"), source_factory=source)) as learner:
            yield learner, address


@contextmanager
def playing(address, agents=4, masked=False, **options):
    """Agents that see their own number and their age, and whose lives differ in length. Gives what they were told."""
    stop, decisions = threading.Event(), []

    def observe(key, age):
        return {"seen": [key, age], "action_mask": np.arange(3) != age % 3} if masked else [key, age]

    def play():
        ages = [0] * agents
        with playcall.connect(address, **options) as client, client.group("npc") as group:
            for key in range(agents):
                group.submit(key, observe(key, 0))
            while not (stop.is_set() or group.errors):
                for key, decision in group.poll(0.05).items():
                    decisions.append((ages[key], decision.action))
                    ages[key] += 1
                    if ages[key] == 7 + 30 * key:
                        group.finish(key, 1.0, final_observation=observe(key, ages[key]) if key % 2 else None)
                        ages[key] = 0
                    group.submit(key, observe(key, ages[key]), float(ages[key] > 0))
            errors = list(group.errors.values())
            with suppress(PlaycallError):
                group.close(timeout=0.05)
            client.close()
        return errors

    with ThreadPoolExecutor(1) as thread:
        game = SimpleNamespace(decisions=decisions, errors=thread.submit(play))
        try:
            yield game
        finally:
            stop.set()


def log_ratios(policy, rollout):
    steps = rollout.trajectory
    prediction = policy.predict(steps.observations, steps.first_state, steps.starts)
    return (prediction.distribution.log_prob(steps.actions) - rollout.log_probs).abs()


def test_with_no_lag_ppos_first_ratio_is_one():
    ppo = {"rollout": 8, "learning_rate": 0.02}
    with (
        listener(ppo, MASKED, LSTM, copies=4, max_lag=0, wait=True) as (learner, address),
        playing(address, masked=True),
    ):
        for _ in range(4):
            rollout = learner.agent.collect()
            assert log_ratios(learner.policy, rollout).max() < 1e-5
            assert learner.source.diagnostics()["max_policy_lag"] == 0
            learner.agent.update(rollout)
            assert log_ratios(learner.policy, rollout).max() > 1e-2


def test_with_lag_the_ratio_is_not_one_and_the_log_probabilities_are_those_of_the_weights_that_acted():
    ppo = {"rollout": 8, "learning_rate": 0.02}
    with listener(ppo, MASKED, LSTM, copies=4, wait=True) as (learner, address), playing(address, masked=True):
        acting = copy.deepcopy(learner.policy)
        first = learner.agent.collect()
        # The games are answered while the learner is away, until the next round is waiting.
        wait_until(lambda: learner.source.queue.ready)
        learner.agent.update(first)
        rollout = learner.agent.collect()
    assert learner.source.diagnostics().items() >= {("policy_lag", 1), ("dropped_steps", 0)}
    assert log_ratios(acting, rollout).max() < 1e-5
    assert log_ratios(learner.policy, rollout).max() > 1e-2


def test_games_that_outrun_the_learner_lose_steps_and_the_lag_stays_bounded():
    with listener({"rollout": 4}, copies=4, max_lag=1) as (learner, address), playing(address) as game:
        for _ in range(4):
            learner.train_round()
            answered = len(game.decisions)
            wait_until(lambda: len(game.decisions) > answered + 100)  # noqa: B023
            assert learner.source.diagnostics()["max_policy_lag"] <= 1
        assert learner.source.diagnostics()["dropped_steps"] > 100


def test_each_reward_is_credited_to_its_agent_and_step():
    """An observation is [agent, step], and the step earns ten times the agent plus the step."""
    ppo = {"rollout": 11, "discount": 0.5, "rewards": {"normalise": False}}
    with (
        listener(ppo, PAIR, {"normalise": False}, copies=1, max_lag=0) as (learner, address),
        ThreadPoolExecutor(1) as thread,
    ):
        collected = thread.submit(learner.agent.collect)
        stub = connect(SimpleNamespace(address=address))

        def step(stream, game, seen, reward=0, **fields):
            response = stream.call(step=step_request(game, [seen], rewards=[reward], **fields))
            assert response.HasField("step"), response
            return response.step

        with Play(stub) as stream:
            game = stream.open("npc")
            step(stream, game, [1, 0], 999)
            step(stream, game, [1, 1], 10, step_numbers=[2])
            step(stream, game, [1, 1], 10, step_numbers=[2])  # A retry.
            assert stream.call(step=step_request(game, [[np.nan, 0]], rewards=[999])).HasField("error")
            step(stream, game, [2, 0], 11, episode_starts=[True])  # The first agent died.
            step(stream, game, [2, 1], 20)
            limit = wire.Truncations(rows=[0], final_observations=[floats([[2, 2]])])
            step(stream, game, [3, 0], 21, episode_starts=[True], truncations=limit)
            stream.call(close=wire.CloseRequest(handles=game, rewards=[30], episode_ends=[True]))
            game = stream.open("npc")
            saved = step(stream, game, [4, 0], want_snapshots=True).snapshots
            step(stream, game, [4, 1], 40)
            step(stream, game, [4, 2], 41)
        wait_until(lambda: not learner.source.queue.agents)
        with Play(stub) as stream:
            game = stream.open("npc")
            for number in range(5):
                step(stream, game, [5, number], 49 + number)
            resumed = stream.open("npc", snapshots=saved)
            first = collected.result()
            collected = thread.submit(learner.agent.collect)
            wait_until(lambda: learner.source.actor.version == 2)
            for number in (1, 2):
                step(stream, resumed, [4, number], 39 + number, replay=True)
            for number in range(3, 14):
                step(stream, resumed, [4, number], 39 + number)
            stream.call(close=wire.CloseRequest(handles=resumed, rewards=[53], episode_ends=[True]))
            second = collected.result()

    def rows(rollout):
        steps = rollout.trajectory
        seen = steps.observations["observation"][:, 0, 0].tolist()
        columns = (each[:, 0].tolist() for each in (steps.rewards, steps.starts, steps.discounts, steps.truncations))
        return list(zip(seen, *columns, strict=True))

    assert rows(first) == [
        ([1, 0], 10, True, 0.5, False),
        ([1, 1], 11, False, 0, False),
        ([2, 0], 20, True, 0.5, False),
        ([2, 1], 21, False, 0.5, True),
        ([3, 0], 30, True, 0, False),
        ([4, 0], 40, True, 0.5, False),
        ([4, 1], 41, False, 0.5, True),
        *(([5, number], 50 + number, number == 0, 0.5, number == 3) for number in range(4)),
    ]
    assert rows(second) == [([4, n], 40 + n, False, 0.5 * (n < 13), n == 13) for n in range(3, 14)]
    assert learner.source.episode_returns == [21, 41, 30, sum(range(40, 54))]

    finals = {"observation": torch.tensor([[2.0, 2], [4, 2], [5, 4]])[None, :, None]}
    assert torch.allclose(first.bootstrap.features, learner.policy.predict(finals, {}).features)


@pytest.mark.parametrize("network", [{"frames": 3}, LSTM])
def test_a_replay_buffer_joins_no_two_agents_steps(network):
    dqn = {"kind": "dqn", "start": 0, "updates": 1, "n_step": 1, "replay": {"sequence_length": 4, "burn_in": 2}}
    with listener(dqn, PAIR, network | {"normalise": False}, copies=2, wait=True) as (learner, address):
        with playing(address, agents=5):
            while learner.clock.steps < 700:
                learner.agent.collect()
        batches = list(learner.agent.replay.samples(20))
    for batch in batches:
        key, age = batch.inputs["observation"].unbind(-1)
        trained = batch.weights > 0
        if learner.policy.recurrent:
            follows = ((key[1:] == key[:-1]) & (age[1:] == age[:-1] + 1))[..., 0] | batch.starts[1:]
            # From a sequence's first step back to the start of its burn-in or episode, and on to its last step.
            assert follows[1].all() and (follows[0] | batch.starts[2]).all()
            assert follows[2:5][trained[1:]].all()
        else:
            assert torch.equal(age[0], (age[0, :, :1] - torch.arange(3)).clamp(min=0))
            assert torch.equal(age[1, :, 0][batch.discounts[0] > 0], age[0, :, 0][batch.discounts[0] > 0] + 1)
        assert (batch.sums[trained] == 1).all()


@pytest.mark.parametrize(
    ("agent", "network"),
    [
        ({"kind": "a2c"}, LSTM),
        ({"kind": "dqn", "start": 50, "updates": 1}, LSTM | {"noisy": True}),
        ({"kind": "sac", "start": 50, "updates": 1}, {"frames": 2}),
    ],
)
def test_the_other_agents_learn_and_keep_to_the_mask(agent, network):
    with listener(agent, MASKED, network, copies=2) as (learner, address), playing(address, masked=True) as game:
        while not ((report := learner.train_round()) and learner.clock.steps > 200):
            pass
    assert report["agents"] <= 4 and np.isfinite(list(report.values())).all()
    assert {action for _, action in game.decisions} == {0, 1, 2}
    assert all(action != age % 3 for age, action in game.decisions)


def test_a_game_outlives_a_restart_and_is_told_when_training_has_finished(tmp_path):
    address, websocket, run = free_address(), free_address(), RunFolder(tmp_path / "run")
    (tmp_path / "npc.yaml").write_text(f"spaces: {PAIR}\nsteps: 1e9\nagent: {{rollout: 8, epochs: 1}}\nnetwork: {LSTM}")
    (tmp_path / "token").write_text("open-sesame")
    command = ["train", tmp_path / "npc.yaml", "--listen", address, "--websocket-listen", websocket, "--resume"]
    command += ["--out", run.path, "--token-file", tmp_path / "token", "--set", "checkpoints.every=500"]
    with running(*command, until=lambda: listens(address)) as process:
        assert "Training ppo" in process.stderr.readline()
        assert process.stderr.readline() == "Acting and updates are compiled\n"
        assert process.stderr.readline() == f'Waiting for games that play "npc" at {address} and ws://{websocket}\n'
        with pytest.raises(AccessDenied):
            playcall.connect(address)
        with playcall.connect(address, token="open-sesame") as client, client.agent("npc") as agent:
            with pytest.raises(BadInput, match=r"3\].*2\]"):
                agent.step([0, 0, 0])
            assert all(agent.step([0, age]).action in range(3) for age in range(2))

        with playing(f"ws://{websocket}", token="open-sesame", failover_timeout=120) as game:
            wait_until(run.checkpoints)
            process.send_signal(signal.SIGTERM)
            assert process.wait() == 128 + signal.SIGTERM
            stopped_at = run.load_last().steps
            trainer(*command, "--steps", stopped_at + 1000, "--publish", tmp_path / "policies", "--grace-period", 1)
            error, *_ = game.errors.result()
    assert isinstance(error, UnknownPolicy) and "training has finished" in str(error)
    rows = read_metrics(run.metrics)
    assert rows[-1]["steps"] > stopped_at + 800 and {"return", "policy_lag"} <= {key for row in rows for key in row}
    best = max(row.get("evaluation_return", 0) for row in rows)
    assert 7 <= best <= 97 and float(run.load_best().spec.about["evaluation_return"]) == best
    assert (tmp_path / "policies/npc/1.onnx").exists() and run.curves.exists()


def test_a_signal_stops_a_trainer_that_is_waiting(tmp_path):
    class Interrupt(playcall_trainer.Callback):
        def on_start(self, run):
            threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()

    with pytest.raises(KeyboardInterrupt, match="saved at step 0"):
        playcall_trainer.train({"spaces": PAIR}, listen="127.0.0.1:0", out=tmp_path, callbacks=[Interrupt()])


@pytest.mark.parametrize(
    ("recipe", "listen", "message"),
    [
        ({"spaces": PAIR}, None, "with `launch` or `listen`, or from recordings, with `episodes`"),
        ("cartpole-ppo", "127.0.0.1:0", 'the recipe has "spaces"'),
        ({"spaces": PAIR, "agent": "sarsa"}, "127.0.0.1:0", "sarsa cannot learn from remote games"),
        ({"spaces": PAIR}, "50051", "`listen` takes HOST:PORT"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(tmp_path, recipe, listen, message):
    with pytest.raises(BadInput, match=message):
        playcall_trainer.train(recipe, listen=listen, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_port_that_is_taken_is_named(tmp_path):
    with listener("ppo") as (_, address), pytest.raises(BadInput, match=f"cannot listen on {address}"):
        playcall_trainer.train({"spaces": PAIR}, listen=address, out=tmp_path / "run")
