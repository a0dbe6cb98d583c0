"""The client's decisions about time, driven tick by tick with no server."""

from functools import partial
from itertools import pairwise

from playcall.client.addresses import Target
from playcall.client.core.connection import Connection, NoServer
from playcall.client.core.messages import PendingCall
from playcall.client.core.pool import TICK_SECONDS, ReplicaPool
from playcall.client.core.tasks import RunQueue, Task
from playcall.v1 import policy_service_pb2 as wire


def dial_times(seconds):
    pool, times = ReplicaPool("down", failover_timeout=20, hang_timeout=5), []
    pool.locate([Target("down", "down")])
    for tick in range(round(seconds / TICK_SECONDS)):
        for connection in pool.dials():
            times.append(tick * TICK_SECONDS)
            connection.end(NoServer("refused"))
        pool.tick()
    return times


def test_a_replica_that_is_down_is_dialled_ever_less_often_and_never_in_step():
    pauses = [later - earlier for earlier, later in pairwise(dial_times(120))]
    assert pauses[0] < 0.3
    assert all(1 <= pause < 2.3 for pause in pauses[10:])
    assert dial_times(120) != dial_times(120)


def test_a_slow_answer_is_awaited_for_as_long_as_probes_are_answered():
    connection = Connection(Target("slow", "slow"), hang_timeout=5, tasks=RunQueue(), changed=lambda: None)

    def act():
        yield partial(connection.send, PendingCall(wire.PlayRequest(act=wire.ActRequest())))

    task = Task(act())
    task.start()

    def pass_time(seconds, answering):
        for _ in range(seconds):
            connection.tick(1)
            while message := connection.next_message():
                if wire.PlayRequest.FromString(b"".join(message)).HasField("close") and answering:
                    connection.receive(wire.PlayResponse(close=wire.CloseResponse()).SerializeToString())

    pass_time(60, answering=True)
    assert connection.usable and task.error is None
    pass_time(6, answering=False)
    assert str(task.error) == "the server at slow was silent for 5 s"
