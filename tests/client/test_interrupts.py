"""Ctrl-C, as a real SIGINT, at seeded points inside the blocking client's calls."""

import itertools
import random
import signal
import sys
import threading
import time
from contextlib import contextmanager, suppress

import pytest

import playcall
from tests.client.replicas import frozen, until

ROUNDS = 60


@pytest.fixture(autouse=True)
def usual_handler():
    """A process that was started in the background ignores SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


@contextmanager
def ctrl_c_at(line):
    """Sends SIGINT once this many lines of Playcall have run, and checks that it arrives as a KeyboardInterrupt."""
    lines, sent, tracer = itertools.count(), [], sys.gettrace()

    def trace(frame, event, _):
        if not frame.f_globals["__name__"].startswith("playcall"):
            return None
        if event == "line" and next(lines) == line:
            sent.append(True)
            signal.raise_signal(signal.SIGINT)
        return trace

    with suppress(KeyboardInterrupt):
        sys.settrace(trace)
        try:
            yield
        finally:
            sys.settrace(tracer)
        if sent:
            time.sleep(10)
            pytest.fail("the interrupt was lost")


def points(lines):
    return enumerate(random.Random(0).sample(range(lines), ROUNDS), start=1)


def test_an_interrupted_step_that_is_repeated_is_taken_once(any_client):
    with any_client.agent("adder") as agent:
        for number, line in points(250):
            decisions = []
            with ctrl_c_at(line):
                decisions.append(agent.step([1, number]))
            decision = decisions[0] if decisions else agent.step([1, number])
            assert decision.action.tolist() == [number, number * (number + 1) / 2]


def test_a_group_loses_no_decision_to_an_interrupted_poll(any_client):
    with any_client.group("adder") as group:
        for number, line in points(900):
            group.submit("old", [1, 1])
            group.finish(number - 1)
            group.submit(number, [number, 0])
            decisions = {}
            with ctrl_c_at(line):
                decisions.update(group.poll())
            decisions.update(group.poll())
            assert not group.errors
            assert {key: each.action[0] for key, each in decisions.items()} == {"old": number, number: number}


def test_interrupted_opens_snapshots_and_closes_leave_the_client_working(any_client, server):
    for _, line in points(900):
        opened = []
        with ctrl_c_at(line):
            opened.append(any_client.agents("adder", 2))
            opened[0].step([[1, 1], [2, 2]])
            opened[0].snapshot()
            opened[0].close([1, 1], [True, True])
        for agents in opened:
            agents.close()
    with any_client.agent("adder") as agent:
        assert agent.step([3, 3]).action[0] == 3
    until(lambda: server.metric("playcall_open_games", policy="adder") == 0)


def test_ctrl_c_ends_the_wait_for_a_silent_server(address, server):
    with playcall.connect(address, hang_timeout=60) as client, client.agent("adder") as agent:
        with frozen(server), pytest.raises(KeyboardInterrupt) as interrupt:
            threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
            agent.step([1, 1])
        assert not isinstance(interrupt.value.__context__, playcall.TimedOut)
        assert agent.step([2, 2]).action[0] == 3
