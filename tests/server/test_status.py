"""What an operator sees: the status page in Chromium, and the log."""

import json
import re
import shutil
import signal
import socket
from contextlib import closing
from itertools import combinations

import numpy as np
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner
from websockets.exceptions import InvalidStatus

import playcall
from playcall.cli import app
from playcall.figures import figure
from playcall.formats.spec import GameSpec, PolicySpec
from playcall.games import make_games
from playcall.v1 import policy_service_pb2 as wire
from tests.languages.node.conftest import browser, page  # noqa: F401
from tests.releasing.commands import release
from tests.support.distributions import trained_on
from tests.support.pages import VIEWS, assert_readable, view
from tests.support.policies import write_adder, write_chooser, write_doubler, write_policy
from tests.support.servers import Server
from tests.support.wire import WebSocketStub, connect, open_games, refusal, wait_until

MARKUP = "<img src=x onerror=alert(1)>\n2026-01-01 ERROR forged \x1b[31m"


@pytest.fixture(scope="module")
def canary(tmp_path_factory):
    """A server on which version 2 earns less than version 1, and that has met odd names."""
    folder = tmp_path_factory.mktemp("policies")
    for number in (1, 2, 3):
        write_adder(folder / f"npc/{number}.onnx", gain=number)
    release("hold", folder, "npc", "--stable", 1)
    release("start", folder, "npc", 2, "--share", "25%")
    with Server(folder, "--watch-interval", 0.05, "--log-level", "warning") as server:
        write_adder(folder / f"{MARKUP}.onnx")
        (folder / "npc/4.onnx").write_bytes(b"damaged")
        with playcall.connect(server.address) as client:
            agents = client.agents("npc", 200, seed=0)
            versions = agents.step(np.ones((200, 2))).action[:, 0]
            agents.close(np.where(versions == 1, 10, 7), [True] * 200)
        refusal("NOT_FOUND", open_games, connect(server), MARKUP)
        wait_until(lambda: server.log().count("skipping") == 2)
        yield server


@pytest.fixture
def status(page):  # noqa: F811
    """Loads a server's page, again and again until it has the text."""

    def load(server, until="", query=""):
        def has_text():
            page.goto(f"http://{server.metrics_address}/{query}")
            return until in page.inner_text("body")

        wait_until(has_text)
        return page

    return load


def play(server, policy, rewards, **options):
    """One-step episodes of an adder. `rewards` gives theirs from their versions."""
    with playcall.connect(server.address) as client:
        agents = client.agents(policy, options.pop("count", 200), **{"seed": 0} | options)
        versions = agents.step(np.ones((len(agents), 2))).version
        agents.close(rewards(versions) + np.zeros(len(agents)), [True] * len(agents))


def write_coin(path):
    """Plays CartPole by tossing a coin."""
    with closing(make_games(GameSpec("CartPole-v1"), 1)) as games:
        spec = PolicySpec(games.observations, games.actions, noise_size=2)
    inputs = "float[batch, 4] observation, bool[batch] sample, float[batch, 2] noise"
    return write_policy(
        path, spec, f"coin ({inputs}) => (int64[batch] action) {{ action = ArgMax<axis=1, keepdims=0>(noise) }}"
    )


def row(loaded, version):
    return loaded.locator(".versions tr", has_text=f"● {version}").locator("td").all_inner_texts()[1:]


def test_the_page_shows_how_a_release_is_going_with_names_as_text(canary, status, page):  # noqa: F811
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    status(canary, "rolled back")
    expect(page.locator("strong.bad")).to_contain_text("its return is lower. Its return against version 1's is -3 ±")
    rows = [
        r"● 1\s*stable\s*75%\s*1\d\d\s*10\s*0",
        r"● 2\s*candidate\s*25%\s*\d\d\s*7\s*0",
        r"● 4\s*faulty",
        r"● 3\s*held",
    ]
    expect(page.locator(".versions tr:has(td)")).to_have_text([re.compile(row) for row in rows])
    expect(page.locator("svg g.candidate circle").first).to_have_text("version 2: 7")
    expect(page.locator("dd")).to_have_text(["0", re.compile(r"^[1-9]"), "0", *[re.compile(r"≤ [\d.]+ ms")] * 2])
    expect(page.locator(".attention")).to_contain_text("4.onnx: it is not an ONNX model")
    for section in (page.locator(".attention"), page.locator(".refusals")):
        expect(section).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator("header")).to_contain_text(f"{socket.gethostname()} ({canary.address})")
    assert page.locator("img, script").count() == 0 and set(requests) == {f"http://{canary.metrics_address}/"}


