"""The real commands, run with the arguments, environment and volumes of the rendered pods."""

import shutil
import ssl

import grpc
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import playcall
from playcall.formats.opening import open_store
from playcall.v1.policy_service_pb2_grpc import PolicyServiceStub
from tests.deploy.chart import EVERY_OPTION, RenderedChart
from tests.deploy.node import Node, address, passes
from tests.support.certificates import issue
from tests.support.policies import write_adder
from tests.support.s3 import s3_server
from tests.support.servers import free_address
from tests.support.wire import Play, wait_until

HOST = "playcall.games.svc"
PROBES = ("startupProbe", "readinessProbe", "livenessProbe")


@pytest.fixture
def node(tmp_path):
    """A node with all that the every-option values refer to."""
    node = Node(tmp_path)
    write_adder(node.folder("claims/policies") / "claimed/1.onnx")
    write_adder(node.folder("images/games/policies:1") / "policies/copied.onnx")
    write_adder(node.folder("claims/remote") / "fetched.onnx")
    (node.folder("secrets/tokens") / "games").write_text("open-sesame\n")
    write_tls_secret(node.folder("secrets/server-tls"), HOST)
    write_tls_secret(node.folder("secrets/game-tls"), "game")
    return node


def write_tls_secret(folder, name):
    issue(folder, "tls", subject=name, valid_for=f"DNS:{name}").replace(folder / "tls.crt")
    shutil.copy(folder / "tls.crt", folder / "ca.crt")


def on_loopback(*flags):
    ports = (f"--set=listen.{name}Port={free_address().partition(':')[2]}" for name in ("grpc", "websocket", "metrics"))
    return RenderedChart(*flags, "--set=listen.host=127.0.0.1", *ports)


def helm_test(node, release, *flags):
    """Runs the test pod of a release with these flags, against the server of the given one."""
    (port,) = (each for each in release.one("Service", "playcall")["spec"]["ports"] if each["name"] == "grpc")
    target = address(release.pod("Deployment"), port["targetPort"])
    return node.run(RenderedChart(*flags).pod("Pod"), {f"{HOST}:{port['port']}": target})


@pytest.mark.parametrize(
    "flags",
    [[], [EVERY_OPTION], ["--set=token.secret=tokens,token.key=games"]],
    ids=["defaults", "every option", "a token without TLS"],
)
def test_the_deployment_passes_its_probes_and_its_helm_test(node, flags):
    release = on_loopback(*flags)
    pod = release.pod("Deployment")
    with node.serve(pod) as server:
        assert [probe for probe in PROBES if not passes(pod, probe)] == []
        result = helm_test(node, release, *flags)
        assert result.returncode == 0, result.stderr
        assert "steps per second" in result.stdout
        server.terminate()
        assert server.wait() == 0


def test_every_source_of_policies_is_served_and_the_helm_test_can_fail(node):
    release = on_loopback(EVERY_OPTION)
    with node.serve(release.pod("Deployment")):
        unknown = helm_test(node, release, EVERY_OPTION, "--set=test.policy=absent")
        tokenless = helm_test(node, release, EVERY_OPTION, "--set=token.secret=")
    assert unknown.returncode != 0
    assert all(name in unknown.stderr for name in ("claimed", "copied", "fetched")), unknown.stderr
    assert tokenless.returncode != 0
    assert "token" in tokenless.stderr


def listed_over_websocket(url, **options):
    with connect(url, proxy=None, **options) as connection:
        connection.send('{"list_policies": {}}')
        return connection.recv()


def test_both_ports_serve_a_renewed_certificate_without_a_restart(node):
    pod = on_loopback(EVERY_OPTION, "--set=tls.clientCaSecret=,token.secret=").pod("Deployment")
    secret = node.folder("secrets/server-tls")
    with node.serve(pod):
        # Each certificate signs itself, and the game trusts only the latest.
        for _ in range(2):
            tls = playcall.Tls(ca=secret / "ca.crt", server_name=HOST)
            with playcall.connect(address(pod, "grpc"), tls=tls) as client:
                assert client.describe("claimed").version == 1
            url, context = f"wss://{address(pod, 'websocket')}", ssl.create_default_context(cafile=secret / "ca.crt")
            assert "claimed" in listed_over_websocket(url, ssl=context, server_hostname=HOST)
            write_tls_secret(secret, HOST)


def test_only_the_allowed_origins_may_open_a_websocket(node):
    pod = on_loopback(EVERY_OPTION, "--set=tls.secret=,tls.clientCaSecret=,token.secret=").pod("Deployment")
    url = f"ws://{address(pod, 'websocket')}"
    with node.serve(pod):
        for origin in ("https://game.example.com", "http://localhost:5173"):
            assert "claimed" in listed_over_websocket(url, origin=origin)
        with pytest.raises(InvalidStatus, match="403"):
            listed_over_websocket(url, origin="https://other.example.com")


def test_a_draining_pod_is_alive_but_not_ready(node):
    pod = on_loopback("--set=server.gracePeriod=300").pod("Deployment")
    with node.serve(pod) as server, Play(PolicyServiceStub(grpc.insecure_channel(address(pod, "grpc")))) as stream:
        stream.open("cartpole-memory")
        server.terminate()
        wait_until(lambda: not passes(pod, "readinessProbe"))
        assert passes(pod, "livenessProbe")


def test_the_training_job_publishes_to_a_running_server(node):
    release = on_loopback(EVERY_OPTION, "--set=tls.secret=,tls.clientCaSecret=,token.secret=")
    pod = release.pod("Deployment")
    with node.serve(pod), playcall.connect(address(pod, "grpc")) as client:
        result = node.run(release.pod("Job"))
        assert result.returncode == 0, result.stderr
        wait_until(lambda: "trained" in [policy.name for policy in client.policies()])


def test_a_pod_on_an_empty_bucket_stays_up_and_is_ready_at_the_first_version(node, tmp_path, monkeypatch):
    values = "policies.bucket.url=s3://games/live,policies.bucket.secret=keys"
    pod = on_loopback(f"--set={values}").pod("Deployment")
    with s3_server(node.folder("s3")) as (_, variables):
        for name, value in variables.items():
            (node.folder("secrets/keys") / name).write_text(value)
            monkeypatch.setenv(name, value)
        with node.serve(pod):
            assert [probe for probe in PROBES if not passes(pod, probe)] == ["readinessProbe"]
            open_store("s3://games/live").create("adder/1.onnx", write_adder(tmp_path / "adder.onnx").read_bytes())
            wait_until(lambda: passes(pod, "readinessProbe"))
