"""What is particular to WebSocket. The tests that take `stub` or `transport` cover the calls themselves."""

import base64
import json
import os
import shutil
import socket
import ssl
import sys
import urllib.error
import urllib.request
from contextlib import suppress

import numpy as np
import psutil
import pytest
from websockets import ConnectionClosed, InvalidStatus, WebSocketException

from playcall.errors import BadInput
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.transport.security import Security
from tests.support.servers import Server
from tests.support.wire import WebSocketStub, connect, floats, open_games, step, wait_until

PAGE = "https://game.example"
TOKEN = "s3cr/et+="
BEARER = {"Authorization": f"Bearer {TOKEN}"}
PROBE = wire.PlayRequest(id=5, close=wire.CloseRequest()).SerializeToString()
HANDSHAKE = (
    b"GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
HASTE = """
from playcall_server.transport import stream, websocket
websocket.HANDSHAKE_SECONDS = websocket.PING_SECONDS = websocket.PONG_SECONDS = 2
stream.MAX_OWED_BYTES = 4 * 2**20
"""


@pytest.fixture(scope="module")
def guarded(policies, tmp_path_factory):
    (tokens := tmp_path_factory.mktemp("tokens") / "tokens").write_text(f"{TOKEN}\nold\n")
    flags = "--token-file", tokens, "--allow-origin", f"{PAGE}:443/", "--watch-interval", 0.05
    with Server(policies / "adder.onnx", *flags) as server:
        server.tokens = tokens
        yield server
        assert "Traceback" not in server.log()
        assert TOKEN not in server.log()


@pytest.fixture(scope="module")
def hasty(policies, tmp_path_factory):
    (folder := tmp_path_factory.mktemp("haste")).joinpath("sitecustomize.py").write_text(HASTE)
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}
    with Server(policies / "adder.onnx", policies / "wide.onnx", env=env) as server:
        yield server
        assert "Traceback" not in server.log()


def dial(server, **options):
    return WebSocketStub(server.websocket_address, **options).dial()


def ask(connection, request):
    connection.send(request if isinstance(request, str) else json.dumps(request))
    return json.loads(connection.recv(30))


def answers(connection):
    connection.send(PROBE)
    return wire.PlayResponse.FromString(connection.recv(30)).id == 5


def close_frame(connection):
    with pytest.raises(ConnectionClosed) as caught:
        connection.recv(30)
    return caught.value.rcvd.code, caught.value.rcvd.reason


def refused_handshake(server, **options):
    with pytest.raises(InvalidStatus) as caught:
        dial(server, **options)
    return caught.value.response.status_code, caught.value.response.body.decode()


def token_subprotocols(token):
    return ["playcall.v1", "playcall.token." + base64.urlsafe_b64encode(token.encode()).decode().rstrip("=")]


def raw(server):
    host, port = server.websocket_address.removeprefix("ws://").split(":")
    return socket.create_connection((host, int(port)), timeout=30)


def masked(payload):
    """A binary frame of over 64 KiB, under a mask of zeros."""
    return b"\x82\xff" + len(payload).to_bytes(8) + bytes(4) + payload


def test_each_message_is_answered_in_kind(server):
    with dial(server) as connection:
        handles = ask(connection, {"id": 1, "open": {"policy": "adder"}})["open"]["handles"]
        assert answers(connection)
        plain = {"handles": handles, "observations": [{"values": [1, 2.5]}], "episode_starts": [True]}
        assert ask(connection, {"id": 2, "step": plain})["step"]["actions"][0]["values"] == [1, 2.5]
        packed = {"dtype": "DATA_TYPE_FLOAT32", "shape": [1, 2], "data": base64.b64encode(bytes(8)).decode()}
        reply = ask(connection, {"id": 3, "step": {"handles": handles, "observations": [packed], "stepNumbers": [2]}})
    assert (reply["id"], base64.b64decode(reply["step"]["actions"][0]["data"])) == ("3", np.float32([1, 2.5]).tobytes())


@pytest.mark.parametrize(
    ("text", "request_id", "words"),
    [
        ("{open", None, "not a valid PlayRequest"),
        ("[1]", None, "not an object"),
        pytest.param("[" * 100_000, None, "not a valid PlayRequest", id="deep"),
        ('{"id": -1}', None, "id"),
        ('{"step": {"episodeStart": [true]}, "id": 4}', "4", '"episodeStart"'),
        ('{"id": 4, "open": 7}', "4", "open"),
        ('{"id": 4, "open": {"policy": "\\ud800"}}', "4", "policy"),
        ('{"id": 4, "step": {"handles": "\\ud800"}}', "4", "is not Unicode text"),
        ('{"id": 4, "\\ud800": 1}', "4", "is not Unicode text"),
        ('{"id": "\\ud800"}', None, "is not Unicode text"),
        ('{"id": 4}', "4", "needs one of `open`, `step`"),
    ],
)
def test_text_that_is_no_request_is_explained_and_the_stream_goes_on(server, text, request_id, words):
    with dial(server) as connection:
        reply = ask(connection, text)
        assert (reply.get("id"), reply["error"]["reason"]) == (request_id, "REASON_BAD_INPUT")
        assert words in reply["error"]["message"]
        assert answers(connection)


