"""The client's decisions about time, driven tick by tick with no server."""

from itertools import pairwise

from playcall.core.fleet import TICK_SECONDS, Absent, Fleet, Target
from playcall.core.jobs import Job
from playcall.core.session import Session
from playcall.v1 import policy_service_pb2 as wire


def dial_times(seconds):
    fleet, times = Fleet("down", failover_timeout=20, hang_timeout=5), []
    fleet.locate([Target("down", "down")])
    for tick in range(round(seconds / TICK_SECONDS)):
        for _, session in fleet.dials():
            times.append(tick * TICK_SECONDS)
            session.end(Absent("refused"))
        fleet.tick()
    return times


def test_a_replica_that_is_down_is_dialled_ever_less_often_and_never_in_step():
    pauses = [later - earlier for earlier, later in pairwise(dial_times(120))]
    assert pauses[0] < 0.3
    assert all(1 <= pause < 2.3 for pause in pauses[10:])
    assert dial_times(120) != dial_times(120)


def test_a_slow_answer_is_awaited_for_as_long_as_probes_are_answered():
    session = Session("slow", hang_timeout=5, changed=lambda: None)
    job = Job(session.call(wire.PlayRequest(act=wire.ActRequest())))
    job.start()

    def pass_time(seconds, answering):
        for _ in range(seconds):
            session.tick(1)
            while session.can_send:
                if session.next_request().HasField("close") and answering:
                    session.receive(wire.PlayResponse(close=wire.CloseResponse()))

    pass_time(60, answering=True)
    assert session.usable and job.error is None
    pass_time(6, answering=False)
    assert str(job.error) == "the server at slow was silent for 5 s"
