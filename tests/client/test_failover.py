import asyncio
import inspect
import socket
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import playcall
from tests.client.replicas import frozen, holder_and_other, nginx, once_accepted, open_games, until
from tests.support.policies import write_adder, write_doubler
from tests.support.servers import Server

PATIENT = {"timeout": 120, "failover_timeout": 120}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, transport):
    """One for each transport, since tests change it."""
    folder = tmp_path_factory.mktemp(transport)
    for name in ("adder", "scored", "renewed/1", "vanishing/1"):
        write_adder(folder / f"{name}.onnx")
    for name in ("wide", "sparse"):
        write_adder(folder / f"{name}.onnx", size=1000)
    write_doubler(folder / "stateless.onnx", size=1000)
    return folder


@pytest.fixture(scope="module")
def pair(folder):
    arguments = folder, "--grace-period", 600, "--watch-interval", 0.2
    with Server(*arguments) as first, Server(*arguments) as second:
        yield first, second


@pytest.fixture
def replicas(pair):
    for server in pair:
        if server.process.poll() is not None:
            server.start()
    until(lambda: open_games(pair) == [0, 0])
    return pair


@pytest.fixture
def client(replicas, transport):
    with playcall.connect([server.address_for(transport) for server in replicas], **PATIENT) as connected:
        yield connected


