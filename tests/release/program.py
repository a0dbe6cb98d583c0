"""A user's program, written against the first release. Usage: python program.py ADDRESS...

It pauses for a line of input in mid-episode, and then prints all that its agents did as JSON.
"""

import asyncio
import json
import sys

import numpy as np

import playcall

POLICY = "cartpole-memory@1"
SCRIPT = np.random.default_rng(0).normal(0, 0.05, (20, 3, 4))


async def play_awaited(addresses):
    async with playcall.aio.connect(addresses) as client, client.agent(POLICY, sample=True, seed=1) as agent:
        return [(await agent.step(rows[0])).action for rows in SCRIPT]


def refusal(call, *arguments):
    try:
        call(*arguments)
    except playcall.PlaycallError as error:
        return type(error).__name__
    return None


def play(addresses):
    played = {"awaited": asyncio.run(play_awaited(addresses)), "agent": [], "agents": [], "act": []}
    with playcall.connect(addresses) as client:
        played["policies"] = [policy.name for policy in client.policies()]
        played["game"] = client.describe(POLICY).spec.game.id
        agent, agents, state = client.agent(POLICY, sample=True, seed=1), client.agents(POLICY, 3), None
        played["refusals"] = [refusal(client.agent, "missing"), refusal(agent.step, [0, 0])]
        for number, rows in enumerate(SCRIPT):
            if number == 5:
                saved = agent.snapshot().to_bytes()
                agent.close()
                agent = client.agent(POLICY, snapshot=playcall.Snapshot.from_bytes(saved))
            if number == 10:
                print(playcall.__file__, flush=True)
                input()
            played["agent"].append(agent.step(rows[0], 1).action)
            played["agents"].append(agents.step(rows, [1, 1, 1], [number == 15, False, False]).action.tolist())
            decision = client.act(POLICY, rows, state=state)
            state = decision.state
            played["act"].append(decision.action.tolist())
        agent.close(1, episode_end=True)
        agents.close([1, 1, 1], [True] * 3)
    return played


if __name__ == "__main__":
    print(json.dumps(play(sys.argv[1:])))
