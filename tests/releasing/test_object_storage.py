"""Policies in a real S3 server."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest

import playcall
import playcall_server
from playcall.errors import BadInput, UnknownPolicy
from playcall.formats.opening import open_store
from playcall_trainer.runs.publishing import Publisher
from tests.client.policies import write_balancer
from tests.client.replicas import frozen
from tests.releasing.commands import release, status
from tests.releasing.test_release_file import reject_at_once
from tests.support.policies import write_adder
from tests.support.processes import python
from tests.support.s3 import lead_to, s3_server
from tests.support.servers import Server
from tests.support.wire import wait_until
from tests.trainer.commands import trainer


@pytest.fixture(scope="module", autouse=True)
def s3(tmp_path_factory):
    """The S3 server. Meanwhile the environment leads to it, and to no other store."""
    with s3_server(tmp_path_factory.mktemp("s3")) as (process, variables), pytest.MonkeyPatch.context() as patch:
        lead_to(variables, patch)
        yield SimpleNamespace(process=process)


@contextmanager
def cartpole_games(server, count=256):
    stop = threading.Event()

    def play():
        games = gymnasium.make_vec("CartPole-v1", count, "vector_entry_point", max_episode_steps=100)
        observations, _ = games.reset(seed=0)
        rewards, ended, starts = np.zeros(count), np.zeros(count, bool), np.ones(count, bool)
        with playcall.connect(server.address) as client, client.agents("pole", count) as agents:
            while not stop.wait(0.003):
                action = agents.step(observations, rewards, starts).action
                # These games start over in the step after the one that ends an episode.
                starts = ended
                observations, rewards, terminated, truncated, _ = games.step(action)
                ended = terminated | truncated

    with ThreadPoolExecutor(1) as thread:
        playing = thread.submit(play)
        try:
            yield
        finally:
            stop.set()
            playing.result()


def test_auto_rolls_back_a_worse_policy_and_promotes_a_better_one(tmp_path):
    url, flags = "s3://games/live", ("--watch-interval", 0.2)

    def publish(weights):
        return Publisher(url, "pole").publish(write_balancer(tmp_path / "policy.onnx", weights=weights))

    with Server(url, *flags) as first, Server(url, *flags) as second:
        assert (first.probe("/healthz"), first.probe("/readyz")) == (200, 503) and "no policy yet" in first.log()
        with playcall.connect(first.address) as client, pytest.raises(UnknownPolicy, match="has none yet"):
            client.agent("pole")
        publish([0, 0, 1, 0])
        release("hold", url, "pole")
        wait_until(lambda: first.probe("/readyz") == second.probe("/readyz") == 200)
        auto = ("auto", url, "pole", "--server", f"{first.address},{second.address}", "--interval=0.3", "--timeout=120")
        with cartpole_games(first), cartpole_games(second):
            publish([1, 0, 0, 0])
            worse = release(*auto)
            publish([0, 0, 1, 1])
            better = release(*auto, "--stages=20%,50%")
        assert worse.exit_code == 3 and "rolled back version 2: its return is lower" in worse.stdout, worse.stdout
        assert better.exit_code == 0 and "50% on 2 of 2 replicas; @3 100 over" in better.stdout, better.stdout
        assert status(url, "pole").items() >= {"stable": 3, "candidate": None, "rejected": [2]}.items()
        wait_until(lambda: first.metric("playcall_current_version") == second.metric("playcall_current_version") == 3)


def test_a_store_that_hangs_holds_up_neither_games_nor_other_sources_nor_the_exit(s3, tmp_path):
    Publisher("s3://games/hanging", "adder").publish(write_adder(tmp_path / "local/near/1.onnx"))
    with Server("s3://games/hanging", tmp_path / "local", "--watch-interval", 0.05) as server, frozen(s3):
        write_adder(tmp_path / "local/near/2.onnx")
        wait_until(lambda: server.metric("playcall_current_version", policy="near") == 2)
        with playcall.connect(server.address) as client, client.agent("adder") as agent:
            assert agent.step([1, 2]).action.tolist() == [1, 2]
        assert server.stop(8) == 0


def test_a_store_that_refuses_is_named_and_a_server_waits_for_it(monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
    with pytest.raises(OSError, match=r"s3://games/locked: .*403"):
        Publisher("s3://games/locked", "adder")
    with Server("s3://games/locked", "--watch-interval", 0.02) as server:
        assert server.metric("playcall_unreadable_sources") == 1
        assert server.log().count("cannot be listed") == 1 and "mistyped" not in server.log()


def test_publishers_and_release_commands_at_the_same_moment_lose_nothing(tmp_path):
    *paths, last = (write_adder(tmp_path / f"{gain}.onnx", gain=gain) for gain in range(5))
    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(Publisher("s3://games/shared", "adder").publish, paths)) == [1, 2, 3, 4]
    assert reject_at_once(open_store("s3://games/shared"), "adder", range(10, 14)) == list(range(10, 14))
    assert Publisher("s3://games/shared", "adder").publish(last) == 14


def test_a_listing_is_read_to_its_last_page():
    store = open_store("s3://games/many")
    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(lambda number: store.create(f"npc/{number}.onnx", b""), range(1, 1011)))
    assert status("s3://games/many", "npc")["versions"] == list(range(1, 1011))


def test_the_trainer_publishes_to_a_bucket_and_one_file_can_be_loaded_from_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trainer(
        "train", "cartpole-reinforce", "--steps=1000", "--set=evaluation.episodes=1", "--publish=s3://games/trained/"
    )
    assert [path.name for path in tmp_path.iterdir()] == ["runs"]
    with playcall_server.load("pole=s3://games/trained/cartpole-reinforce/1.onnx") as client:
        assert client.describe("pole").spec.game.id == "CartPole-v1"


def test_a_url_is_never_taken_for_a_local_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    refusal = python("-m", "playcall_server", "--record", "s3://games/recorded", status=1, timeout=60)
    assert "takes a local path, not a URL" in refusal.stderr
    for flag in ("--out", "--from"):
        with pytest.raises(BadInput, match="takes a local path"):
            trainer("train", "cartpole-clone", flag, "s3://games/run")
    for url in ("ftp://games/policies", "s3:/games/policies", "s3://key:hidden@games"):
        with pytest.raises(BadInput, match="a URL of policies is") as caught:
            release("status", url, "npc")
        assert "hidden" not in str(caught.value)
    assert list(tmp_path.iterdir()) == []
