import shutil
import subprocess
from functools import partial
from types import SimpleNamespace

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from playcall.errors import BadInput
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub
from playcall_server.transport.address import Address
from playcall_server.transport.listeners import ListenSettings
from playcall_server.transport.security import Security
from tests.support.certificates import tls_flags
from tests.support.processes import python
from tests.support.servers import Server
from tests.support.tools import tool
from tests.support.wire import Play, connect, step_request, wait_until

OPEN = wire.OpenRequest(policy="adder")


def tls_channel(server, keys, identity=None):
    own = [(keys / f"{identity}.{suffix}").read_bytes() for suffix in ("key", "pem")] if identity else []
    return grpc.secure_channel(server.address, grpc.ssl_channel_credentials((keys / "server.pem").read_bytes(), *own))


def outcome(channel, authorization=None):
    """The status of opening a game, which must be the same alone and on a stream."""
    stub, metadata = PolicyServiceStub(channel), [("authorization", authorization)] if authorization else []
    stream = stub.Play(iter([wire.PlayRequest(open=OPEN)]), metadata=metadata)
    code = stub.Open.future(OPEN, metadata=metadata).code()
    if code == grpc.StatusCode.OK:
        assert [len(response.open.handles) for response in stream] == [1]
    assert stream.code() == code
    return code.name


def test_mutual_tls_admits_only_known_certificates(policies, keys):
    with Server(policies / "adder.onnx", *tls_flags(keys, mutual=True)) as server:
        assert outcome(tls_channel(server, keys, "client")) == "OK"
        assert outcome(tls_channel(server, keys, "stranger")) == outcome(tls_channel(server, keys)) == "UNAVAILABLE"
        assert server.probe("/readyz") == 200


def test_tokens_over_tls_follow_their_file_and_stay_out_of_the_log(policies, keys, tmp_path):
    tokens = tmp_path / "tokens"
    tokens.write_bytes(b"\xef\xbb\xbfsecret-one\r\n\r\n# the arcade\r\n  secret-two \r\n")
    with Server(policies / "adder.onnx", *tls_flags(keys), "--token-file", tokens) as server:
        channel = tls_channel(server, keys)
        assert outcome(grpc.insecure_channel(server.address), "Bearer secret-one") == "UNAVAILABLE"
        assert outcome(channel, "Bearer secret-one") == outcome(channel, "bearer secret-two") == "OK"
        wrong = [None, "Bearer", "Bearer secret-on", "secret-one", "Basic secret-one", "Bearer # the arcade"]
        assert {outcome(channel, header) for header in wrong} == {"UNAUTHENTICATED"}
        assert server.metric("playcall_errors_total", code="UNAUTHENTICATED") == 2 * len(wrong)

        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health_pb2.HealthCheckResponse.SERVING
        listing = iter([reflection_pb2.ServerReflectionRequest(list_services="")])
        assert reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo(listing).code().name == (
            "UNAUTHENTICATED"
        )

        tokens.write_text("secret-new\n", encoding="utf-16")
        assert [outcome(channel, f"Bearer secret-{name}") for name in ("one", "new")] == ["UNAUTHENTICATED", "OK"]
        tokens.write_text("secret-é\nsecret-last\n", encoding="utf-8")
        assert [outcome(channel, f"Bearer secret-{name}") for name in ("new", "last")] == ["UNAUTHENTICATED", "OK"]
        tokens.unlink()
        assert outcome(channel, "Bearer secret-last") == "OK"
        tokens.write_text("")
        assert outcome(channel, "Bearer secret-last") == outcome(channel, "Bearer") == "UNAUTHENTICATED"
        log = server.log().replace(str(tmp_path), "")
    assert log.count("keeping the tokens") == log.count("is not printable ASCII, and is skipped") == 1
    assert "secret" not in log
    assert "PRIVATE KEY" not in log


def test_removing_a_token_ends_its_open_streams_and_no_others(policies, tmp_path):
    def stream_with(token):
        return Play(SimpleNamespace(Play=partial(stub.Play, metadata=[("authorization", f"Bearer {token}")])))

    (tokens := tmp_path / "tokens").write_text("old\nnew\n")
    with Server(policies / "adder.onnx", "--token-file", tokens, "--watch-interval", 0.05) as server:
        stub = connect(server)
        with stream_with("old") as revoked, stream_with("new") as kept:
            revoked.open()
            handles = kept.open()
            (tmp_path / "next").write_text("new\n")
            (tmp_path / "next").replace(tokens)
            wait_until(revoked.responses.done)
            assert revoked.responses.code().name == "UNAUTHENTICATED"
            assert kept.call(step=step_request(handles, [[1, 2]])).HasField("step")
            assert server.metric("playcall_open_games") == 1
        assert "Traceback" not in server.log()


