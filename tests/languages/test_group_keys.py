"""Nothing of a finished agent reaches the agent that reuses its key, and no failure of its finish goes unheard."""

import math
from itertools import product

import pytest

from tests.client.replicas import frozen
from tests.support.wire import wait_until

# The adder fails on its second sight of this, since the sum overflows.
HUGE = [3e38, 0]


def spawn(group):
    assert group.step("orc", HUGE).keys() == {"orc"}


def step_fails_after_the_finish(group, server):
    with frozen(server):
        group.submit("orc", HUGE)
        assert group.actions(250) == {}
        group.finish("orc")


def step_failed_between_polls(group, server):
    errors = server.metric("playcall_errors_total")
    with frozen(server):
        group.submit("orc", HUGE)
        assert group.actions(250) == {}
    wait_until(lambda: server.metric("playcall_errors_total") > errors)
    # Its answer comes after the failure's.
    group.describe()
    group.finish("orc")


def refused_rewards(group, server):
    group.submit("orc", [1, 1], math.nan)
    group.finish("orc", math.nan)


def misshapen_step(group, server):
    group.submit("orc", [1, 2, 3])
    group.finish("orc")


def misshapen_finish(group, server):
    group.finish("orc", final_observation=[1, 2, 3])


def refused_finish(group, server):
    group.finish("orc", final_observation=[math.nan, 0])


def respawn(group, finish=False):
    """The new agent's first poll has no error, and no decision but its own. The next has nothing."""
    group.submit("orc", [1, 1])
    if finish:
        group.finish("orc")
    assert group.actions() == ({} if finish else {"orc": [1, 1]})
    assert group.actions() == {}


def check_the_new_agent_is_spared(group, server, deaths):
    group.open("adder", server)
    for die, finish in product(deaths, (False, True)):
        spawn(group)
        die(group, server)
        respawn(group, finish)
        group.finish("orc")


def test_the_new_agent_is_spared_a_step_that_failed_late(group, server):
    check_the_new_agent_is_spared(group, server, [step_fails_after_the_finish, step_failed_between_polls])


@pytest.mark.in_process
def test_the_new_agent_is_spared_a_refusal_that_no_poll_has_reported(group, server):
    check_the_new_agent_is_spared(group, server, [refused_rewards, misshapen_step, misshapen_finish, refused_finish])


@pytest.mark.in_process
@pytest.mark.parametrize("die", [misshapen_step, misshapen_finish, refused_finish])
def test_a_finished_agents_refusal_is_reported_under_its_key(group, server, die):
    group.open("adder", server)
    spawn(group)
    die(group, server)
    assert {key: error.reason for key, error in group.poll().errors.items()} == {"orc": "BAD_INPUT"}


@pytest.mark.parametrize("die", [step_fails_after_the_finish, step_failed_between_polls])
def test_a_finished_agents_failed_step_is_reported_under_its_key(group, server, die):
    group.open("adder", server)
    spawn(group)
    die(group, server)
    assert {key: error.reason for key, error in group.poll().errors.items()} == {"orc": "POLICY_FAILED"}


def test_a_new_agent_keeps_its_own_error(group, server):
    group.open("adder", server)
    spawn(group)
    step_fails_after_the_finish(group, server)
    group.submit("orc", [1, 2, 3])
    assert group.poll().errors["orc"].reason == "BAD_INPUT"


def test_a_failure_is_reported_while_its_key_is_free_and_otherwise_logged_once(new_group, server, capfd):
    def logged():
        return ["orc" in line for line in capfd.readouterr().err.splitlines()]

    group = new_group()
    group.open("adder", server)
    for die in (step_fails_after_the_finish, misshapen_step, misshapen_finish, refused_finish):
        spawn(group)
        die(group, server)
        polled = group.poll()
        assert (polled.decisions, list(polled.errors), logged()) == ({}, ["orc"], []), die
        for finish in (False, True):
            spawn(group)
            die(group, server)
            respawn(group, finish)
            assert logged() == [True], die
            group.finish("orc")

    for die in (misshapen_finish, refused_finish):
        spawn(group)
        die(group, server)
        group.close()
        (line,) = capfd.readouterr().err.splitlines()
        assert "orc" in line and "observation" in line
        group.open("adder", server, hang_timeout_ms=1000, failover_timeout_ms=1000)

    spawn(group)
    with frozen(server):
        group.finish("orc", 1)
        group.close()
    (line,) = capfd.readouterr().err.splitlines()
    assert "orc" in line or "heard the last of its agents" in line
