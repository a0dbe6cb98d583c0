"""The arena's rules and policy in Node, and its page and the browser client in Chromium."""

import re
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import onnx
import pytest
from playwright.sync_api import expect

import playcall_trainer
from examples.arena import serve
from tests.languages.builds import run
from tests.languages.node.programs import node
from tests.support.policies import write_adder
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
    """Allows the page's origin, and records. It also has a policy of another game."""
    recorded, adder = tmp_path_factory.mktemp("recorded"), tmp_path_factory.mktemp("other") / "adder.onnx"
    write_adder(adder)
    with Server(POLICY, adder, "--allow-origin", origin, "--record", recorded, websocket=True) as server:
        yield server, recorded


def expect_playing(page, version="1"):
    expect(page.locator("#problem")).to_be_hidden()
    expect(page.locator("#version")).to_have_text(version)
    expect(page.locator("#rate")).to_have_text(re.compile(r"^[1-9][\d,]+$"))
    expect(page.locator("#missed")).to_have_text(re.compile(r"^\d+\.\d%$"))


def write_another_file(path):
    """The same network, with another digest."""
    model = onnx.load(POLICY)
    model.doc_string = "another"
    onnx.save(model, path)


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
            self.game = subprocess.Popen([node(), ARENA / "train.js", "--show", "10000", address])

        def on_checkpoint(self, run, path):
            run.stop()

    start = StartGame()
    result = playcall_trainer.train("arena", listen=address, out=tmp_path, steps=50_000, callbacks=[start])
    assert start.game.wait() == 0
    assert result.metrics[-1]["agents"] > 1400 and result.metrics[-1]["dropped_steps"] == 0
    assert 10_000 <= result.metrics[-1]["demonstrated_steps"] < 11_000


def test_a_copy_of_the_folder_plays_on_a_static_host_with_no_server(page, origin, tmp_path):
    shutil.copytree(ARENA, tmp_path / "games/arena")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.on("websocket", lambda socket: requested.append(socket.url))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as files:
        Thread(target=files.serve_forever, daemon=True).start()
        folder = f"http://127.0.0.1:{files.server_port}/games/arena/"
        page.goto(folder)
        expect_playing(page)
        assert all(url.startswith(folder) for url in requested) and f"{folder}arena.onnx" in requested

        (tmp_path / "games/arena/arena.onnx").unlink()
        page.reload()
        expect(page.locator("#problem h2")).to_have_text('Cannot load policy "arena" from arena.onnx: HTTP 404')
        files.shutdown()


def test_the_switch_moves_the_npcs_between_the_server_and_the_browser(page, origin, arena):
    server = arena[0]
    page.goto(f"{origin}/?server={server.websocket_address}")
    expect_playing(page)
    page.get_by_text("In this browser").click()
    expect(page.locator("#policy")).to_have_text("arena.onnx")
    wait_until(lambda: server.metric("playcall_open_games") == 0)
    expect_playing(page)
    assert "run=browser" in page.url
    page.get_by_text("On a server").click()
    wait_until(lambda: server.metric("playcall_open_games") > 150)
    expect_playing(page)


