"""`Agents` when its games do not share one message or one replica, and when a step times out."""

import pytest

from tests.client.replicas import frozen
from tests.languages.driver import AgentsDriver, DriverError, Ending, Turn
from tests.languages.twins import ONES, Twins, actions
from tests.support.servers import Server
from tests.support.wire import wait_until


@pytest.fixture
def vector(start_driver):
    return start_driver(AgentsDriver, "cpp")


def patiently(call):
    """Repeats a call for as long as it times out, which on a busy machine any may."""
    while True:
        try:
            return call()
        except DriverError as error:
            if "no answer" not in str(error):
                raise


def test_a_step_that_is_refused_in_one_message_advances_no_game_in_another(vector, server, limited):
    vector.open("adder", [limited.address, server.address], count=200)
    # The sum of this reward and observation is too large for a float.
    refused = [Turn([50, 50], 7)] * 198 + [Turn([3e38, 0], 3e38), ONES]
    for total in range(1, 40):
        assert actions(vector.step([ONES] * 200)) == [[total, total]] * 200
        # The second of these is the step that renews the snapshots.
        if total in {1, 32}:
            with pytest.raises(DriverError, match=r"POLICY_FAILED: .*\(row 198\)") as error:
                vector.step(refused)
            assert error.value.rows == [198]


def test_a_refused_close_leaves_the_games_open(vector, server):
    vector.open("chooser", [server.address], count=2)
    sight = {"scores": [1, 3, 2], "action_mask": [1, 1, 1], "level": [4]}
    vector.step([Turn(sight)] * 2)
    with pytest.raises(DriverError, match=r"BAD_INPUT: .*level") as error:
        vector.close([Ending(1, True), Ending(1, True, sight | {"level": [9]})])
    assert error.value.rows == [1]
    assert actions(vector.step([Turn(sight)] * 2)) == [[1], [1]]


def test_a_step_that_times_out_is_taken_once_whether_or_not_it_is_repeated(vector, server):
    patiently(lambda: vector.open("adder", [server.address], timeout_ms=300))
    steps = server.metric("playcall_steps_total")
    for late, following, total in [(1, 1, 1), (2, 4, 7)]:
        with frozen(server), pytest.raises(DriverError, match=r"UNAVAILABLE: .*300 ms; the call will still be taken"):
            vector.step([Turn([late, late])])
        turns = [Turn([following, following])]
        assert actions(patiently(lambda turns=turns: vector.step(turns))) == [[total, total]]
    assert server.metric("playcall_steps_total") == steps + 3


def test_a_vector_spreads_to_a_replica_that_appears_and_outlives_its_hang(vector, client, server, policies):
    newcomer = Server(policies)
    twins = Twins(client, vector, "recurrent", [server.address, newcomer.address])
    twins.agree_for(40)
    with newcomer:
        wait_until(lambda: twins.agree_for(1) or newcomer.metric("playcall_open_games") == 2)
        twins.agree_for(20)
        with frozen(newcomer):
            twins.agree_for(20)
