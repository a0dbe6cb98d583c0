import signal

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from playcall.v1 import policy_service_pb2 as wire
from tests.support.servers import Server
from tests.support.wire import Play, actions, connect, open_games, refusal, step, step_request, wait_until

FOR_EVER = 3600


def health_of(server, service):
    health = health_pb2_grpc.HealthStub(grpc.insecure_channel(server.address))
    status = health.Check(health_pb2.HealthCheckRequest(service=service)).status
    return health_pb2.HealthCheckResponse.ServingStatus.Name(status)


@pytest.mark.parametrize("service", ["", "playcall.v1.PolicyService"])
def test_health_says_serving(server, service):
    assert health_of(server, service) == "SERVING"


def test_sigterm_tells_games_to_move_and_exits_when_they_have(policies, stub, transport):
    with (
        Server(policies / "adder.onnx", "--grace-period", FOR_EVER) as server,
        Play(leaving := connect(server, transport)) as play,
    ):
        streamed, unary = play.open(), open_games(leaving)
        assert not play.call(step=step_request(streamed, [[1, 1]])).step.draining
        server.process.terminate()
        assert play.receive().WhichOneof("result") == "draining"

        assert (server.probe("/readyz"), server.probe("/healthz"), server.metric("playcall_draining")) == (503, 200, 1)
        assert (health_of(server, "playcall.v1.PolicyService"), health_of(server, "")) == ("NOT_SERVING", "SERVING")
        assert refusal("UNAVAILABLE", open_games, leaving).reason == wire.REASON_DRAINING
        assert play.call(open=wire.OpenRequest(policy="adder")).error.reason == wire.REASON_DRAINING
        with Play(leaving) as latecomer:
            if transport == "websocket":
                # The notice comes in the encoding of the first message.
                latecomer.send(close=wire.CloseRequest())
            assert latecomer.receive().WhichOneof("result") == "draining"

        reply = leaving.Step(step_request(unary, [[5, 5]]))
        assert (reply.draining, actions(reply)) == (True, [[5, 5]])
        snapshots = [*leaving.Close(wire.CloseRequest(handles=unary, want_snapshots=True)).snapshots]
        snapshots += play.call(close=wire.CloseRequest(handles=streamed, want_snapshots=True)).close.snapshots
        assert server.process.wait(60) == 0
    assert step(stub, open_games(stub, snapshots=snapshots), [[1, 1]] * 2) == [[6, 6], [2, 2]]


@pytest.mark.parametrize(("grace_period", "second_signal"), [(0.3, None), (FOR_EVER, signal.SIGTERM)])
def test_games_that_stay_are_waited_for_until_the_grace_period_or_another_signal(policies, grace_period, second_signal):
    with Server(policies / "adder.onnx", "--grace-period", grace_period) as server:
        open_games(connect(server), count=2)
        server.process.terminate()
        wait_until(lambda: "draining" in server.log())
        if second_signal:
            server.process.send_signal(second_signal)
        assert server.process.wait(60) == 0
        assert "2 games did not leave" in server.log()
