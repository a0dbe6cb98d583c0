from tests.support.processes import python

GAME = """
import os, sys, playcall
client = playcall.connect(sys.argv[1], timeout=5)
agent, group = client.agent("adder"), client.group("adder")
group.submit("npc", [100, 100])
agent.step([1, 2])
if not os.fork():
    for call in (lambda: agent.step([100, 100]), group.poll):
        try:
            call()
        except playcall.BadInput as error:
            print(error, flush=True)
    client.close()
    os._exit(0)
os.wait()
print(agent.step([1, 2]).action)
"""


def test_a_forked_child_cannot_step_or_close_its_parents_games(server):
    ran = python("-c", GAME, server.websocket_address)
    refusal = "this client was connected before the process forked; connect again in the child"
    assert ran.stdout.splitlines() == [refusal, refusal, "[2. 4.]"], ran.stderr
