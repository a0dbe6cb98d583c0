"""`trainer explain`, on what a real server recorded of a trained recurrent policy."""

import json
import shutil
import time
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from playwright.sync_api import expect

import playcall
from playcall.errors import BadInput
from playcall.formats.recordings import Recording
from playcall.games import make_games
from playcall_trainer.evaluation.explain import report
from tests.languages.node.conftest import browser, page  # noqa: F401
from tests.support.checkout import ROOT
from tests.support.pages import VIEWS, assert_readable, view
from tests.support.policies import write_adder, write_recurrent
from tests.support.servers import Server
from tests.trainer.commands import settings, trainer

MARKUP = "</script><img src=x onerror=alert(1)><!--"
KEYS = [17, 170, MARKUP]
BUNDLED = ROOT / "server/playcall_server/policies"
MEMORY = BUNDLED / "cartpole-memory.onnx"
BAD_STEP = 9
HIDING = np.float32([1, 0, 1, 0])


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    network = "{memory: gru, units: [32], last_action: true, last_reward: true}"
    trainer("train", "cartpole-a2c", "--out", folder, *settings(steps=12_000, network=network, sample="true"))
    return folder / "policy.onnx"


def record(policy, folder, episodes=12, change=lambda observation, episode, step: observation):
    """Plays CartPole through a group, whose agents sample."""
    game = gymnasium.make("CartPole-v1", max_episode_steps=120)
    with Server(policy, "--record", folder) as server:
        with playcall.connect(server.address) as client, client.group(policy.stem, sample=True, seed=5) as group:
            for episode in range(episodes):
                (observation, _), reward, over, step = game.reset(seed=episode), 0.0, False, 0
                while not over:
                    group.submit(key := KEYS[episode % 3], change(observation.copy(), episode, step), reward)
                    observation, reward, *ends, _ = game.step(group.poll(60)[key].action)
                    over, step = any(ends), step + 1
                group.finish(key, reward)
                group.poll(60)
        server.stop()
    return folder


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """The bundled policy sees a position and an angle. Once, in the fifth episode, the pole seems to be falling."""

    def change(observation, episode, step):
        observation[2] += 0.15 * np.sign(observation[2]) * (episode == 4 and step == BAD_STEP)
        return observation * HIDING

    return record(MEMORY, tmp_path_factory.mktemp("planted"), 9, change)


@pytest.fixture(scope="module")
def recordings(policy, tmp_path_factory):
    return record(policy, tmp_path_factory.mktemp("recordings"), 30)


def explained(*arguments):
    return json.loads(trainer("explain", *arguments, "--json").stdout)


def rewritten(recordings, path, **changes):
    recording = Recording.load(next(recordings.rglob("*.npz")))
    with path.open("wb") as file:
        replace(recording, **{key: change(getattr(recording, key)) for key, change in changes.items()}).save(file)
    return path


def test_it_repeats_the_sampled_choices_of_a_recurrent_policy(policy, recordings):
    found = explained(policy, recordings)
    assert found["episodes"] == 30 and [each["repeated"] for each in found["versions"]] == [1]
    assert found["drifted"] == [] and found["findings"][0].startswith("No input has drifted")
    returns = [each["return"] for each in found["plotted"]]
    assert returns == sorted(returns) and len(set(returns)) > 1


def test_it_finds_a_planted_step_and_the_input_that_made_it_bad(planted):
    found = explained(MEMORY, planted)
    assert "does not say what its inputs were like" in found["findings"][0]
    fall, episode = max(((each["falls"][0], each) for each in found["plotted"]), key=lambda pair: pair[0]["size"])
    assert (episode["episode"], episode["key"]) == (5, "170") and abs(episode["start_time"] - time.time()) < 3600
    assert (fall["step"], fall["inputs"][0]["element"]) == (BAD_STEP, 2)


def test_an_action_that_the_policy_did_not_choose_is_marked(policy, recordings, tmp_path):
    def flip_the_last(actions):
        return {"": np.append(actions[""][:-1], 1 - actions[""][-1])}

    found = explained(policy, rewritten(recordings, tmp_path / "flipped.npz", actions=flip_the_last))
    marked = [(each["steps"], each["not_repeated"]) for each in found["plotted"] if each["not_repeated"]]
    assert [steps - 1 for steps, _ in marked] == marked[0][1]


def test_a_drifted_input_is_named_first(policy, tmp_path):
    folder = record(policy, tmp_path, 60, lambda observation, *_: observation * np.float32([1, 1, 1, 10]))
    found = explained(policy, folder)
    assert (found["drifted"][0]["member"], found["drifted"][0]["element"]) == ("", 3)
    assert "observation[3] ranges from" in found["findings"][0]


def test_versions_are_compared_and_against_marks_where_they_part(tmp_path):
    first, second = (write_adder(tmp_path / f"npc/{gain}.onnx", gain=gain) for gain in (1, 2))
    with Server(tmp_path, "--record", tmp_path / ".record") as server:
        with playcall.connect(server.address) as client:
            for version, reward in ((1, 10), (2, 4)):
                agents = client.agents(f"npc@{version}", 20)
                for value in (0, 0, 1):
                    agents.step(np.full((20, 2), value))
                agents.close(reward + np.arange(20) % 2, [True] * 20)
        server.stop()
    found = explained(first, tmp_path / ".record", "--against", second)
    assert found["findings"][2:] == [
        "Version 2 earns 6 ± 0.32 less than version 1: 4.5 against 10.5. 1.onnx would have chosen otherwise at 33.3% "
        "of its steps. Its mean action[0] is 0.667, against 0.333.",
        "2.onnx would have acted otherwise at 33.3% of the steps of version 1.",
    ]
    marks = {(each["version"], *each["not_repeated"], "against", *each["against"]) for each in found["plotted"]}
    assert marks == {(1, "against", 2), (2, 2, "against")}