@pytest.mark.parametrize(("width", "scheme"), VIEWS)
def test_all_of_the_page_can_be_read_on_a_desktop_and_a_phone(canary, status, page, width, scheme):  # noqa: F811
    view(page, width, scheme)
    assert_readable(status(canary, "rolled back"))


def test_head_gets_the_headers_alone(canary):
    host, port = canary.metrics_address.split(":")
    for path in ("/", "/metrics", "/readyz"):
        with socket.create_connection((host, int(port))) as connection:
            connection.sendall(f"HEAD {path} HTTP/1.0\r\n\r\n".encode())
            head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.0 200") and b"Content-Type" in head and not body


def test_the_page_agrees_with_playcall_play_on_uneven_episodes(status, tmp_path):
    policy = write_coin(tmp_path / "pole.onnx")
    with Server(policy) as server:
        arguments = "pole", "--game", "CartPole-v1", "--sample", "--episodes", "37", "--games", "5", "--json"
        played = json.loads(CliRunner().invoke(app, ["play", *arguments, "--server", server.address]).stdout)
        assert max(played["lengths"]) > 2 * min(played["lengths"])
        assert row(status(server), 1) == ["stable", "100%", "37", figure(played["mean_return"]), "0"]
        assert f"status page is at http://{server.metrics_address}/" in server.log()


def test_a_candidate_that_only_had_the_easier_times_is_not_called_ahead(tmp_path, status):
    """It earns 1,000 less at any moment, but its share rose when the game became generous."""
    for number in (1, 2):
        write_adder(tmp_path / f"npc/{number}.onnx", gain=number)
    release("hold", tmp_path, "npc", "--stable", 1)
    with Server(tmp_path, "--watch-interval", 0.05) as server:
        for share, base in ((0.1, 12_000), (0.9, 14_000)):
            release("start", tmp_path, "npc", 2, "--share", share)
            wait_until(lambda share=share: server.metric("playcall_candidate_share") == share)
            play(server, "npc", lambda versions, base=base: base - 1000 * (versions == 2), count=400)
            loaded = status(server, f"over {server.metric('playcall_episodes_total', version='2'):.0f} episodes")
        means = [float(row(loaded, version)[3].replace(",", "")) for version in (1, 2)]
        assert means[1] > means[0] > 12_000
        expect(loaded.locator("strong.bad")).to_contain_text("rolled back, because its return is lower")
        assert "its return is lower" in release("auto", tmp_path, "npc", "--server", server.address).output


def test_episodes_that_a_release_cannot_use_are_still_counted_and_a_replaced_files_are_not(tmp_path, status):
    write_adder(tmp_path / "npc/1.onnx")
    write_doubler(tmp_path / "npc/2.onnx")
    release("hold", tmp_path, "npc", "--stable", 1)
    release("start", tmp_path, "npc", 2, "--share", "50%")
    with Server(tmp_path, "--watch-interval", 0.05) as server, playcall.connect(server.address) as client:
        play(server, "npc@1", lambda _: 4, count=10)
        play(server, "npc", lambda _: 4, count=20, sample=True)
        with client.agents("npc", 30, sample=True) as agents:
            agents.step(np.ones((30, 2)))
            saved = agents.snapshot()
        client.agents("npc", 30, snapshot=saved).close([4] * 30, [True] * 30)
        play(server, "npc@2", lambda _: 4, count=5)
        loaded = status(server)
        assert row(loaded, 1)[2:4] == ["60", "4"] and server.score(version="1") == [60, 240]
        expect(loaded.locator("strong")).to_contain_text("Pinned and restored games do not count")
        labels = [each.bounding_box()["y"] for each in loaded.locator("svg g text").all()]
        assert len(labels) == 2 and all(abs(one - other) >= 12 for one, other in combinations(labels, 2))

        write_adder(tmp_path / "npc/1.onnx", gain=2)
        wait_until(lambda: client.act("npc@1", np.ones((1, 2))).action[0, 0] == 2)
        play(server, "npc@1", lambda _: 9, count=3)
        assert row(status(server), 1)[2:4] == ["3", "9"]


def test_the_header_says_when_the_replica_cannot_serve(tmp_path, status):
    write_chooser(tmp_path / "npc.onnx")
    observation = {"scores": np.ones((1, 3)), "action_mask": np.ones((1, 3), bool), "level": [1]}
    with Server(tmp_path, "--watch-interval", 0.05) as server, playcall.connect(server.address) as client:
        client.act("npc", observation)
        expect(status(server).locator(".state.good")).to_have_text("Serving")
        for _ in range(3):
            with pytest.raises(playcall.PolicyFailed):
                client.act("npc", observation | {"scores": -np.ones((1, 3))})
        expect(status(server).locator(".state.bad")).to_have_text("Failing: npc")
        client.act("npc", observation)
        loaded = status(server)
        expect(loaded.locator(".state.good")).to_have_text("Serving")

        # As the page is 15 s later, if a frozen server has sent no other.
        expect(loaded.locator(".stale")).to_be_hidden()
        loaded.evaluate("document.getAnimations().forEach((each) => each.finish())")
        expect(loaded.locator(".state")).to_be_hidden()
        assert loaded.locator(".stale").is_visible() and "No answer since" in loaded.inner_text(".stale")

        (tmp_path / "npc.onnx").unlink()
        expect(status(server, "No policy is left").locator(".state.bad")).to_be_visible()