def test_the_npcs_go_on_at_once_when_the_server_returns_with_another_file(origin, tmp_path):
    play = """
        import { connect } from "../../clients/node/dist/index.js";
        import { Arena } from "./rules.js";
        import { ServedNpcs } from "./served.js";
        const [client, arena] = [await connect(process.argv[1]), new Arena()];
        const npcs = new ServedNpcs(arena, client.group("arena"));
        for await (const _ of process.stdin) {
            const [before, errors] = [npcs.decisions, []];
            for (let frame = 0; frame < 9; frame++) {
                arena.step();
                await npcs.think();
                errors.push(...npcs.errors);
            }
            console.log(npcs.decisions - before, errors.length, npcs.versions.join("+"));
        }
        await client.close();"""
    (tmp_path / "arena").mkdir()
    shutil.copy(POLICY, tmp_path / "arena/1.onnx")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ARENA}
    with (
        Server(tmp_path, "--watch-interval", 0.1) as server,
        subprocess.Popen([node(), "--input-type=module", "-e", play, server.websocket_address], **pipes) as game,
    ):

        def three_turns():
            print(file=game.stdin, flush=True)
            decisions, errors, versions = game.stdout.readline().split()
            return int(decisions), int(errors), versions

        assert three_turns() == (3 * 192, 0, "1")
        server.kill()
        write_another_file(tmp_path / "arena/1.onnx")
        server.start()
        decisions, errors, _ = three_turns()
        assert 2 * 192 <= decisions < 3 * 192 and errors == 0

        shutil.copy(POLICY, tmp_path / "arena/2.onnx")
        wait_until(lambda: server.metric("playcall_current_version") == 2)
        shown = [three_turns()[2] for _ in range(12)]
        assert shown == sorted(shown) and shown[-1] == "1+2"


def test_the_page_waits_for_its_server_and_goes_on_after_it_is_killed(page, origin):
    server = Server(POLICY, "--allow-origin", origin, websocket=True)
    page.goto(f"{origin}/?server={server.websocket_address}")
    expect(page.locator("#problem h2")).to_have_text(f"No server answers at {server.websocket_address}")
    expect(page.locator("#problem .command")).to_contain_text(f"--websocket-listen {server.websocket_listen} ")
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


def test_the_page_names_an_unknown_policy_as_text_and_links_to_those_that_fit(page, origin, arena):
    page.goto(f"{origin}/?server={arena[0].websocket_address}&policy=<i>chess</i>")
    expect(page.locator("#problem h2")).to_have_text("The server has no policy “<i>chess</i>”")
    expect(page.locator("#problem a")).to_have_text(["Play “arena”", "Run in this browser instead"])

    page.goto(f"{origin}/?server={arena[0].websocket_address}&policy=adder")
    expect(page.locator("#problem h2")).to_have_text("The policy “adder” is for another game")
    page.get_by_role("link", name="Play “arena”").click()
    expect_playing(page)


def test_the_rate_leaves_out_the_time_for_which_the_tab_was_hidden(page, origin):
    rates = """async () => {
        const { Figures } = await import("./page/panels.js");
        const [figures, npcs] = [new Figures(), { decisions: 0, onTime: 0, missed: 0, versions: [] }];
        let time = 0;
        const play = () => {
            for (let frame = 0; frame < 50; frame++) {
                npcs.decisions += 60;
                figures.update(npcs, (time += 20));
            }
            return document.querySelector("#rate").textContent;
        };
        const before = play();
        time += 800;
        document.dispatchEvent(new Event("visibilitychange"));
        const afterHiding = play();
        time += 60_000;
        return [before, afterHiding, play()];
    }"""
    page.route("**/main.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    page.goto(origin)
    assert page.evaluate(rates) == ["3,000"] * 3


@pytest.mark.parametrize(("width", "height"), [(320, 568), (568, 320)])
def test_on_a_phone_the_panels_leave_most_of_the_arena_free(page, origin, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.goto(f"{origin}/?server=ws://{free_address()}")
    expect(page.locator("#problem .command")).to_be_visible()
    top, middle, bottom = (page.locator(panel).bounding_box() for panel in ("header", "#problem", "dl"))
    assert top["y"] + top["height"] <= middle["y"] and middle["y"] + middle["height"] <= bottom["y"]
    assert top["height"] + bottom["height"] < 0.3 * height


def test_a_browser_sends_its_token_and_hears_when_it_is_refused(page, origin, policies, tmp_path):
    play = """async ([address, token]) => {
        const { Agents } = await import("/vendor/playcall.js");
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
            assert listens(address.rpartition("ws://")[2])
            page.goto(address)
            expect_playing(page)
        finally:
            process.terminate()
    assert process.returncode == 0
    assert not any(map(listens, re.findall(r"127\.0\.0\.1:\d+", address)))
