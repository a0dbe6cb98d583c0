import pytest

from tests.languages.agents_driver import ClientError, Pems
from tests.languages.conftest import TOKEN
from tests.languages.twins import Twins


@pytest.fixture
def tls(secrets):
    return Pems(*((secrets / name).read_text() for name in ("server.crt", "game.crt", "game.key")))


def test_games_play_and_move_under_tls_with_a_token(client, agents, new_server, flags, guarded, tls):
    leaving = new_server(*flags)
    twins = Twins(client, agents, "recurrent", [leaving.address, guarded.address], tls=tls, token=TOKEN)
    twins.agree_for(10)
    leaving.process.terminate()
    assert leaving.process.wait() == 0
    twins.agree_for(10)


def test_a_bad_token_is_refused(agents, guarded, tls):
    for token in ("", "open-barley"):
        with pytest.raises(ClientError, match=f"UNAUTHENTICATED: {guarded.address}: .*token"):
            agents.open("adder", [guarded.address], tls=tls, token=token)
    with pytest.raises(ClientError, match=r"BAD_INPUT: .*no line break") as refusal:
        agents.open("adder", [guarded.address], tls=tls, token=TOKEN + "\n")
    assert TOKEN not in str(refusal.value)


def test_a_token_does_not_pass_loopback_unencrypted(agents, server):
    with pytest.raises(ClientError, match=r"BAD_INPUT: the token would travel unencrypted to 0\.0\.0\.0"):
        agents.open("adder", [server.address.replace("127.0.0.1", "0.0.0.0")], token=TOKEN)


def test_each_side_must_trust_the_other(agents, guarded, secrets, tls):
    for wrong in (None, Pems(tls.ca), tls._replace(ca=(secrets / "stranger.crt").read_text())):
        with pytest.raises(ClientError, match=f"UNAVAILABLE: .*{guarded.address}"):
            agents.open("adder", [guarded.address], tls=wrong, token=TOKEN)
