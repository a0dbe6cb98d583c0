"""Nothing of a finished agent reaches the agent that reuses its key, and no failure of its finish goes unheard."""

import math

import pytest

from tests.client.replicas import frozen
from tests.support.wire import wait_until

# The adder fails on its second sight of this, since the sum overflows.
HUGE = [3e38, 0]


def spawn(group, server):
    group.open("adder", server)
    group.submit("orc", HUGE)
    assert group.actions().keys() == {"orc"}


def respawn(group):
    """The new agent's first poll has its own decision and no error, and the next has nothing."""
    group.submit("orc", [1, 1])
    assert group.actions() == {"orc": [1, 1]}
    assert group.actions() == {}


def test_the_new_agent_is_spared_a_step_that_fails_after_the_finish(group, server):
    spawn(group, server)
    with frozen(server):
        group.submit("orc", HUGE)
        assert group.actions(250) == {}
        group.finish("orc")
    respawn(group)


def test_the_new_agent_is_spared_a_step_that_failed_between_polls(group, server):
    spawn(group, server)
    errors = server.metric("playcall_errors_total")
    with frozen(server):
        group.submit("orc", HUGE)
        assert group.actions(250) == {}
    wait_until(lambda: server.metric("playcall_errors_total") > errors)
    # Its answer comes after the failure's.
    group.describe()
    group.finish("orc")
    respawn(group)


@pytest.mark.in_process
def test_the_new_agent_is_spared_a_refused_reward_that_no_poll_has_reported(group, server):
    spawn(group, server)
    group.submit("orc", [1, 1], math.nan)
    group.finish("orc", math.nan)
    respawn(group)


@pytest.mark.in_process
@pytest.mark.parametrize("final_observation", [[1, 2, 3], [math.nan, 0]], ids=["shape", "nan"])
def test_the_new_agent_is_spared_a_refused_final_observation(group, server, final_observation):
    spawn(group, server)
    group.finish("orc", final_observation=final_observation)
    respawn(group)


@pytest.mark.in_process
def test_the_new_agent_is_spared_even_if_it_has_finished_too(group, server):
    spawn(group, server)
    group.finish("orc", final_observation=[math.nan, 0])
    group.submit("orc", [1, 1])
    group.finish("orc")
    assert group.actions() == {}


def test_a_failed_finish_that_no_poll_can_report_is_logged(new_group, server, capfd):
    group = new_group()
    spawn(group, server)
    group.finish("orc", final_observation=[1, 2, 3])
    respawn(group)
    log = capfd.readouterr().err
    assert "orc" in log and "observation" in log

    group.finish("orc", final_observation=[1, 2, 3])
    group.close()
    log = capfd.readouterr().err
    assert "orc" in log and "observation" in log

    group.open("adder", server, hang_timeout_ms=1000, failover_timeout_ms=1000)
    respawn(group)
    with frozen(server):
        group.finish("orc", 1)
        group.close()
    log = capfd.readouterr().err
    assert "orc" in log or "heard the last of its agents" in log
