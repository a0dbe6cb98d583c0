"""Any language's client, worked through its driver. README.md describes the lines that go in and out."""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.languages.builds import ROOT, local_files

# Long enough that a busy machine never reaches it.
PATIENCE_MS = 120_000
NO_PEMS = ("", "", "")


class DriverError(Exception):
    """The client's own error, whether it was raised or reported for a key."""

    def __init__(self, reason, message, rows=()):
        super().__init__(f"{reason}: {message}")
        self.reason, self.message, self.rows = reason, message, rows


class Polled(NamedTuple):
    decisions: dict
    errors: dict
    skipped: int

    @property
    def actions(self):
        """Each key's single action, as a flat list."""
        return {key: np.float32(decision["action"][""]).tolist() for key, decision in self.decisions.items()}


class Turn(NamedTuple):
    observation: list | dict
    reward: float = 0
    episode_start: bool = False
    final_observation: list | dict | None = None


class Ending(NamedTuple):
    reward: float = 0
    episode_end: bool = False
    final_observation: list | dict | None = None


class Driver:
    """An observation is a list of floats, or a dictionary of such lists and of bytes."""

    def __init__(self, command, transport="grpc"):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(command, cwd=ROOT, encoding="utf-8", **pipes)
        self._transport = transport
        self._open = self._in_a_call = False

    def stop(self):
        """The exit status, once the client has let its process end."""
        try:
            self._process.communicate(timeout=60)
        finally:
            self._process.kill()
        return self._process.wait()

    def _call(self, *call):
        self._in_a_call = True
        print("\t".join(map(str, _fields(call))), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        assert line, f"the driver ended with status {self._process.wait()}"
        self._in_a_call = False
        reply = json.loads(line)
        if "error" in reply:
            raise DriverError(**reply["error"])
        return reply


class AgentsDriver(Driver):
    def open(
        self,
        policy,
        addresses,
        *,
        count=1,
        sample=None,
        seed=0,
        snapshot_every_step=False,
        timeout_ms=60_000,
        token="",
        pems=NO_PEMS,
    ):
        access = token.replace("\n", "\v"), *pems, False
        self._call(
            "open_agents", policy, addresses, sample, seed, None, None, access, count, snapshot_every_step, timeout_ms
        )

    def step(self, turns, outputs=()):
        turns = [(_members(seen), reward, start, _members(final)) for seen, reward, start, final in turns]
        return self._call("step", turns, list(outputs))

    def close(self, endings):
        self._call("close_agents", [(reward, end, _members(final)) for reward, end, final in endings])


class GroupDriver(Driver):
    def address(self, server, *, secure=False):
        if isinstance(server, str):
            return server
        if self._transport in ("in-process", "local"):
            return server.arguments[0]
        if self._transport == "grpc":
            return server.address
        return server.websocket_address.replace("ws://", "wss://") if secure else server.websocket_address

    def open(
        self,
        policy,
        *servers,
        sample=None,
        seed=0,
        hang_timeout_ms=PATIENCE_MS,
        failover_timeout_ms=PATIENCE_MS,
        token="",
        pems=NO_PEMS,
        allow_plaintext_token=False,
    ):
        addresses = [self.address(server, secure=bool(pems[0])) for server in servers]
        if self._transport == "local":
            addresses = [local_files(Path(addresses[0]))[policy]]
        timeouts, access = (hang_timeout_ms, failover_timeout_ms), (token, *pems, allow_plaintext_token)
        self._call("open", policy, addresses, sample, seed, timeouts, access)
        self._open = True

    def describe(self):
        return self._call("describe")

    def submit(self, key, observation, reward=0, *, outputs=(), snapshot=""):
        self._call("submit", key, _members(observation), reward, list(outputs), snapshot)

    def demonstrate(self, key, observation, action, reward=0, *, outputs=()):
        self._call("demonstrate", key, _members(observation), reward, _members(action), list(outputs))

    def finish(self, key, reward=0, *, final_observation=None, stats=None):
        if stats is None:
            self._call("finish", key, reward, _members(final_observation))
        else:
            self._call("finish_with_stats", key, reward, _members(final_observation), list(stats.items()))

    def parameters(self):
        return self._call("parameters")["parameters"]

    def poll(self, timeout_ms=PATIENCE_MS):
        reply = self._call("poll", timeout_ms)
        errors = {key: DriverError(**error) for key, error in reply["errors"].items()}
        return Polled(reply["decisions"], errors, reply["skipped"])

    def actions(self, timeout_ms=PATIENCE_MS):
        """A poll in which nothing may fail."""
        polled = self.poll(timeout_ms)
        assert polled.errors == {}
        return polled.actions

    def step(self, key, observation, reward=0, **options):
        """One agent's `submit`, and then `actions`."""
        self.submit(key, observation, reward, **options)
        return self.actions()

    def save(self, key, path):
        self._call("save", key, path)

    def close(self):
        self._open = False
        self._call("close")

    def reset(self):
        """Leaves any open group, so that another test can open one."""
        if self._in_a_call:
            self._process.kill()
            raise AssertionError("the driver never answered its last call")
        if self._open:
            self.close()


def _members(observation):
    if observation is None:
        return []
    members = observation if isinstance(observation, dict) else {"": observation}
    return [(name, isinstance(numbers, bytes), list(numbers)) for name, numbers in members.items()]


def _fields(value):
    match value:
        case tuple():
            return [field for part in value for field in _fields(part)]
        case list():
            return [len(value), *_fields(tuple(value))]
        case None:
            return [""]
        case bool():
            return [int(value)]
        case float() if np.isnan(value):
            return ["NaN"]
    return [value]
