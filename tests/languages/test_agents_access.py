import pytest

from tests.languages.agents_driver import ClientError, Pems
from tests.languages.builds import run
from tests.languages.twins import Twins
from tests.support.servers import Server
from tests.support.tools import tool

TOKEN = "open-sesame"


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    """A token, and a self-signed certificate with its key for each of the server, the game and a stranger."""
    folder = tmp_path_factory.mktemp("secrets")
    (folder / "token").write_text(TOKEN)
    for name in ("server", "game", "stranger"):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        names = ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
        run(tool("openssl"), "req", "-x509", *key, *names, "-out", f"{name}.crt", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def flags(secrets):
    identity = ["--tls-cert", secrets / "server.crt", "--tls-key", secrets / "server.key"]
    return [*identity, "--tls-client-ca", secrets / "game.crt", "--token-file", secrets / "token"]


@pytest.fixture(scope="module")
def guarded(policies, flags):
    with Server(policies, *flags) as server:
        yield server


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


def test_each_side_must_trust_the_other(agents, guarded, secrets, tls):
    for wrong in (None, Pems(tls.ca), tls._replace(ca=(secrets / "stranger.crt").read_text())):
        with pytest.raises(ClientError, match=f"UNAVAILABLE: .*{guarded.address}"):
            agents.open("adder", [guarded.address], tls=wrong, token=TOKEN)