def test_every_record_of_a_name_is_used_as_it_appears(folder, transport, monkeypatch):
    records, resolve = ["127.0.0.1"], socket.getaddrinfo

    def lookup(host, *arguments, **options):
        hosts = records if host == "replicas.test" else [host]
        return [found for host in hosts for found in resolve(host, *arguments, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    first, second = Server(folder / "adder.onnx"), Server(folder / "adder.onnx")
    second.address = first.address.replace("127.0.0.1", "127.0.0.2")
    second.websocket_listen = first.websocket_listen.replace("127.0.0.1", "127.0.0.2")
    name = first.address_for(transport).replace("127.0.0.1", "replicas.test")
    with first, second:
        with playcall.connect(name, **PATIENT) as client, client.agent("adder") as agent:
            agent.step([1, 1])
            records[:] = ["127.0.0.2"]
            first.kill()
            assert agent.step([2, 2]).action.tolist() == [3, 3]
        first.start()
        records.append("127.0.0.1")
        until(lambda: open_games([second]) == [0])
        with playcall.connect(name, **PATIENT) as client:
            until(lambda: client.agent("adder") and min(open_games([first, second])) > 0)
        records.clear()
        with pytest.raises(playcall.Unavailable, match="the name does not resolve"):
            playcall.connect(name)


@pytest.mark.parametrize("proxied", [False, True], ids=["direct", "through nginx"])
def test_games_leave_a_server_that_hangs(replicas, transport, tmp_path, proxied):
    """A proxy may answer the transport's own pings, so only silence on the stream can tell."""

    async def play(address):
        settings = {"hang_timeout": 1, "wait": 120, **PATIENT}
        with playcall.connect(address, **settings) as blocking:
            async with playcall.aio.connect(address, **settings) as client:
                for kind in (client, blocking):
                    agent = await finished(kind.agent("adder"))
                    await finished(agent.step([1, 1]))
                    hung, _ = holder_and_other(replicas)
                    with frozen(hung):
                        assert (await finished(agent.step([2, 2]))).action.tolist() == [3, 3]
                        assert (await finished(kind.describe("adder"))).version == 1
                        await finished(agent.close())

    with nginx(replicas, tmp_path) as proxy:
        asyncio.run(play(proxy[transport] if proxied else [server.address_for(transport) for server in replicas]))


async def finished(result):
    return await result if inspect.isawaitable(result) else result


def test_idle_games_leave_a_draining_replica_with_snapshots(client, replicas):
    with client.agents("adder", 3) as agents:
        for _ in range(20):
            agents.step(np.ones((2, 2)), rows=[0, 2])
        draining, other = holder_and_other(replicas)
        runs = other.metric("playcall_batch_size_count")
        assert draining.stop() == 0
        assert agents.step(np.ones((3, 2))).action[:, 0].tolist() == [21, 1, 21]
        assert other.metric("playcall_batch_size_count") == runs + 1, "nothing is replayed"


def test_each_episode_and_its_last_reward_are_counted_once(client, replicas):
    still = np.zeros((2, 2))
    agents = client.agents("scored", 2)
    agents.step(still)
    agents.step(still, [1, 2])
    agents.step(still, [4, 8], [True, False])
    agents.step(still, [16, 32])
    first, second = holder_and_other(replicas)
    assert first.score(policy="scored") == [1, 1 + 4]
    first.kill()
    agents.step(still, [64, 128], [False, True])
    assert second.score(policy="scored") == [1, 2 + 8 + 32 + 128]
    second.kill()
    first.start()
    agents.close([256, 512], [True, True])
    assert first.score(policy="scored") == [2, (16 + 64 + 256) + 512]
    assert first.metric("playcall_steps_total", policy="scored") == first.metric("playcall_open_games") == 0


def test_rows_at_different_steps_and_versions_are_rebuilt_exactly(client, replicas, folder):
    ones = np.ones((4, 2))
    with client.agents("renewed", 4) as agents:
        agents.step(ones[:3], rows=[0, 1, 2])
        agents.snapshot()
        agents.step(ones[:2], episode_starts=[True, False], rows=[2, 0])
        write_adder(folder / "renewed" / "2.draft", gain=10).rename(folder / "renewed" / "2.onnx")
        until(lambda: all(server.metric("playcall_current_version", policy="renewed") == 2 for server in replicas))
        agents.step(ones, episode_starts=[False, True, False, False])
        holder_and_other(replicas)[0].kill()
        decision = agents.step(ones)
        assert decision.version.tolist() == [1, 2, 1, 2]
        assert decision.action[:, 0].tolist() == [4, 20, 3, 20]


def test_a_version_that_is_gone_is_an_error_unless_memory_may_be_forgotten(client, replicas, folder):
    saved, logged = client.agent("vanishing"), client.agent("vanishing")
    forgetful = client.agents("vanishing", 2, forget_if_gone=True)
    for agent in (saved, logged):
        agent.step([1, 1])
    snapshot = saved.snapshot()
    forgetful.step([[1, 1]], rows=[0])
    forgetful.snapshot()
    forgetful.step([[1, 1]], rows=[1])
    for server in replicas:
        server.kill()
    (folder / "vanishing" / "1.onnx").unlink()
    write_adder(folder / "vanishing" / "2.onnx", gain=10)
    replicas[0].start()

    assert_array_equal(forgetful.step(np.ones((2, 2))).action, 10)
    for agent in (saved, logged):
        with pytest.raises(playcall.VersionGone, match="vanishing@1") as gone:
            agent.step([1, 1])
        assert gone.value.rows == (0,)
        assert agent.step([1, 1], episode_start=True).action[0] == 10
    with pytest.raises(playcall.VersionGone):
        client.agent("vanishing", snapshot=snapshot)
    assert client.agent("vanishing", snapshot=snapshot, forget_if_gone=True).step([1, 1]).action[0] == 10
    assert open_games(replicas[:1]) == [5], "failed attempts leave no games behind"


def test_memory_is_bounded_in_an_endless_episode(client, replicas):
    steps, wide = 150, np.ones((8, 1000), np.float32)
    whole, partly, stateless = client.agents("wide", 8), client.agents("sparse", 9), client.agents("stateless", 8)
    # The first step of some rows makes numpy import more of itself.
    partly.step(wide[:1] * 0, rows=[0])
    tracemalloc.start()
    try:
        for _ in range(steps):
            whole.step(wide)
            partly.step(wide, rows=range(8))
            stateless.step(wide)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    # Any one whole log would weigh 4.8 MB. The bound is 16 times what the 25 games weigh, and the calls in flight.
    assert peak < 16 * 25 * (4000 + 256) + 1_000_000

    max(replicas, key=lambda server: server.metric("playcall_open_games", policy="sparse")).kill()
    assert partly.step(wide[:2], rows=[7, 8]).action[:, 0].tolist() == [steps + 1, 1]
    assert_array_equal(whole.step(wide).action, steps + 1)


def test_every_call_outlives_a_restart_with_a_smaller_message_limit(folder, transport):
    wide = np.ones((20, 1000))
    with (
        Server(folder) as server,
        playcall.connect(server.address_for(transport), **PATIENT) as client,
        ThreadPoolExecutor(8) as pool,
    ):
        stepping, saving, closing, late = (client.agents("wide", 20) for _ in range(4))
        for agents in (stepping, saving, closing, late):
            agents.step(wide)
        state = client.act("adder", [[1, 1]]).state
        with frozen(server):
            calls = [
                pool.submit(lambda: stepping.step(wide).action.min()),
                pool.submit(lambda: saving.snapshot().games[19].step_number),
                pool.submit(closing.close, np.ones(20), np.ones(20)),
                pool.submit(lambda: client.act("adder", [[2, 2]], state=state).action[0, 0]),
                pool.submit(lambda: client.describe("adder").name),
                pool.submit(lambda: "wide" in [policy.name for policy in client.policies()]),
                pool.submit(lambda: len(client.agents("adder", 5))),
            ]
            with pytest.raises(playcall.TimedOut):
                late.step(10 * wide, timeout=0.2)
            server.kill()
        server.arguments += ["--max-message-bytes", "30000"]
        server.start()
        assert [call.result() for call in calls] == [2, 1, None, 3, "adder", True, 5]
        assert server.metric("playcall_episode_returns") == server.metric("playcall_episodes_total") == 20
        assert_array_equal(late.step(10 * wide).action, 11)
        assert_array_equal(late.step(wide).action, 12)


def test_past_the_deadline_a_step_fails_untaken_and_the_agent_lives_on(replicas, transport):
    server = replicas[0]
    address = server.address_for(transport)
    with playcall.connect(address, failover_timeout=0.3) as client, client.agent("adder") as agent:
        agent.step([1, 1])
        server.kill()
        with pytest.raises(playcall.Unavailable, match=rf"no server at {address} took the call within 0\.3 s"):
            agent.step([10, 10])
        server.start()
        assert once_accepted(lambda: agent.step([100, 100]), playcall.Unavailable).action[0] == 101


def test_a_full_replica_is_skipped_and_lost_games_wait_for_room(replicas, folder, transport):
    roomy = replicas[0]
    with Server(folder / "adder.onnx", "--max-games", 2) as small, ThreadPoolExecutor() as pool:
        client = playcall.connect([small.address_for(transport), roomy.address_for(transport)], **PATIENT)
        with client, playcall.connect(small.address) as other:
            occupant = other.agents("adder", 2)
            agents = [once_accepted(lambda: client.agent("adder"), playcall.OverLimit)]
            agents += [client.agent("adder") for _ in range(2)]
            agents[0].step([1, 1])
            assert open_games([small, roomy]) == [2, 3]
            roomy.kill()
            with pytest.raises(playcall.OverLimit, match="--max-games"):
                client.agent("adder")
            refusals = small.metric("playcall_errors_total")
            step = pool.submit(agents[0].step, [1, 1])
            until(lambda: small.metric("playcall_errors_total") > refusals)
            occupant.close()
            assert step.result().action[0] == 2
