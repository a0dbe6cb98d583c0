"""What a group reports under a key belongs to the latest agent that had it."""

import pytest

from tests.client.replicas import frozen


def refused_step_in_flight(group, server):
    with frozen(server):
        group.submit("npc", [float("nan"), 0])
        group.poll(0)
        group.finish("npc")


def bad_submit(group, server):
    group.submit("npc", [1, 2, 3])
    group.finish("npc")


def bad_finish(group, server):
    group.finish("npc", final_observation=[1, 2, 3])


def refused_finish(group, server):
    group.finish("npc", final_observation=[float("nan"), 0])


deaths = pytest.mark.parametrize("die", [refused_step_in_flight, bad_submit, bad_finish, refused_finish])


@pytest.fixture
def group(client):
    with client.group("adder") as group:
        group.submit("npc", [5, 5])
        group.poll()
        yield group


@deaths
@pytest.mark.parametrize("heir_dies", [False, True])
def test_a_dead_agents_error_is_logged_and_not_reported_under_its_reused_key(group, server, caplog, die, heir_dies):
    die(group, server)
    group.submit("npc", [1, 2])
    if heir_dies:
        group.finish("npc")
    assert [decision.action.tolist() for decision in group.poll().values()] == ([] if heir_dies else [[1, 2]])
    assert group.errors == {}
    assert [message[:12] for message in caplog.messages] == ["agent 'npc':"]


@deaths
def test_a_dead_agents_error_is_reported_while_its_key_is_free(group, server, caplog, die):
    die(group, server)
    assert (group.poll(), list(group.errors), caplog.messages) == ({}, ["npc"], [])


def test_a_new_agent_keeps_its_own_error(group, server):
    refused_step_in_flight(group, server)
    group.submit("npc", [1, 2, 3])
    group.poll()
    assert "has shape [3]" in str(group.errors["npc"])


def test_closing_logs_the_errors_that_no_poll_will_report(group, server, caplog):
    refused_finish(group, server)
    group.close()
    assert [message[:12] for message in caplog.messages] == ["agent 'npc':"]


def test_closing_logs_that_a_finish_went_unanswered(group, server, caplog):
    with frozen(server):
        group.finish("npc", 1.0)
        group.close(timeout=0.01)
    assert caplog.messages == ["the group closed before a server had heard the last of its agents"]
