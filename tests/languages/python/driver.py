"""Lets a test work the Python client's AgentGroup. ../README.md describes the lines that go in and out."""

import json
import sys
from contextlib import ExitStack

import numpy as np

import playcall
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

    def observation(self):
        members = dict(self.list_of(self._member))
        return members.get("", members or None)

    def _member(self):
        name, dtype = self.text(), np.uint8 if self.number() else np.float32
        # The tests' only members of one number have no shape.
        return name, np.array(self.list_of(self.number), dtype).squeeze()


class Commands:
    def __init__(self, stack):
        self._stack = stack

    def open(self, fields):
        self._policy, addresses = fields.text(), fields.list_of(fields.text)
        sample, seed = bool(fields.number()), int(fields.text())
        timeouts = {name: fields.number() / 1000 for name in ("hang_timeout", "failover_timeout")}
        token, ca, cert, key = (fields.text() or None for _ in range(4))
        tls = playcall.Tls(ca=ca, cert=cert, key=key) if ca else False
        self._client = self._stack.enter_context(playcall.connect(addresses, token=token, tls=tls, **timeouts))
        self._group = self._stack.enter_context(self._client.group(self._policy, sample=sample, seed=seed))

    def describe(self, _):
        policy = self._client.describe(self._policy)
        spaces = {
            kind: [{"name": space.name, "shape": space.shape} for space in getattr(policy.spec, kind)]
            for kind in ("observations", "actions", "outputs")
        }
        return {"name": policy.name, "version": policy.version, **spaces}

    def submit(self, fields):
        step = fields.text(), fields.observation(), fields.number()
        outputs, path = fields.list_of(fields.text), fields.text()
        self._group.submit(*step, outputs=outputs, snapshot=playcall.Snapshot.load(path) if path else None)

    def finish(self, fields):
        self._group.finish(fields.text(), fields.number(), final_observation=fields.observation())

    def poll(self, fields):
        decisions = self._group.poll(timeout=fields.number() / 1000)
        return {
            "decisions": {key: _decision(decision) for key, decision in decisions.items()},
            "errors": {key: _error(error) for key, error in self._group.errors.items()},
            "skipped": self._group.skipped,
        }

    def save(self, fields):
        self._group.snapshot(fields.text()).save(fields.text())

    def close(self, _):
        self._stack.close()


def _decision(decision):
    outputs = {name: np.ravel(output).tolist() for name, output in decision.outputs.items()}
    return {"action": {"": np.ravel(decision.action).tolist()}, "outputs": outputs, "version": decision.version}


def _error(error):
    match error:
        case playcall.AccessDenied():
            reason = "UNAUTHENTICATED"
        case playcall.Unavailable():
            reason = "UNAVAILABLE"
        case _:
            reason = Reason.Name(error_to_proto(error).reason).removeprefix("REASON_")
    return {"reason": reason, "message": str(error)}


def main():
    sys.stdin.reconfigure(encoding="utf-8")
    with ExitStack() as stack:
        commands = Commands(stack)
        for fields in map(Fields, sys.stdin):
            try:
                reply = getattr(commands, fields.text())(fields) or {}
            except playcall.PlaycallError as error:
                reply = {"error": _error(error)}
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