def test_an_older_recording_opens_and_says_why_its_sampled_choices_are_not_repeated(policy, recordings, tmp_path):
    missing = dict.fromkeys(
        ("keys", "start_times", "seeds", "first_step_numbers", "sampled", "digests"), lambda _: None
    )
    found = explained(policy, rewritten(recordings, tmp_path / "old.npz", **missing))
    assert "have no seeds" in found["findings"][1] and found["plotted"][0]["key"] is None


def test_what_cannot_be_explained_is_refused_with_its_cause(policy, recordings, tmp_path):
    shutil.copytree(recordings, damaged := tmp_path / "damaged")
    file = next(damaged.rglob("*.npz"))
    file.write_bytes(file.read_bytes()[:-99])
    contrary = rewritten(
        recordings, tmp_path / "contrary.npz", digests=np.char.upper, actions=lambda actions: {"": 1 - actions[""]}
    )
    for arguments, cause in [
        ((write_adder(tmp_path / "adder.onnx"), recordings), r"is a recording of another policy: .* shape \[4\]"),
        ((policy, contrary), r"is a recording of another policy: .* makes only \d+% of version 1's choices"),
        ((policy, damaged), file.name),
        ((policy, tmp_path / "nowhere"), "does not exist"),
        ((policy, recordings, "--against", write_recurrent(tmp_path / "other.onnx")), "cannot play the game of"),
        ((policy, recordings, "--episode", 31), "there is no episode 31"),
        ((policy, recordings, "-o", policy), "ends in .html"),
    ]:
        with pytest.raises(BadInput, match=cause):
            trainer("explain", *arguments)


def test_a_page_with_no_room_for_every_episode_says_so_and_still_plots_the_one_asked_for(
    policy, recordings, monkeypatch
):
    monkeypatch.setattr(report, "_PLOT_BYTES", 15_000)
    monkeypatch.setattr(report, "_MOST_REPLAYED_STEPS", 500)
    best = explained(policy, recordings)
    unplotted = min(set(range(1, 31)) - {each["episode"] for each in best["plotted"]})
    assert "Choices were compared in" in best["left_out"][0] and "of the 30 episodes are plotted" in best["left_out"][1]
    assert unplotted in [each["episode"] for each in explained(policy, recordings, "--episode", unplotted)["plotted"]]


@pytest.mark.parametrize(("width", "scheme"), VIEWS)
def test_the_page_finds_an_npc_and_shows_its_bad_step(planted, page, tmp_path, width, scheme):  # noqa: F811
    trainer("explain", MEMORY, planted, "--against", MEMORY, "-o", path := tmp_path / "report.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    view(page, width, scheme)
    page.goto(path.as_uri())
    expect(page.locator("#findings")).to_contain_text("cartpole-memory.onnx repeats all")
    expect(page.locator("#list")).to_contain_text(MARKUP)
    assert_readable(page)

    rows = page.locator("#list tr:has(td)")
    page.fill("#search", "17")
    expect(rows.locator("td:nth-child(2)")).to_have_text(["17"] * 3)
    page.fill("#search", "170")
    began = rows.filter(has=page.get_by_role("button", name="5", exact=True)).locator("td").nth(2).inner_text()
    page.fill("#search", f"170 {began[11:16]}")
    page.get_by_role("button", name="5", exact=True).click()
    expect(page.locator("#episode li").first).to_contain_text(f"step {BAD_STEP}. What mattered most: observation[2]")
    expect(page.locator("#episode > h3")).to_contain_text(["Reward", "Value", "Probabilities of action"])
    expect(page.locator(".mattered", has_text="[2]")).to_be_visible()
    page.get_by_role("slider").fill("0")
    first = gymnasium.make("CartPole-v1").reset(seed=4)[0] * HIDING
    shown = [float(each.split()[-1]) for each in page.locator(".numbers div").all_inner_texts()]
    assert shown == pytest.approx(first, rel=1e-3)
    assert page.locator("img").count() == 0 and requests == [path.as_uri()]


def test_a_picture_is_shown_with_the_part_that_mattered(page, tmp_path):  # noqa: F811
    pong = BUNDLED / "pong.onnx"
    with Server(pong, "--record", tmp_path) as server:
        with playcall.connect(server.address) as client:
            games = make_games(client.describe("pong").spec.game, 1)
            agents, frames = client.agents("pong", 1), games.reset(0)[""]
            for _ in range(150):
                agents.step(frames)
                frames = games.step({"": np.zeros(1, int)}).observations[""]
            agents.close([-1], [True])
        server.stop()
    trainer("explain", pong, tmp_path, "-o", path := tmp_path / "report.html")
    page.goto(path.as_uri())
    expect(page.locator("#episode li").first).to_contain_text("What mattered most: observation, rows")
    assert page.locator(".picture img").evaluate("image => image.naturalWidth") == 42
    expect(page.locator(".picture div").first).to_be_visible()
