from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from playcall.formats.tensors import decode
from playcall.v1.policy_service_pb2_grpc import PolicyServiceServicer, add_PolicyServiceServicer_to_server
from tests.languages.driver import DriverError, Ending, Turn
from tests.languages.twins import ONES, Twins, actions
from tests.support import wire
from tests.support.servers import free_address


class Tap(PolicyServiceServicer):
    """Passes streams on to a real server, and keeps the requests that step or close games."""

    def __init__(self, server):
        self.address, self.requests = free_address(), []
        self._stub = wire.connect(server)

    def Play(self, requests, context):
        with wire.Play(self._stub) as play:
            for request in requests:
                call = request.WhichOneof("call")
                if request.step.handles or request.close.handles:
                    self.requests.append(request)
                yield play.call(id=request.id, **{call: getattr(request, call)})


@pytest.fixture
def tap(server):
    tap, proxy = Tap(server), grpc.server(ThreadPoolExecutor(1))
    add_PolicyServiceServicer_to_server(tap, proxy)
    proxy.add_insecure_port(tap.address)
    proxy.start()
    yield tap
    proxy.stop(None).wait()


@pytest.mark.parametrize("sample", [False, True], ids=["greedy", "sampling"])
@pytest.mark.parametrize("policy", ["recurrent", "adder"])
def test_actions_are_the_python_clients(client, agents, server, policy, sample):
    Twins(client, agents, policy, [server.address], sample=sample).agree_for(50)


def test_a_dictionary_observation_goes_by_name(agents, server):
    agents.open("chooser", [server.address], count=2)
    masks = [bytes([1, 1, 1]), bytes([1, 0, 1])]
    turns = [Turn({"level": [4], "scores": [1, 3, 2], "action_mask": mask}) for mask in masks]
    assert actions(agents.step(turns)) == [[1], [2]]
    with pytest.raises(DriverError, match=r'BAD_INPUT: observation "action_mask" in row 1 is missing'):
        agents.step([turns[0], Turn({"level": [4], "scores": [1, 3, 2]})])
    with pytest.raises(DriverError, match=r"BAD_INPUT: .*level"):
        agents.step([turns[0], Turn(turns[1].observation | {"level": [1.5]})])


def test_step_numbers_truncations_and_endings_reach_the_server(agents, tap):
    agents.open("adder", [tap.address], count=2)
    agents.step([ONES, ONES])
    agents.step([ONES, Turn([0, 0], 2, episode_start=True, final_observation=[3, 4])])
    agents.close([Ending(5, episode_end=True, final_observation=[6, 7]), Ending(8)])

    first, second, close = tap.requests[0].step, tap.requests[1].step, tap.requests[2].close
    assert (first.step_numbers, second.step_numbers) == ([1, 1], [2, 2])
    assert (second.rewards, second.episode_starts) == ([0, 2], [False, True])
    assert (close.rewards, close.episode_ends) == ([5, 8], [True, False])
    assert not first.HasField("truncations")
    for call, rows, finals in [(second, [1], [[3, 4]]), (close, [0], [[6, 7]])]:
        assert call.truncations.rows == rows
        assert decode(call.truncations.final_observations[0]).tolist() == finals


def test_a_refused_step_says_why_and_advances_nothing(agents, server):
    agents.open("adder", [server.address], count=2)
    agents.step([ONES, ONES])
    with pytest.raises(DriverError, match="BAD_INPUT: the observation in row 1 has 3 numbers") as refusal:
        agents.step([ONES, Turn([1, 2, 3])])
    assert refusal.value.rows == [1]
    with pytest.raises(DriverError, match="BAD_INPUT: expected one entry for each of 2 games, not 1"):
        agents.step([ONES])
    with pytest.raises(DriverError, match=r"BAD_INPUT: .*wisdom"):
        agents.step([ONES, ONES], ["wisdom"])
    assert actions(agents.step([ONES, ONES])) == [[2, 2], [2, 2]]


def test_the_server_names_the_rows_at_fault(agents, server):
    agents.open("chooser", [server.address], count=2)
    turns = [Turn({"level": [level], "scores": [1, 3, 2], "action_mask": [1, 1, 1]}) for level in (1, 9)]
    with pytest.raises(DriverError, match=r"BAD_INPUT: .*level") as refusal:
        agents.step(turns)
    assert refusal.value.rows == [1]


def test_closed_agents_take_no_step(agents, server):
    agents.open("adder", [server.address])
    agents.close([Ending()])
    with pytest.raises(DriverError, match="UNKNOWN_HANDLE: these agents have been closed"):
        agents.step([ONES])


def test_a_failed_open_says_why(agents, server):
    nowhere = [free_address(), free_address()]
    with pytest.raises(DriverError, match=f"UNAVAILABLE: no Playcall server .*{nowhere[0]}.*{nowhere[1]}"):
        agents.open("adder", nowhere)
    with pytest.raises(DriverError, match='UNKNOWN_POLICY: there is no policy "chess"'):
        agents.open("chess", [server.address])
    with pytest.raises(DriverError, match="BAD_INPUT: `addresses`"):
        agents.open("adder", [])
    with pytest.raises(DriverError, match="BAD_INPUT: `count`"):
        agents.open("adder", [server.address], count=0)
