import pytest

from tests.languages.conftest import TOKEN
from tests.languages.driver import NO_PEMS, DriverError
from tests.languages.twins import Twins


def test_games_play_and_move_under_tls_with_a_token(client, agents, new_server, flags, guarded, pems):
    leaving = new_server(*flags)
    twins = Twins(client, agents, "recurrent", [leaving.address, guarded.address], pems=pems, token=TOKEN)
    twins.agree_for(10)
    assert leaving.stop() == 0
    twins.agree_for(10)


def test_a_bad_token_is_refused(agents, guarded, pems):
    for token in ("", "open-barley"):
        with pytest.raises(DriverError, match=f"UNAUTHENTICATED: {guarded.address}: .*token"):
            agents.open("adder", [guarded.address], pems=pems, token=token)
    with pytest.raises(DriverError, match=r"BAD_INPUT: .*no line break") as refusal:
        agents.open("adder", [guarded.address], pems=pems, token=TOKEN + "\n")
    assert TOKEN not in str(refusal.value)


def test_a_token_does_not_pass_loopback_unencrypted(agents, server):
    with pytest.raises(DriverError, match=r"BAD_INPUT: the token would travel unencrypted to 0\.0\.0\.0"):
        agents.open("adder", [server.address.replace("127.0.0.1", "0.0.0.0")], token=TOKEN)


def test_each_side_must_trust_the_other(agents, guarded, keys, pems):
    for wrong in (NO_PEMS, (pems[0], "", ""), (keys / "stranger.pem", *pems[1:])):
        with pytest.raises(DriverError, match=f"UNAVAILABLE: .*{guarded.address}"):
            agents.open("adder", [guarded.address], pems=wrong, token=TOKEN)
