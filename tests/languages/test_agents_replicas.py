import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.languages.driver import DriverError
from tests.languages.twins import GAMES, ONES, Twins, actions
from tests.support.servers import free_address
from tests.support.wire import wait_until


def test_games_move_off_a_replica_that_drains_while_they_play(client, new_agents, new_server, server):
    leaving = new_server()
    addresses = [leaving.address, free_address(), server.address]
    pairs = [Twins(client, new_agents(), "recurrent", addresses, sample=sample) for sample in (False, True)]

    def play(steps):
        for twins in pairs:
            twins.agree_for(steps)

    play(20)
    leaving.process.terminate()
    while leaving.process.poll() is None:
        play(1)
    assert leaving.process.returncode == 0
    play(20)


def test_idle_games_move_too(client, agents, new_server):
    leaving, staying = new_server(), new_server()
    twins = Twins(client, agents, "recurrent", [leaving.address, staying.address])
    twins.agree_for(20)
    assert leaving.stop() == 0
    wait_until(lambda: staying.metric("playcall_open_games") == GAMES)
    twins.agree_for(20)


def test_games_wait_for_their_only_server_to_come_back(client, agents, new_server):
    only = new_server()
    twins = Twins(client, agents, "recurrent", [only.address])
    twins.agree_for(20)
    assert only.stop() == 0
    with ThreadPoolExecutor() as pool:
        playing = pool.submit(twins.agree_for, 20)
        only.start()
        playing.result()


def test_games_outlive_a_killed_replica(client, new_agents, new_server, server):
    doomed = new_server()
    addresses = [doomed.address, server.address]
    careful = Twins(client, new_agents(), "recurrent", addresses, snapshot_every_step=True)
    careful.agree_for(20)
    careless = new_agents()
    careless.open("adder", addresses)
    careless.step([ONES])

    doomed.kill()
    careful.agree_for(20)
    assert actions(careless.step([ONES])) == [[2, 2]]


def test_open_skips_a_replica_that_is_absent_or_full(agents, new_server, server):
    agents.open("adder", [free_address(), new_server("--max-games", 1).address, server.address], count=2)
    assert actions(agents.step([ONES, ONES])) == [[1, 1], [1, 1]]


def test_a_server_that_never_answers_is_given_up(agents):
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(DriverError, match="no answer in 200 ms"):
        agents.open("adder", [f"127.0.0.1:{silent.getsockname()[1]}"], timeout_ms=200)
