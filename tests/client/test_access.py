import asyncio
import json
import os

import pytest

import playcall
from tests.client.replicas import once_accepted
from tests.support.certificates import issue, tls_flags
from tests.support.processes import python
from tests.support.servers import Server, free_address

SECRET = "open-sesame"
# So long that a retry loop would outlast the test's own limit.
FOREVER = {"wait": 3600, "failover_timeout": 3600, "timeout": 3600, "hang_timeout": 3600}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("access")
    for name in ("server", "client", "stranger"):
        issue(folder, name, valid_for=f"DNS:{name}.test,DNS:localhost")
    (folder / "tokens").write_text(f"# Games\n\n{SECRET}\nanother\n")
    return folder


@pytest.fixture(scope="module")
def guarded(serve, files, client_policies):
    return serve(client_policies / "adder.onnx", *tls_flags(files, mutual=True), "--token-file", files / "tokens")


def tls(files, ca="server.pem", cert="client.pem", key="client.key", server_name="server.test"):
    return playcall.Tls(ca=files / ca, cert=cert and files / cert, key=key and files / key, server_name=server_name)


def play(address, **settings):
    with playcall.connect(address, **settings) as client:
        return client.describe("adder").version, client.agent("adder").step([1, 2]).action.tolist()


def play_async(address, **settings):
    async def run():
        async with playcall.aio.connect(address, **settings) as client, client.agent("adder") as agent:
            return (await client.describe("adder")).version, (await agent.step([1, 2])).action.tolist()

    return asyncio.run(run())


both = pytest.mark.parametrize("play", [play, play_async])


@both
def test_mutual_tls_and_a_token_let_a_client_play(play, guarded, transport, files):
    assert play(guarded.address_for(transport), tls=tls(files), token=SECRET) == (1, [1, 2])
    by_name = guarded.address_for(transport).replace("127.0.0.1", "localhost")
    assert play(by_name, tls=tls(files, server_name=None), token_file=files / "tokens") == (1, [1, 2])


@both
@pytest.mark.parametrize(
    ("changes", "token", "complaint"),
    [
        ({}, SECRET + "!", "refused the token"),
        ({}, None, "needs a token"),
        ({"ca": "stranger.pem"}, SECRET, "not trusted"),
        ({"server_name": "other.test"}, SECRET, "for another name"),
        ({"cert": None, "key": None}, SECRET, "needs a client certificate"),
        ({"cert": "stranger.pem", "key": "stranger.key"}, SECRET, "refused this client's certificate"),
    ],
)
def test_wrong_credentials_are_named_and_not_retried(play, guarded, transport, files, changes, token, complaint):
    with pytest.raises(playcall.AccessDenied, match=complaint) as denial:
        play([guarded.address_for(transport), free_address()], tls=tls(files, **changes), token=token, **FOREVER)
    assert SECRET not in repr(denial.value)


def test_a_refusal_that_races_the_first_write_is_still_named(client_policies, files):
    async def refusals(address):
        for _ in range(100):
            with pytest.raises(playcall.AccessDenied, match="needs a token"):
                async with playcall.aio.connect(address):
                    pass

    with Server(client_policies / "adder.onnx", "--token-file", files / "tokens") as server:
        asyncio.run(refusals(server.address))


def test_tls_at_one_end_only_is_named(guarded, server):
    with pytest.raises(playcall.AccessDenied, match="does not use TLS"):
        play(server.address, tls=True, **FOREVER)
    with pytest.raises(playcall.Unavailable, match="if it uses TLS"):
        play(guarded.address)


@both
def test_the_wrong_websocket_scheme_or_port_is_named(play, guarded, server):
    with pytest.raises(playcall.Unavailable, match="if it does not use TLS"):
        play(f"wss://{server.websocket_listen}", hang_timeout=0.5)
    with pytest.raises(playcall.Unavailable, match="if it uses TLS"):
        play(f"ws://{guarded.websocket_listen}")
    with pytest.raises(playcall.Unavailable, match="give the address of its --websocket-listen"):
        play(f"ws://{server.address}")


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        (lambda files: {"tls": tls(files, ca="absent.pem")}, "authority file cannot be read"),
        (lambda files: {"tls": tls(files, ca="tokens")}, "holds no PEM certificate"),
        (lambda files: {"tls": tls(files, key=None)}, "give both or neither"),
        (lambda files: {"tls": tls(files, key="stranger.key")}, "not a PEM certificate and its unencrypted key"),
        (lambda files: {"tls": "yes"}, "True, False or a playcall.Tls"),
        (lambda files: {"token": f"{SECRET}\n{SECRET}"}, "one line of printable ASCII"),
        (lambda files: {"token_file": SECRET}, "token file cannot be read"),
        (lambda files: {"token_file": os.devnull}, "holds no token"),
        (lambda files: {"token": SECRET, "token_file": files / "tokens"}, "not both"),
    ],
)
def test_a_mistake_in_the_settings_is_named_without_the_secret(guarded, files, settings, complaint):
    with pytest.raises(playcall.BadInput, match=complaint) as mistake:
        playcall.connect(guarded.address, **settings(files))
    assert SECRET not in repr(mistake.value)


def test_a_revoked_token_fails_the_next_failover_and_a_rotated_file_mends_it(client_policies, transport, tmp_path):
    accepted, offered = tmp_path / "accepted", tmp_path / "offered"
    for path in (accepted, offered):
        path.write_text("old")
    with (
        Server(client_policies / "adder.onnx", "--token-file", accepted) as server,
        playcall.connect(server.address_for(transport), token_file=offered, **FOREVER) as client,
    ):
        agent = client.agent("adder")
        agent.step([1, 1])
        server.kill()
        accepted.write_text("new")
        server.start()
        with pytest.raises(playcall.AccessDenied, match="refused the token"):
            agent.step([1, 1])
        offered.write_text("new")
        assert once_accepted(lambda: agent.step([1, 1]), playcall.AccessDenied).action[0] == 2
        for path in (accepted, offered):
            path.write_text("newer")
        assert client.describe("adder").version == 1


def test_the_command_takes_its_credentials_from_flags_and_variables(guarded, transport, files):
    address = guarded.address_for(transport)
    variables = {
        "PLAYCALL_CLIENT_TLS": "true",
        "PLAYCALL_CLIENT_TLS_CA": str(files / "server.pem"),
        "PLAYCALL_CLIENT_TLS_CERT": str(files / "client.pem"),
        "PLAYCALL_CLIENT_TLS_KEY": str(files / "client.key"),
        "PLAYCALL_CLIENT_TLS_SERVER_NAME": "server.test",
        "PLAYCALL_CLIENT_TOKEN_FILE": str(files / "tokens"),
    }
    bench = "-m", "playcall", "bench", "adder", "--seconds", "0", "--json", "--server"
    assert json.loads(python(*bench, f"{free_address()},{address}", env=variables).stdout)["calls"] == 1
    refused = python(*bench, address, "--tls-ca", files / "stranger.pem", env=variables, status=1)
    fault = "has a certificate that has expired or is not trusted; check the TLS authority"
    assert refused.stderr == f"error: the server at {address} {fault}\n"
