"""The arena's rules and policy in Node, and its page and the browser client in Chromium."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import playcall_trainer
from examples.arena import serve
from tests.languages.builds import run
from tests.languages.node.programs import node
from tests.support.recordings import episodes_in
from tests.support.servers import Server, free_address, listens
from tests.support.wire import wait_until

ARENA = serve.HERE
POLICY = ARENA / "arena.onnx"
TOKEN = "open/sesame?"

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def origin():
    node()
    with serve.page_server(0) as files:
        yield f"http://127.0.0.1:{files.server_port}"
        files.shutdown()


@pytest.fixture(scope="module")
def arena(origin, tmp_path_factory):
    """Allows the page's origin, and records."""
    recorded = tmp_path_factory.mktemp("recorded")
    with Server(POLICY, "--allow-origin", origin, "--record", recorded, websocket=True) as server:
        yield server, recorded


def expect_playing(page):
    expect(page.locator("#problem")).to_be_hidden()
    expect(page.locator("#version")).to_have_text("1")
    expect(page.locator("#rate")).to_have_text(re.compile(r"^[1-9][\d,]+$"))
    expect(page.locator("#missed")).to_have_text(re.compile(r"^\d+\.\d%$"))


def picture(page):
    return page.locator("canvas").evaluate("canvas => canvas.toDataURL()")


def test_the_bundled_policy_is_a_match_for_the_script_and_its_lives_are_episodes(arena):
    server, recorded = arena
    printed = run(node(), ARENA / "score.js", "--server", server.websocket_address, "--seconds", "22")
    scores = {name: float(score) for name, score in re.findall(r"^(\w+): mean return (\S+)", printed, re.MULTILINE)}
    gap = scores["scripted"] - scores["random"]
    assert gap > 0.5 and scores["scripted"] - scores["arena"] < gap / 3

    wait_until(lambda: any(each.truncated.any() for each in episodes_in(recorded)))
    deaths = [each.rewards[-1] for each in episodes_in(recorded) if each.terminated[-1]]
    assert deaths.count(-1) > 0.8 * len(deaths) > 0


def test_the_arena_trains_a_listening_trainer_and_ends_with_it(tmp_path):
    address = free_address()

    class StartGame(playcall_trainer.Callback):
        def on_start(self, run):
            self.game = subprocess.Popen([node(), ARENA / "train.js", address])

        def on_checkpoint(self, run, path):
            run.stop()

    start = StartGame()
    result = playcall_trainer.train("arena", listen=address, out=tmp_path, steps=50_000, callbacks=[start])
    assert start.game.wait() == 0
    assert result.metrics[-1]["agents"] > 1400 and result.metrics[-1]["dropped_steps"] == 0


def test_the_page_waits_for_its_server_and_goes_on_after_it_is_killed(page, origin):
    server = Server(POLICY, "--allow-origin", origin, websocket=True)
    page.goto(f"{origin}/?server={server.websocket_address}")
    expect(page.locator("#problem h2")).to_have_text(f"No server answers at {server.websocket_address}")
    with server:
        expect_playing(page)
        before = picture(page)
        wait_until(lambda: picture(page) != before and server.metric("playcall_episodes_total") > 0)
        server.kill()
        expect(page.locator("#problem h2")).to_have_text("The server has gone away")
        expect(page.locator("#rate")).to_have_text("0")
        server.start()
        expect_playing(page)


def test_the_page_says_which_flag_would_allow_its_origin(page, origin, arena):
    other = origin.replace("127.0.0.1", "localhost")
    page.goto(f"{other}/?server={arena[0].websocket_address}")
    expect(page.locator("#problem h2")).to_have_text("The server refuses this page")
    expect(page.locator("#problem .command")).to_have_text(f"--allow-origin {other}")


def test_the_page_names_an_unknown_policy_as_text(page, origin, arena):
    page.goto(f"{origin}/?server={arena[0].websocket_address}&policy=<i>chess</i>")
    expect(page.locator("#problem h2")).to_have_text("The server has no policy “<i>chess</i>”")


def test_a_browser_sends_its_token_and_hears_when_it_is_refused(page, origin, policies, tmp_path):
    play = """async ([address, token]) => {
        const { Agents } = await import("/playcall.js");
        try {
            const agents = await Agents.open("adder", { addresses: [address], token });
            await agents.step([{ observation: [1, 2] }]);
            return (await agents.step([{ observation: [1, 2] }]))[0].action;
        } catch (error) {
            return error.reason;
        }
    }"""
    (tmp_path / "token").write_text(TOKEN, encoding="ascii")
    with Server(policies, "--allow-origin", origin, "--token-file", tmp_path / "token", websocket=True) as server:
        page.goto(f"{origin}/package.json")
        assert page.evaluate(play, [server.websocket_address, TOKEN]) == [2, 4]
        assert page.evaluate(play, [server.websocket_address, "open-barley"]) == "UNAUTHENTICATED"
        assert page.evaluate(play, [server.address, TOKEN]) == "BAD_INPUT"


def test_one_command_serves_the_page_and_its_policy_and_stops_both(page, origin):
    taken = origin.rpartition(":")[2]
    command = [sys.executable, ARENA / "serve.py", "--page-port", taken, "--websocket-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            page.goto(address)
            expect_playing(page)
        finally:
            process.terminate()
    assert process.returncode == 0
    assert not any(map(listens, re.findall(r"127\.0\.0\.1:\d+", address)))
