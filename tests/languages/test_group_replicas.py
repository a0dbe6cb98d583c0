import time

import numpy as np
import pytest

from tests.client.replicas import frozen
from tests.languages.conftest import SMALL_MESSAGES
from tests.languages.driver import PATIENCE_MS
from tests.support.policies import write_adder
from tests.support.servers import Server
from tests.support.wire import wait_until

SEED = 2**63 + 7


class Npcs:
    """A game loop that does not wait for its decisions. An NPC thinks once it has its last one, so none is skipped."""

    def __init__(self, group, count, *servers, death_rate=0.03, **options):
        self._group, self._count, self._death_rate = group, count, death_rate
        self._random = np.random.default_rng(0)
        self._spawned, self._numbers, self._waiting = 0, {}, {}
        self._answered = []
        group.open("adder", *servers, sample=True, seed=SEED, **options)

    def frame(self, timeout_ms=5):
        for key in map(str, range(self._count)):
            if key not in self._waiting:
                self._think(key)
        actions = self._group.actions(timeout_ms)
        if actions:
            self._answered.append([(*self._waiting.pop(key), action) for key, action in actions.items()])

    def play(self, frames):
        """Ends with every decision in."""
        for _ in range(frames):
            self.frame()
        self.frame(PATIENCE_MS)
        assert not self._waiting

    def check(self, client):
        """Every action must be that of the same steps, taken without a fault."""
        with client.agents("adder", self._spawned, sample=True, seed=SEED) as agents:
            for steps in self._answered:
                numbers, observations, rewards, actions = map(list, zip(*steps, strict=True))
                assert agents.step(observations, rewards, rows=numbers).action.tolist() == actions
        assert self._group.poll(0).skipped == 0

    def _think(self, key):
        if key in self._numbers and self._random.random() < self._death_rate:
            self._group.finish(key, 1)
            del self._numbers[key]
        if key not in self._numbers:
            self._numbers[key] = self._spawned
            self._spawned += 1
        *observation, reward = self._random.normal(size=3).astype(np.float32).tolist()
        self._group.submit(key, observation, reward)
        self._waiting[key] = self._numbers[key], observation, reward


def games(server, policy="adder"):
    return server.metric("playcall_open_games", policy=policy)


def model_rows(server, policy):
    """How many steps the policy's model has run, including replayed ones."""
    return server.metric("playcall_batch_size_sum", policy=policy)


def play_until(npcs, condition):
    wait_until(lambda: npcs.frame() or condition())


def step_two(group, observation):
    for key in ("orc", "elf"):
        group.submit(key, observation)
    assert len(group.actions()) == 2


def spread_two(group, first, second, policy="adder", observation=(0, 0)):
    """Puts one session on each replica."""
    step_two(group, observation)
    wait_until(lambda: games(first, policy) == games(second, policy) == 1)


def test_no_action_differs_when_a_replica_is_killed_with_steps_in_flight(group, new_server, server, client):
    doomed = new_server()
    npcs = Npcs(group, 24, doomed, server)
    play_until(npcs, lambda: games(doomed) >= 8)
    npcs.play(20)
    with frozen(doomed):
        npcs.frame(50)
        doomed.kill()
    npcs.play(20)
    npcs.check(client)


def test_no_action_differs_when_a_replica_hangs(group, limited, server, client):
    npcs = Npcs(group, 24, limited, server, hang_timeout_ms=1000)
    play_until(npcs, lambda: games(limited) >= 8)
    npcs.play(20)
    with frozen(limited):
        npcs.play(20)
    # Its late answers now come, to steps that were taken elsewhere.
    npcs.play(20)
    npcs.check(client)


def test_a_replica_that_appears_takes_exactly_half_and_gives_them_back_as_it_drains(group, server, client, policies):
    newcomer = Server(policies, "--grace-period", 3600)
    npcs = Npcs(group, 100, server, newcomer, death_rate=0)
    npcs.play(10)
    with newcomer:
        play_until(npcs, lambda: games(newcomer) == games(server) == 50)
        for _ in range(10):
            npcs.play(3)
            assert games(newcomer) == 50
        assert newcomer.metric("playcall_steps_total") > 0
        newcomer.process.terminate()
        play_until(npcs, lambda: newcomer.process.poll() is not None)
        assert newcomer.process.returncode == 0
    npcs.play(10)
    wait_until(lambda: games(server) == 100)
    npcs.check(client)


