from playcall.v1 import policy_service_pb2 as wire
from tests.support.wire import Play, actions, floats, open_games, refusal, step, step_request, wait_until


def test_a_failed_call_leaves_the_stream_open(stub):
    with Play(stub) as play:
        handles = play.open()
        failed = play.call(id=7, step=step_request(handles, [[1, 2, 3]]))
        assert (failed.id, failed.error.reason) == (7, wire.REASON_BAD_INPUT)
        assert play.call(id=8).error.reason == wire.REASON_BAD_INPUT
        assert actions(play.call(step=step_request(handles, [[1, 2]])).step) == [[1, 2]]
        assert actions(play.call(act=wire.ActRequest(policy="adder", observations=[floats([[3, 4]])])).act) == [[3, 4]]
        assert play.call(close=wire.CloseRequest(handles=handles)).WhichOneof("result") == "close"


def test_games_end_with_their_stream_and_no_other(stub, server):
    unary = open_games(stub)
    with Play(stub) as staying:
        kept = staying.open()
        before = server.metric("playcall_open_games", policy="adder")
        with Play(stub) as leaving:
            lost = leaving.open(count=3)
            assert server.metric("playcall_open_games", policy="adder") == before + 3
        wait_until(lambda: server.metric("playcall_open_games", policy="adder") == before)
        assert refusal("NOT_FOUND", step, stub, lost, [[1, 1]] * 3).rows == [0, 1, 2]
        assert step(stub, unary + kept, [[1, 1]] * 2) == [[1, 1]] * 2


def test_a_slow_step_holds_up_only_what_must_wait_for_it(stub):
    with Play(stub) as play:
        slow, quick = play.open("dawdler"), play.open("adder")
        first = step_request(slow, [[100]], step_numbers=[1])
        play.send(id=1, step=first)
        play.send(id=2, step=first)
        play.send(id=3, step=step_request(slow, [[1]], step_numbers=[2]))
        play.send(id=4, step=step_request(quick, [[1, 1]]))
        play.send(id=5, close=wire.CloseRequest(handles=slow, want_snapshots=True))
        play.finish_sending()
        replies = {response.id: response for response in [play.receive() for _ in range(5)]}
    assert list(replies) == [3, 4, 1, 2, 5]
    assert replies[3].error.reason == wire.REASON_OUT_OF_STEP
    assert actions(replies[1].step) == actions(replies[2].step) == [[100]]
    assert replies[5].close.snapshots[0].step_number == 1


def test_a_grpc_stream_ends_once_its_last_call_is_answered(grpc_stub):
    request = wire.PlayRequest(id=1, step=step_request(open_games(grpc_stub, "dawdler"), [[20]]))
    assert [actions(response.step) for response in grpc_stub.Play(iter([request]))] == [[[20]]]


def test_a_stream_lists_and_describes_policies(stub, grpc_stub):
    listing, pinned = wire.ListPoliciesRequest(), wire.GetPolicyRequest(policy="tiers@2")
    with Play(stub) as play:
        assert play.call(list_policies=listing).list_policies == grpc_stub.ListPolicies(listing)
        assert play.call(get_policy=pinned).get_policy == grpc_stub.GetPolicy(pinned)
        assert play.call(get_policy=wire.GetPolicyRequest(policy="ader")).error.reason == wire.REASON_UNKNOWN_POLICY


def test_a_step_whose_caller_gave_up_is_safe_to_retry(grpc_stub):
    stub = grpc_stub
    handles = open_games(stub, "dawdler")
    request = step_request(handles, [[30]], step_numbers=[1])
    assert stub.Step.future(request, timeout=0.02).code().name == "DEADLINE_EXCEEDED"
    assert actions(stub.Step(request)) == [[30]]
    assert step(stub, handles, [[1]], step_numbers=[2]) == [[31]]
