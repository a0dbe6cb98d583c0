"""Two servers on one folder. Version N of an adder has the gain N, so an action shows which one answered."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest

import playcall
from playcall.errors import BadInput, PolicyFailed, UnknownPolicy
from tests.releasing.commands import release, status
from tests.support.policies import write_adder
from tests.support.wire import wait_until


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("policies")


@pytest.fixture(scope="module")
def replicas(serve, folder):
    return [serve(folder, "--watch-interval", 0.05) for _ in range(2)]


def publish(folder, name, number, gain=None):
    write_adder(folder / name / ".draft", gain=gain or number).replace(folder / name / f"{number}.onnx")


def wait_for(replicas, name, metric, value):
    wait_until(lambda: all(server.metric(f"playcall_{metric}", policy=name) == value for server in replicas))


@pytest.fixture
def name(replicas, folder, request):
    """A policy whose version 1 is stable, and whose version 2 is held."""
    name = request.node.name.replace("[", "-").replace("]", "")
    publish(folder, name, 1)
    release("hold", folder, name)
    wait_for(replicas, name, "current_version", 1)
    publish(folder, name, 2)
    wait_until(lambda: all(lists_two_versions(server, name) for server in replicas))
    return name


def lists_two_versions(server, name):
    """A held version is not kept loaded, but the refusal of an unknown version names it."""
    with playcall.connect(server.address) as client, pytest.raises(UnknownPolicy) as refusal:
        client.agent(f"{name}@99").step([0, 0])
    return "it has [1, 2]" in str(refusal.value)


def new_episodes(server, name, count=2000):
    with playcall.connect(server.address) as client, client.agents(name, count, seed=0) as agents:
        return Counter(agents.step(np.ones((count, 2))).action[:, 0].tolist())


def test_a_held_version_reaches_no_game_a_candidate_gets_its_share_and_a_rollback_lasts(replicas, folder, name):
    assert [new_episodes(server, name) for server in replicas] == [{1: 2000}] * 2
    release("start", folder, name, 2, "--share", 0.1)
    wait_for(replicas, name, "candidate_share", 0.1)
    assert all(0.07 <= new_episodes(server, name)[2] / 2000 <= 0.13 for server in replicas)

    with playcall.connect(replicas[0].address) as client, client.agents(name, 100, seed=0) as agents:
        before = agents.step(np.ones((100, 2))).action
        release("rollback", folder, name)
        wait_for(replicas, name, "candidate_share", 0)
        assert before.max() == 2 and (agents.step(np.ones((100, 2))).action == 2 * before).all()
        assert (agents.step(np.ones((100, 2)), episode_starts=[True] * 100).action == 1).all()
    replicas[1].kill()
    replicas[1].start()
    assert [new_episodes(server, name) for server in replicas] == [{1: 2000}] * 2


def test_a_failover_in_mid_canary_changes_no_action(replicas, folder, name):
    release("start", folder, name, 2, "--share", 0.5)
    wait_for(replicas, name, "candidate_share", 0.5)

    def open_games(server):
        return server.metric("playcall_open_games", policy=name)

    def play(kill_at=None):
        random, actions = np.random.default_rng(0), []
        with (
            playcall.connect([server.address for server in replicas]) as client,
            client.agents(name, 64, sample=True, seed=5) as agents,
        ):
            for step in range(60):
                if step == kill_at:
                    # The games of the earlier play may not all have been removed yet.
                    wait_until(lambda: sum(map(open_games, replicas)) == 64)
                    busy = max(replicas, key=open_games)
                    busy.kill()
                actions.append(agents.step(np.ones((64, 2)), episode_starts=random.random(64) < 0.1).action)
        if kill_at:
            busy.start()
        return np.array(actions)

    undisturbed = play()
    assert set(undisturbed[0, :, 0].astype(int)) == {1, 2}
    assert (play(kill_at=35) == undisturbed).all()


@pytest.mark.parametrize(
    "text", ['{"format_version": 1, "sta', '{"format_version": 1, "stable": 9}'], ids=["cut", "missing"]
)
def test_a_faulty_release_file_keeps_the_last_good_release(replicas, folder, name, text):
    release("start", folder, name, 2, "--share", 0.5)
    wait_for(replicas, name, "candidate_share", 0.5)
    before = new_episodes(replicas[0], name)
    (folder / name / ".draft").write_text(text)
    (folder / name / ".draft").replace(folder / name / "release.json")
    wait_for(replicas, name, "release_ignored", 1)
    assert new_episodes(replicas[0], name) == before
    assert replicas[0].log().count(f"keeping the last good release: {folder / name}/release.json") == 1
    (folder / name / "release.json").unlink()
    wait_for(replicas, name, "current_version", 2)
    wait_for(replicas, name, "release_ignored", 0)


def test_with_no_good_release_to_keep_a_policy_waits_rather_than_serve_a_held_version(replicas, folder):
    for number in (1, 2):
        publish(folder, ".unready", number)
    (folder / ".unready/release.json").write_text("{")
    (folder / ".unready").rename(folder / "unready")
    wait_for(replicas, "unready", "release_ignored", 1)
    with pytest.raises(UnknownPolicy):
        new_episodes(replicas[0], "unready")
    release("hold", folder, "unready", "--stable", 1)
    wait_for(replicas, "unready", "current_version", 1)


def auto(replicas, folder, name, *flags):
    addresses = f"{replicas[0].address},{replicas[1].websocket_address}"
    return release("auto", folder, name, "--server", addresses, "--interval", 0.05, *flags)


def test_auto_can_be_stopped_and_started_and_rolls_back_a_model_that_fails(replicas, folder, name):
    publish(folder, name, 3, gain=1e30)
    stopped = auto(replicas, folder, name, "--stages", "30%,50%", "--timeout", 0)
    assert (stopped.exit_code, status(folder, name)["candidate"]) == (4, {"version": 3, "share": 0.3})
    wait_for(replicas, name, "candidate_share", 0.3)
    with playcall.connect(replicas[1].address) as client, pytest.raises(PolicyFailed):
        client.agents(name, 50, seed=0).step(np.full((50, 2), 1e30))
    result = auto(replicas, folder, name)
    assert result.exit_code == 3
    assert "30% on 2 of 2 replicas" in result.stdout and "rolled back version 3: its model failed" in result.stdout
    assert replicas[1].metric("playcall_model_failures_total", policy=name, version="3") == 1


def auto_during_play(replicas, folder, name, play, *flags):
    """Calls `play` with 400 new agents again and again, until `auto` ends."""
    with ThreadPoolExecutor(1) as pool, playcall.connect(replicas[0].address) as client:
        running = pool.submit(auto, replicas, folder, name, "--stages", "30%,50%", "--timeout", 60, *flags)
        while not wait([running], timeout=0.05).done:
            with client.agents(name, 400) as agents:
                play(agents)
        return running.result()


def earn_the_gain(agents, ends=lambda gains: gains > 0):
    gains = agents.step(np.ones((400, 2))).action[:, 0]
    agents.close(gains, ends(gains))


def test_auto_rolls_back_a_candidate_whose_episodes_are_abandoned(replicas, folder, name):
    def play(agents):
        earn_the_gain(agents, ends=lambda gains: (gains == 1) | (np.arange(400) % 2 == 0))

    result = auto_during_play(replicas, folder, name, play)
    assert result.exit_code == 3 and "more of its episodes are abandoned" in result.stdout, result.stdout


@pytest.mark.parametrize(("number", "gain"), [(2, 0.5), (1, 3)], ids=["candidate", "stable"])
def test_auto_starts_over_when_a_file_is_replaced(replicas, folder, name, number, gain):
    def play(agents):
        if '"share": 0.5' in (folder / name / "release.json").read_text():
            publish(folder, name, number, gain)
        earn_the_gain(agents)

    result = auto_during_play(replicas, folder, name, play)
    _, after = result.stdout.split(f"the file of version {number} was replaced")
    assert result.exit_code == 3 and "30% on" in after and "50% on" not in after, result.stdout


def test_auto_promotes_a_copy_despite_an_input_that_breaks_both_versions(replicas, folder, name):
    publish(folder, name, 3, gain=1)
    with playcall.connect(replicas[0].address) as client, client.agent(f"{name}@3") as agent:
        agent.step([1e38, 0])
        with pytest.raises(PolicyFailed):
            agent.step([3e38, 0])
    result = auto_during_play(replicas, folder, name, earn_the_gain)
    assert result.exit_code == 0, result.stdout


@pytest.mark.parametrize(
    ("size", "words"), [(0, "every return is 0"), (1, "give --margin as a return")], ids=["none", "level"]
)
def test_auto_says_why_rewards_leave_it_undecided(replicas, folder, name, size, words):
    release("start", folder, name, 2, "--share", 0.3)
    wait_for(replicas, name, "candidate_share", 0.3)
    with playcall.connect(replicas[0].address) as client, client.agents(name, 400, seed=0) as agents:
        agents.step(np.ones((400, 2)))
        agents.close(np.resize([size, -size], 400), np.ones(400, bool))
    wait_until(lambda: words in auto(replicas, folder, name, "--timeout", 0).stdout)


def test_auto_rolls_back_a_file_that_does_not_load(replicas, folder, name):
    (folder / name / "3.onnx").write_bytes(b"damaged")
    assert "could not load its file" in auto(replicas, folder, name).stdout
    assert status(folder, name)["rejected"] == [3]


def test_auto_changes_nothing_when_it_is_asked_amiss(replicas, folder, name):
    for flags, words in ((["--margin", "0"], "--margin is"), (["--stages", "50%,100%"], "--stages are")):
        with pytest.raises(BadInput, match=words):
            auto(replicas, folder, name, *flags)
    assert status(folder, name)["candidate"] is None
