"""Lets a test work the Python client's AgentGroup. ../README.md describes the lines that go in and out.

With --asyncio it is the group of playcall.aio. An address that is a folder is loaded into this process.
"""

import asyncio
import json
import math
import sys
from contextlib import AsyncExitStack
from inspect import isawaitable
from pathlib import Path

import numpy as np

import playcall
import playcall.aio
import playcall_server
from playcall.formats.reasons import error_to_proto
from playcall.v1.policy_service_pb2 import Reason


class Fields:
    def __init__(self, line):
        self._fields = iter(line.removesuffix("\n").split("\t"))

    def text(self):
        return next(self._fields)

    def number(self):
        return float(self.text())

    def list_of(self, read):
        return [read() for _ in range(int(self.text()))]

    def observation(self, lists=()):
        members = dict(self.list_of(self._member))
        for space in lists:
            if space.name in members and not members[space.name].size % math.prod(space.shape[1:]):
                members[space.name] = members[space.name].reshape(-1, *space.shape[1:])
        return members.get("", members or None)

    def _member(self):
        name, dtype = self.text(), np.uint8 if self.number() else np.float32
        # The tests' only members of one number have no shape.
        return name, np.array(self.list_of(self.number), dtype).squeeze()


class Commands:
    def __init__(self, stack, connect):
        self._stack, self._connect = stack, connect

    async def open(self, fields):
        self._policy, addresses = fields.text(), fields.list_of(fields.text)
        sample, seed = {"": None, "0": False, "1": True}[fields.text()], fields.text()
        timeouts = {name: fields.number() / 1000 for name in ("hang_timeout", "failover_timeout")}
        token, ca, cert, key = (fields.text() or None for _ in range(4))
        plaintext = bool(fields.number())
        tls = playcall.Tls(ca=ca, cert=cert, key=key) if ca else False
        if addresses and Path(addresses[0]).is_dir():
            client = playcall_server.load(*addresses)
        else:
            client = self._connect(addresses or None, token=token, tls=tls, allow_plaintext_token=plaintext, **timeouts)
        async with AsyncExitStack() as opened:
            self._client = await _entered(opened, client)
            self._group = await _entered(
                opened, self._client.group(self._policy, sample=sample, seed=int(seed) if seed else None)
            )
            self._lists = self._group.policy.spec.lists
            self._stack.push_async_exit(opened.pop_all())

    async def describe(self, _):
        policy = await _result(self._client.describe(self._policy))
        spaces = {
            kind: [{"name": space.name, "shape": space.shape} for space in getattr(policy.spec, kind)]
            for kind in ("observations", "actions", "outputs")
        }
        return {"name": policy.name, "version": policy.version, **spaces}

    async def submit(self, fields):
        step = fields.text(), fields.observation(self._lists), fields.number()
        outputs, path = fields.list_of(fields.text), fields.text()
        self._group.submit(*step, outputs=outputs, snapshot=playcall.Snapshot.load(path) if path else None)

    async def finish(self, fields):
        self._group.finish(fields.text(), fields.number(), final_observation=fields.observation(self._lists))

    async def demonstrate(self, fields):
        step = fields.text(), fields.observation(self._lists), fields.number()
        self._group.submit(*step, action=fields.observation(), outputs=fields.list_of(fields.text))

    async def finish_with_stats(self, fields):
        key, reward, final = fields.text(), fields.number(), fields.observation(self._lists)
        stats = dict(fields.list_of(lambda: (fields.text(), fields.number())))
        self._group.finish(key, reward, final_observation=final, stats=stats)

    async def parameters(self, _):
        return {"parameters": self._group.parameters}

    async def poll(self, fields):
        decisions = await _result(self._group.poll(timeout=fields.number() / 1000))
        return {
            "decisions": {key: _decision(decision) for key, decision in decisions.items()},
            "errors": {key: _error(error) for key, error in self._group.errors.items()},
            "skipped": self._group.skipped,
        }

    async def save(self, fields):
        (await _result(self._group.snapshot(fields.text()))).save(fields.text())

    async def close(self, _):
        await self._stack.aclose()


async def _result(returned):
    return await returned if isawaitable(returned) else returned


async def _entered(stack, manager):
    return await stack.enter_async_context(manager) if isawaitable(manager) else stack.enter_context(manager)


def _decision(decision):
    outputs = {name: np.ravel(output).tolist() for name, output in decision.outputs.items()}
    members = decision.action if isinstance(decision.action, dict) else {"": decision.action}
    action = {name: np.ravel(member).tolist() for name, member in members.items()}
    return {"action": action, "outputs": outputs, "version": decision.version}


def _error(error):
    match error:
        case playcall.AccessDenied():
            reason = "UNAUTHENTICATED"
        case playcall.Unavailable():
            reason = "UNAVAILABLE"
        case _:
            reason = Reason.Name(error_to_proto(error).reason).removeprefix("REASON_")
    return {"reason": reason, "message": str(error)}


async def main(connect):
    sys.stdin.reconfigure(encoding="utf-8")
    async with AsyncExitStack() as stack:
        commands = Commands(stack, connect)
        # The event loop runs between commands, as it does between a game's frames.
        while line := await asyncio.to_thread(sys.stdin.readline):
            fields = Fields(line)
            try:
                reply = await getattr(commands, fields.text())(fields) or {}
            except playcall.PlaycallError as error:
                reply = {"error": _error(error)}
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    asyncio.run(main(playcall.aio.connect if "--asyncio" in sys.argv else playcall.connect))