def test_bytes_that_are_no_request_are_refused_and_fragments_are_joined(server):
    with dial(server) as connection:
        connection.send(b"\xff\xff")
        assert "not a valid PlayRequest" in wire.PlayResponse.FromString(connection.recv(30)).error.message
        connection.send([PROBE[:1], PROBE[1:]])
        assert wire.PlayResponse.FromString(connection.recv(30)).id == 5
        connection.send(['{"id": 6, ', '"close": {}}'])
        assert json.loads(connection.recv(30)) == {"id": "6", "close": {}}
        assert connection.ping().wait(30)


@pytest.mark.parametrize(
    ("frames", "code", "words"),
    [
        (b"\x82\x00", 1002, "un-masked"),
        (b"\x83\x80" + bytes(4), 1002, "opcode"),
        (b"\xc2\x80" + bytes(4), 1002, "reserved bit"),
        (b"\x80\x80" + bytes(4), 1002, "out of order"),
        (b"\x02\x80" + bytes(4) + b"\x82\x80" + bytes(4), 1002, "out of order"),
        (b"\x82\xff" + (2**40).to_bytes(8), 1009, "max allowed size"),
    ],
)
def test_a_malformed_or_huge_frame_ends_its_connection_with_the_cause(server, frames, code, words):
    with dial(server) as connection:
        connection.socket.sendall(frames)
        found, reason = close_frame(connection)
    assert (found, words in reason) == (code, True), reason


def test_fragments_are_limited_together(policies):
    with Server(policies / "adder.onnx", "--max-message-bytes", 1000) as server, dial(server) as connection:
        assert "--max-message-bytes" in ask(connection, {"id": 3, "open": {"policy": "a" * 1000}})["error"]["message"]
        with suppress(ConnectionClosed):
            connection.send(bytes(2**20) for _ in range(65))
        code, reason = close_frame(connection)
    assert (code, "--max-message-bytes" in reason) == (1009, True)


def test_a_foreign_origin_is_refused_and_its_page_can_read_why(server, guarded):
    for target in (server, guarded):
        status, body = refused_handshake(target, origin="https://other.example", additional_headers=BEARER)
        assert (status, "pass --allow-origin https://other.example" in body) == (403, True)
    for origin, status in (("https://other.example", 403), (PAGE, 426)):
        request = urllib.request.Request(guarded.websocket_address.replace("ws", "http"), headers={"Origin": origin})
        with pytest.raises(urllib.error.HTTPError) as caught:
            urllib.request.urlopen(request)
        assert (caught.value.code, caught.value.headers["Access-Control-Allow-Origin"]) == (status, "*")


def test_origins_are_matched_whole():
    security = Security(origins=["HTTP://Localhost:8080/", "http://a.example:80"])
    allowed = ["http://localhost:8080", "http://a.example"]
    foreign = ["http://localhost", "https://localhost:8080", "http://a.example.evil.example", "null", ""]
    assert [origin for origin in allowed + foreign if security.allows_origin(origin)] == allowed
    assert Security(origins=["*"]).allows_origin("null")
    for mistake in ("localhost:8080", "https://a.example/game", "https://*.example"):
        with pytest.raises(BadInput, match="--allow-origin takes"):
            Security(origins=[mistake])


def test_a_token_travels_in_a_header_or_a_subprotocol_and_never_in_the_url(guarded):
    refused = guarded.metric("playcall_errors_total", code="UNAUTHENTICATED")
    with dial(guarded, additional_headers=BEARER) as game:
        assert answers(game)
    with dial(guarded, origin=PAGE, subprotocols=token_subprotocols(TOKEN)) as page:
        assert (answers(page), page.subprotocol) == (True, "playcall.v1")
    for options in ({}, {"additional_headers": {"Authorization": "Bearer no"}}, {"subprotocols": ["playcall.token._"]}):
        status, body = refused_handshake(guarded, **options)
        assert (status, "needs a valid token" in body) == (401, True)
    with pytest.raises(InvalidStatus):
        WebSocketStub(f"{guarded.websocket_address}/?token=old&access_token=old").dial()
    with dial(guarded, origin=PAGE, subprotocols=token_subprotocols("no")) as page:
        assert close_frame(page) == (4401, "this server needs a valid token")
    assert guarded.metric("playcall_errors_total", code="UNAUTHENTICATED") == refused + 5


