"""What an operator sees: the status page in Chromium, and the log."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus

import playcall
from playcall.v1 import policy_service_pb2 as wire
from tests.languages.node.conftest import browser, page  # noqa: F401
from tests.releasing.commands import release
from tests.support.policies import write_adder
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


def test_the_page_shows_how_a_release_is_going_with_names_as_text(canary, page):  # noqa: F811
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url := f"http://{canary.metrics_address}/")
    expect(page.locator("strong.bad")).to_have_text("Its return is behind version 1's: -3 ± 0.")
    rows = [
        r"● 1\s*stable\s*75%\s*1\d\d\s*10\s*0",
        r"● 2\s*candidate\s*25%\s*\d\d\s*7\s*0",
        r"● 4\s*faulty",
        r"● 3\s*held",
    ]
    expect(page.locator(".versions tr:has(td)")).to_have_text([re.compile(row) for row in rows])
    expect(page.locator("svg g.candidate circle").first).to_have_text("version 2: 7")
    expect(page.locator("dd")).to_have_text(["0", re.compile(r"^[1-9]"), "0", *[re.compile(r"≤ [\d.]+ ms")] * 2])
    expect(page.locator("section").first).to_contain_text("4.onnx: it is not an ONNX model")
    for section in (page.locator("section").first, page.locator(".refusals")):
        expect(section).to_contain_text("<img src=x onerror=alert(1)>")
    assert page.locator("img, script").count() == 0 and set(requests) == {url}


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
