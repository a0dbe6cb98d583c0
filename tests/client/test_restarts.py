"""Twenty rounds of killing and restarting replicas. Six clients play through them at once, to share the restarts."""

import asyncio
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import playcall
from playcall.client.core import balance
from tests.client.replicas import nginx, until
from tests.support.policies import write_recurrent
from tests.support.servers import Server

GAMES, ROUNDS, SEED = 64, 20, 7
STEPS_BEFORE, STEPS_DURING, STEPS_AFTER = 3, 10, 2
STEPS = ROUNDS * (STEPS_BEFORE + STEPS_DURING + STEPS_AFTER)
CLIENTS = [
    *product(["blocking", "asyncio"], ["grpc"], ["direct", "through nginx"]),
    ("blocking", "websocket", "through nginx"),
    ("asyncio", "websocket", "direct"),
]
PATIENT = {"timeout": 120, "failover_timeout": 120, "wait": 120}


class Run:
    """One client's games. What they see depends on their actions, so a single slip spreads."""

    def __init__(self, turns=0):
        self.turns = threading.Semaphore(turns)
        self.actions = [np.zeros(GAMES, int)]
        self.logits = []
        self._random = np.random.default_rng(0)

    def moves(self):
        observations = self._random.normal(size=(GAMES, 4)) + np.eye(4)[self.actions[-1]]
        return observations, self.actions[-1] / 4, self._random.random(GAMES) < 0.02

    def record(self, actions, logits):
        self.logits.append(logits)
        self.actions.append(np.array(actions))


def play_vector(address, run):
    with playcall.connect(address, **PATIENT) as client:
        agents = client.agents("recurrent", GAMES, sample=True, seed=SEED)
        for _ in range(STEPS):
            run.turns.acquire()
            decision = agents.step(*run.moves(), outputs=["logits"])
            run.record(decision.action, decision.outputs["logits"])


def play_lone_games(address, run):
    async def play():
        async with playcall.aio.connect(address, **PATIENT) as client:
            agents = [await client.agent("recurrent", sample=True, seed=SEED + row) for row in range(GAMES)]
            for _ in range(STEPS):
                await asyncio.to_thread(run.turns.acquire)
                step = partial(playcall.aio.Agent.step, outputs=["logits"])
                decisions = await asyncio.gather(*map(step, agents, *run.moves()))
                run.record([each.action for each in decisions], [each.outputs["logits"] for each in decisions])

    asyncio.run(play())


def disturb(replicas, runs, loops):
    allowed = 0

    def allow(steps):
        nonlocal allowed
        allowed += steps
        for run in runs:
            run.turns.release(steps)

    def caught_up():
        for loop in loops:
            if loop.done():
                loop.result()
        return all(len(run.logits) == allowed for run in runs)

    for number in range(ROUNDS):
        victim, gently = replicas[number % 2], number % 4 >= 2
        allow(STEPS_BEFORE)
        until(caught_up)
        if number:
            # The last round drove every game here, which also shows that a replica that returns is used again.
            assert victim.metric("playcall_open_games") == GAMES * len(CLIENTS)
        allow(STEPS_DURING)
        # The signal falls among steps that are in flight.
        time.sleep(number % 5 / 1000)
        victim.process.send_signal(signal.SIGTERM if gently else signal.SIGKILL)
        assert victim.process.wait(120) == (0 if gently else -signal.SIGKILL)
        allow(STEPS_AFTER)
        until(caught_up)
        victim.start()


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("restarts")
    arguments = write_recurrent(folder / "recurrent.onnx"), "--grace-period", 600
    runs, undisturbed = {name: Run() for name in CLIENTS}, Run(STEPS)
    with (
        Server(*arguments) as a,
        Server(*arguments) as b,
        nginx([a, b], folder) as proxy,
        ThreadPoolExecutor(len(CLIENTS)) as pool,
        pytest.MonkeyPatch.context() as patch,
    ):
        # So that it is certain, however slow the machine, where the games are when a replica is stopped.
        patch.setattr(balance.Balancer, "tick", lambda *_: None)
        play_vector(a.address, undisturbed)
        loops = [
            pool.submit(
                play_lone_games if style == "asyncio" else play_vector,
                [a.address_for(transport), b.address_for(transport)] if route == "direct" else proxy[transport],
                run,
            )
            for (style, transport, route), run in runs.items()
        ]
        try:
            disturb([a, b], runs.values(), loops)
        finally:
            for run in runs.values():
                run.turns.release(STEPS)
        for loop in loops:
            loop.result()
    return runs | {"undisturbed": undisturbed}


@pytest.mark.parametrize("client", CLIENTS, ids=", ".join)
def test_twenty_restarts_change_no_action(runs, client):
    assert_array_equal(runs[client].actions, runs["undisturbed"].actions)
    assert_array_equal(runs[client].logits, runs["undisturbed"].logits)