def test_removing_a_token_ends_its_connections_and_no_others(guarded):
    revoked = dial(guarded, additional_headers={"Authorization": "Bearer old"})
    with revoked, dial(guarded, additional_headers=BEARER) as kept:
        assert "open" in ask(revoked, {"open": {"policy": "adder"}})
        guarded.tokens.with_name("next").write_text(TOKEN)
        guarded.tokens.with_name("next").replace(guarded.tokens)
        assert close_frame(revoked)[0] == 4401
        assert answers(kept)
        wait_until(lambda: guarded.metric("playcall_open_games") == 0)


def test_wss_checks_client_certificates_and_follows_renewed_files(policies, keys, tmp_path):
    def admitted(trusted, identity=None):
        context = ssl.create_default_context(cafile=keys / f"{trusted}.pem")
        if identity:
            context.load_cert_chain(keys / f"{identity}.pem", keys / f"{identity}.key")
        with suppress(OSError, WebSocketException), dial(server, ssl=context) as connection:
            return answers(connection)
        return False

    live = shutil.copytree(keys, tmp_path / "live")
    flags = "--tls-cert", live / "server.pem", "--tls-key", live / "server.key", "--tls-client-ca", live / "client.pem"
    with Server(policies / "adder.onnx", *flags) as server:
        assert [admitted("server", name) for name in ("client", "stranger", None)] == [True, False, False]
        for source, target in (("stranger.pem", "server.pem"), ("stranger.key", "server.key")):
            shutil.copy(keys / source, live / target)
        shutil.copy(keys / "server.pem", live / "client.pem")
        assert admitted("stranger", "server")
        assert [admitted("server", "server"), admitted("stranger", "client"), admitted("stranger")] == [False] * 3
        assert "Traceback" not in server.log()


def test_a_json_client_hears_of_a_drain_in_json_and_of_the_stop(policies):
    with Server(policies / "adder.onnx", "--grace-period", 3600) as server, dial(server) as connection:
        handles = ask(connection, {"open": {"policy": "adder"}})["open"]["handles"]
        server.process.terminate()
        assert json.loads(connection.recv(30)) == {"draining": {}}
        assert "close" in ask(connection, {"close": {"handles": handles}})
        assert close_frame(connection) == (1001, "the server is stopping")
        assert server.process.wait(60) == 0


def test_a_handshake_that_never_ends_is_dropped(hasty):
    with raw(hasty) as silent, raw(hasty) as endless:
        silent.sendall(HANDSHAKE[:20])
        with pytest.raises(ConnectionError):
            for _ in range(10_000):
                endless.sendall(b"X: " + b"x" * 2**16 + b"\r\n")
        assert silent.recv(1) == b""


def test_a_client_that_never_reads_holds_bounded_memory_stalls_nobody_and_is_dropped(hasty):
    request = wire.PlayRequest(act=wire.ActRequest(policy="wide", observations=[floats(np.ones((1, 100_000)))]))
    frame, process, stub = masked(request.SerializeToString()), psutil.Process(hasty.process.pid), connect(hasty)
    handles, before, most, sent = open_games(stub), process.memory_info().rss, 0, 0
    with raw(hasty) as deaf, pytest.raises(ConnectionError):
        deaf.sendall(HANDSHAKE)
        # Replies to all of these would take 800 MB.
        for sent in range(1, 1001):
            deaf.sendall(frame)
            most = max(most, process.memory_info().rss)
            assert step(stub, handles, [[1, 1]]) == [[sent, sent]]
    assert sent < 200
    assert most - before < 100 * 2**20


def handshake_status(server, request):
    host, port = server.websocket_listen.split(":")
    with socket.create_connection((host, int(port))) as connection:
        connection.sendall(request)
        return int(connection.makefile("rb").readline().split()[1])


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (b"Upgrade: websocket\r\nConnection: keep-alive, Upgrade", 101),  # As some builds of Firefox write it.
        (b"upgrade: WebSocket\r\nCONNECTION: UPGRADE\t,Keep-Alive,", 101),
        (b"Upgrade: websocket\r\nConnection: keep-alive\r\nConnection: upgrade", 101),
        (b"Upgrade: h2c, websocket\r\nConnection: Upgrade", 101),
        (b"Upgrade: websocket\r\nConnection: keep-alive, no-upgrade", 426),
        (b"Upgrade: h2c\r\nConnection: Upgrade", 426),
    ],
)
def test_a_handshakes_headers_are_lists_in_any_case(server, headers, status):
    assert handshake_status(server, HANDSHAKE.replace(b"Upgrade: websocket\r\nConnection: Upgrade", headers)) == status


def test_a_page_whose_name_leads_to_loopback_is_refused_but_a_proxy_may_keep_its_host(server):
    def status(headers):
        return handshake_status(server, HANDSHAKE.replace(b"Host: localhost", headers))

    assert status(b"Host: rebound.example\r\nOrigin: http://rebound.example") == 403
    assert status(b"Host: games.example") == 101
