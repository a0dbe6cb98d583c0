"""Uses each of the client's dependencies, against every address that it is given. It plays the "adder" policy."""

import asyncio
import sys

import playcall
import playcall.aio
from playcall.formats.text import decode


async def resume(address, snapshot):
    async with playcall.aio.connect(address) as client, client.agent("adder", snapshot=snapshot) as agent:
        return (await agent.step([3, 4])).action.tolist()


for address in sys.argv[1:]:
    with playcall.connect(address) as client:
        with client.agent("adder") as agent:
            first = agent.step([1, 2]).action.tolist()
            saved = playcall.Snapshot.from_bytes(agent.snapshot().to_bytes())
            second = agent.step([3, 4]).action.tolist()
        assert asyncio.run(resume(address, saved)) == second != first
        assert client.act("adder", [[1, 2]]).action.tolist() == [first]
        with client.group("adder") as group:
            group.submit("npc", [1, 2])
            assert group.poll(timeout=30)["npc"].action.tolist() == first
        try:
            client.describe("nobody")
        except playcall.UnknownPolicy:
            print(decode("played".encode("utf-16")))