def test_new_connections_get_renewed_tls_files_once_they_are_sound(policies, keys, tmp_path):
    def connecting(trusted, identity):
        files = [(keys / name).read_bytes() for name in (f"{trusted}.pem", f"{identity}.key", f"{identity}.pem")]
        own_connection = [("grpc.use_local_subchannel_pool", 1)]
        return grpc.secure_channel(server.address, grpc.ssl_channel_credentials(*files), own_connection)

    live = shutil.copytree(keys, tmp_path / "live")
    with Server(policies / "adder.onnx", *tls_flags(live, mutual=True), "--grace-period", 0) as server:
        shutil.copy(keys / "stranger.pem", live / "server.pem")
        early = connecting("server", "client")
        assert outcome(early) == outcome(connecting("server", "client")) == "OK"
        shutil.copy(keys / "stranger.key", live / "server.key")
        shutil.copy(keys / "server.pem", live / "client.pem")
        assert outcome(connecting("stranger", "server")) == outcome(early) == "OK"
        assert outcome(connecting("server", "server")) == outcome(connecting("stranger", "client")) == "UNAVAILABLE"
        assert server.log().count("keeping the TLS files") == 1
        assert server.stop(60) == 0


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (("server.pem", None, None, None), "needs both --tls-cert and --tls-key"),
        ((None, None, "client.pem", None), "needs both --tls-cert and --tls-key"),
        (("absent.pem", "server.key", None, None), "cannot read --tls-cert"),
        (("server.key", "server.pem", None, None), "--tls-cert .* holds no PEM certificate"),
        (("server.pem", "client.key", None, None), "is not the PEM private key"),
        (("server.pem", "locked.key", None, None), "is encrypted"),
        (("server.pem", "server.key", "empty", None), "--tls-client-ca .* holds no PEM certificate"),
        ((None, None, None, "absent"), "cannot read --token-file"),
        ((None, None, None, "empty"), "holds no tokens"),
    ],
)
def test_a_wrong_file_is_explained(keys, names, words):
    (keys / "empty").touch()
    lock = "pkey -in server.key -aes128 -passout pass:hidden -out locked.key"
    subprocess.run([tool("openssl"), *lock.split()], cwd=keys, check=True)
    with pytest.raises(BadInput, match=words):
        Security(*(name and keys / name for name in names))


def test_listening_openly_warns_of_what_is_missing(keys):
    cert, key, everywhere = keys / "server.pem", keys / "server.key", Address("0.0.0.0", 50051)
    unguarded = Security(allow_anonymous=True)
    assert not any(unguarded.warnings(Address(host, 50051)) for host in ("127.0.0.1", "[::1]", "localhost"))
    unencrypted, unchecked = unguarded.warnings(everywhere)
    assert ("--tls-cert" in unencrypted, "--token-file" in unchecked) == (True, True)
    assert Security(cert, key, allow_anonymous=True).warnings(everywhere) == [unchecked]
    assert Security(cert, key, cert, None).warnings(everywhere) == []


@pytest.mark.parametrize("address", ["0.0.0.0:1", "[::]:1", "192.0.2.1:1", "games.example:1", "localhost.example:1"])
def test_either_port_is_refused_beyond_loopback_until_callers_are_checked_or_all_allowed(keys, tmp_path, address):
    (tokens := tmp_path / "tokens").write_text("open-sesame")
    tls = keys / "server.pem", keys / "server.key"
    for flag, ports in (("--listen", (address, None)), ("--websocket-listen", ("localhost:1", address))):
        for security in (Security(), Security(*tls)):
            with pytest.raises(BadInput, match=f"^{flag} .*--token-file.*--tls-client-ca.*--allow-anonymous"):
                ListenSettings.parse(*ports, security)
        for security in (Security(token_file=tokens), Security(*tls, tls[0]), Security(allow_anonymous=True)):
            ListenSettings.parse(*ports, security)


def test_the_server_refuses_anonymous_callers_beyond_loopback_unless_told(tmp_path):
    # There is no such policy or recipe, so a command that is allowed stops before it listens.
    command = ["-m", "playcall_server", "absent", "--listen", "0.0.0.0:0"]
    for flags, words in (([], "or pass --allow-anonymous"), (["--allow-anonymous"], "absent")):
        assert words in python(*command, *flags, cwd=tmp_path, status=1, timeout=120).stderr


def test_the_trainer_refuses_them_too_as_a_command_and_from_python(tmp_path):
    from playcall_trainer import train
    from tests.trainer.commands import trainer

    for flags, words in (([], "or pass --allow-anonymous"), (["--allow-anonymous"], "absent")):
        with pytest.raises(BadInput, match=words):
            trainer("train", "absent", "--listen", "0.0.0.0:0", "--out", tmp_path / "run", *flags)
        with pytest.raises(BadInput, match=words.replace("--allow-anonymous", "`allow_anonymous=True`")):
            train("absent", listen="0.0.0.0:0", out=tmp_path / "run", allow_anonymous=bool(flags))


def test_allowing_anonymous_callers_does_not_waive_a_token(policies, tmp_path):
    (tokens := tmp_path / "tokens").write_text("open-sesame")
    with Server(policies / "adder.onnx", "--token-file", tokens, "--allow-anonymous") as server:
        assert outcome(grpc.insecure_channel(server.address)) == "UNAUTHENTICATED"