def test_a_difference_of_two_is_evened_out_with_no_waiting_period(group, server, limited):
    def seconds_to_even_out():
        group.open("adder", server, limited)
        spread_two(group, server, limited)
        on_limited = []
        for key in "abcd":
            before = games(limited)
            group.step(key, [0, 0])
            if games(limited) > before:
                on_limited.append(key)
        for key in on_limited:
            group.finish(key)
        start = time.monotonic()
        group.actions()
        wait_until(lambda: games(server) == games(limited) == 2)
        seconds = time.monotonic() - start
        group.close()
        wait_until(lambda: games(server) == games(limited) == 0)
        return seconds

    # A busy machine delays some attempts, but a waiting period would delay every one.
    wait_until(lambda: seconds_to_even_out() < 1.5)


def test_a_failover_replays_at_most_64_steps_or_16_if_observations_are_large(
    group, new_group, new_server, server, tmp_path
):
    doomed = new_server()
    cases = [(group, "adder", [0, 0], 64), (new_group(), "wide", [0] * 2000, 16)]
    for driver, policy, observation, limit in cases:
        driver.open(policy, doomed, server)
        spread_two(driver, doomed, server, policy, observation)
        # Saving empties a session's log, whether or not the session has moved.
        for key in ("orc", "elf"):
            driver.save(key, tmp_path / "saved.json")
        # The log fills, is emptied by the snapshot that comes with the next step, and fills again.
        for _ in range(limit + 1 + limit):
            step_two(driver, observation)
    before = {policy: model_rows(server, policy) for _, policy, _, _ in cases}
    doomed.kill()
    for driver, policy, observation, limit in cases:
        step_two(driver, observation)
        assert model_rows(server, policy) - before[policy] == limit + 2
        driver.close()


def test_every_call_is_split_at_the_message_limit_even_in_a_failover(group, new_server, limited, client):
    doomed, refusals = new_server(*SMALL_MESSAGES), limited.metric("playcall_errors_total")
    npcs = Npcs(group, 300, doomed, limited)
    play_until(npcs, lambda: games(doomed) >= 100)
    npcs.play(2)
    assert doomed.metric("playcall_errors_total") == 0
    doomed.kill()
    npcs.play(2)
    npcs.check(client)

    episodes = limited.metric("playcall_episodes_total")
    for key in range(300):
        group.finish(key, 1, final_observation=[1, 2])
    assert group.actions() == {}
    assert limited.metric("playcall_episodes_total") == episodes + 300
    assert limited.metric("playcall_errors_total") == refusals


def test_a_full_replica_is_skipped(group, new_server, server):
    group.open("adder", new_server("--max-games", 2), server)
    for key in range(12):
        group.submit(key, [key, 0])
    assert group.actions() == {str(key): [key, 0] for key in range(12)}


def test_an_agent_outlives_a_time_with_no_replica(group, new_server):
    only = new_server()
    group.open("adder", only, failover_timeout_ms=1000)
    assert group.step("orc", [1, 1]) == {"orc": [1, 1]}
    only.kill()
    group.submit("orc", [1000, 1000], 10)
    error = group.poll().errors["orc"]
    assert error.reason == "UNAVAILABLE"
    assert "orc" in error.message and group.address(only).split("//")[-1] in error.message

    only.start()
    actions = {}

    def answered():
        group.submit("orc", [2, 2])
        actions.update(group.poll().actions)
        return actions

    wait_until(answered)
    assert actions == {"orc": [13, 13]}


@pytest.mark.parametrize("successor", ["2.onnx", "1.onnx"], ids=["deleted", "overwritten"])
def test_an_agent_whose_file_is_gone_says_so_until_it_is_finished(group, tmp_path, successor):
    first = write_adder(tmp_path / "adder/1.onnx")
    with Server(tmp_path) as only:
        group.open("adder", only)
        assert group.step("orc", [1, 1]) == {"orc": [1, 1]}
        only.kill()
        first.unlink()
        write_adder(tmp_path / "adder" / successor, gain=10)
        only.start()
        for total in (10, 20):
            group.submit("orc", [1, 1])
            group.submit("elf", [1, 1])
            polled = group.poll()
            assert polled.actions == {"elf": [total, total]}
            assert polled.errors["orc"].reason == "VERSION_GONE" and "orc" in polled.errors["orc"].message
        group.finish("orc")
        assert group.step("orc", [1, 1]) == {"orc": [10, 10]}
        group.close()


@pytest.fixture(autouse=True)
def no_games_left_over(server, limited):
    wait_until(lambda: games(server) == games(limited) == 0)
