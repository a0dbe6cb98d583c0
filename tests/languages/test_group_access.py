import pytest

from tests.languages.conftest import TOKEN
from tests.languages.driver import DriverError
from tests.support.servers import Server


def failure(group, *arguments, **options):
    """Why an agent cannot play. A client may say so as the group opens, or in its first poll."""
    try:
        group.open(*arguments, **options)
    except DriverError as error:
        return error
    group.submit("orc", [1, 1])
    error = group.poll().errors["orc"]
    assert "orc" in error.message
    group.close()
    return error


def test_agents_play_under_mutual_tls_with_a_token(group, guarded, pems):
    group.open("adder", guarded, pems=pems, token=TOKEN)
    assert group.describe()["name"] == "adder"
    for total in (1, 2):
        group.submit("orc", [1, 1])
        assert group.actions() == {"orc": [total, total]}


@pytest.mark.parametrize("token", ["", "open-barley"], ids=["missing", "wrong"])
def test_a_bad_token_is_refused_and_never_quoted(group, guarded, pems, token):
    error = failure(group, "adder", guarded, pems=pems, token=token)
    assert error.reason == "UNAUTHENTICATED"
    assert "token" in error.message and "barley" not in error.message


def test_a_server_that_is_not_trusted_is_refused(group, guarded, secrets, pems):
    pems = (secrets / "stranger.crt", *pems[1:])
    error = failure(group, "adder", guarded, pems=pems, token=TOKEN, failover_timeout_ms=1000)
    assert error.reason in {"UNAUTHENTICATED", "UNAVAILABLE"}
    assert "certificate" in error.message.lower()


@pytest.mark.in_process
def test_an_unknown_policy_is_named(group, server):
    error = failure(group, "chess", server)
    assert error.reason == "UNKNOWN_POLICY" and "chess" in error.message


def test_an_absent_server_is_named(group):
    absent = Server()
    error = failure(group, "adder", absent, failover_timeout_ms=300)
    assert error.reason == "UNAVAILABLE" and group.address(absent).split("//")[-1] in error.message