def test_a_draining_replica_promises_no_new_episodes(policies, status):
    with Server(policies / "adder.onnx") as server:
        open_games(connect(server))
        server.process.send_signal(signal.SIGTERM)
        text = status(server, "Draining").inner_text("body")
    assert "takes no new games" in text and "New episodes play" not in text


def test_refusals_are_counted_by_cause(policies, status):
    with Server(policies / "adder.onnx") as server:
        stub = connect(server)
        for _ in range(501):
            refusal("INVALID_ARGUMENT", stub.Step, wire.StepRequest())
        refusal("INVALID_ARGUMENT", open_games, stub, "adder@x")
        rows = [each.locator("td").all_inner_texts() for each in status(server).locator(".refusals tr:has(td)").all()]
        assert [(each[1], each[4][:18]) for each in rows] == [
            ("1", '"adder@x" is not N'),
            ("501", "`handles` is empty"),
        ]
        assert '"adder@x" is not' in server.log()
        for name in "abcdefg":
            refusal("NOT_FOUND", open_games, stub, name)
        status(server, "Not shown: 2 other refusals.")


def test_among_many_policies_the_one_that_needs_attention_comes_first(tmp_path, status, page):  # noqa: F811
    first = trained_on(write_adder(tmp_path / "npc-00.onnx"), {"": np.random.default_rng(0).normal(size=(999, 2))})
    for number in range(1, 30):
        shutil.copy(first, tmp_path / f"npc-{number:02}.onnx")
    with Server(tmp_path) as server, playcall.connect(server.address) as client, client.agents("npc-17", 8) as agents:
        for observations in np.random.default_rng(1).normal(size=(250, 8, 2)) * [1, 10]:
            agents.step(observations)
        view(page, 1100, "light")
        status(server)
        expect(page.locator("section").first).to_contain_text(
            re.compile(r"npc-17: .* observation\[1\] ranges from -2\d.* to 2\d.*, but ranged from -2\.\d+ to 2\.\d+")
        )
        expect(page.locator(".overview tr:has(td)").first).to_contain_text("npc-17")
        assert page.locator(".overview a").count() == 30 and page.evaluate("document.body.scrollHeight") < 1800
        page.get_by_role("link", name="npc-03").click()
        expect(page.locator(".policy h2")).to_have_text("npc-03")


@pytest.mark.parametrize(
    ("value", "text"), [(12040, "12,040"), (999.96, "1,000"), (-0.0, "0"), (0.123456, "0.1235"), (3e-9, "3e-09")]
)
def test_numbers_read_as_people_write_them(value, text):
    assert figure(value) == text


def test_names_forge_no_line_of_the_log_and_no_label(canary):
    lines = canary.log().splitlines()
    assert all(re.match(r"\S+ \S+,\d+ WARNING ", line) and line.isprintable() for line in lines)
    assert sum("forged" in line for line in lines) == 2
    assert [sample.labels for sample in canary.samples("playcall_load_failures_total")] == [{"policy": "npc"}]


def test_refusals_are_logged_with_their_cause_and_peer_but_not_all_of_a_flood(policies):
    with Server(policies / "adder.onnx") as server:
        refusal("RESOURCE_EXHAUSTED", open_games, connect(server, "websocket"), count=10**6)
        with pytest.raises(InvalidStatus):
            WebSocketStub(server.websocket_address, origin="https://other.example.com").dial()
        stub = connect(server)
        for _ in range(50):
            refusal("INVALID_ARGUMENT", stub.Step, wire.StepRequest())
        server.stop()
        log = server.log()
    assert re.search(r"from 127\.0\.0\.1:\d+ with RESOURCE_EXHAUSTED: .*--max-games", log)
    assert re.search(r"from a WebSocket handshake by Python.* the origin https://other.example.com is not allowed", log)
    logged = len(re.findall(r"from 127\.0\.0\.1:\d+ with INVALID_ARGUMENT: `handles` is empty", log))
    assert logged <= 10 and logged + sum(map(int, re.findall(r"refused (\d+) more calls", log))) == 50
