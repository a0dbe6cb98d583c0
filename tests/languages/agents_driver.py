"""The Node and C++ `Agents` as processes that a test works one call at a time.

A call goes in as one line: JSON for Node, and for C++, which has no JSON parser, the same values in order as numbers.
One line of JSON comes back: a list of decisions, or an error.
"""

import json
import subprocess
from typing import Any, NamedTuple


class Options(NamedTuple):
    addresses: list[str]
    count: int = 1
    sample: bool | None = None
    seed: str = "0"  # As text, since a JavaScript number cannot hold 64 bits.
    snapshot_every_step: bool = False
    timeout_ms: int = 60_000
    token: str = ""
    tls: "Pems | None" = None


class Pems(NamedTuple):
    ca: str = ""
    cert: str = ""
    key: str = ""


class Turn(NamedTuple):
    """An observation is a dictionary of lists or bytes."""

    observation: dict[str, Any]
    reward: float = 0
    episode_start: bool = False
    final_observation: dict[str, Any] | None = None


class Ending(NamedTuple):
    reward: float = 0
    episode_end: bool = False
    final_observation: dict[str, Any] | None = None


class ClientError(Exception):
    def __init__(self, reason, message, rows):
        super().__init__(f"{reason}: {message}")
        self.rows = rows


class AgentsDriver:
    def __init__(self, command, write_call):
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self._write_call = write_call

    def open(self, policy, addresses, **options):
        self._call("open", policy, Options(addresses, **options))

    def step(self, turns, outputs=()):
        return self._call("step", turns, list(outputs))

    def close(self, endings):
        self._call("close", endings)

    def stop(self):
        """The exit status, once the client has let its process end."""
        try:
            self._process.communicate(timeout=60)
        finally:
            self._process.kill()
        return self._process.wait()

    def _call(self, *call):
        print(self._write_call(call), file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline())
        if isinstance(reply, dict):
            raise ClientError(**reply)
        return reply


def as_json(call):
    return json.dumps([_for_node(argument) for argument in call])


def as_numbers(call):
    return " ".join(str(number) for argument in call for number in _for_cpp(argument))


def _for_node(value):
    match value:
        case Options() | Pems() | Turn() | Ending():
            return {_camel_case(name): _for_node(field) for name, field in value._asdict().items()}
        case {"": single}:
            return _for_node(single)
        case dict():
            return {name: _for_node(member) for name, member in value.items()}
        case list():
            return [_for_node(item) for item in value]
        case bytes():
            return {"bytes": list(value)}
    return value


def _camel_case(name):
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def _for_cpp(value):
    """A record is its fields, and anything else of several parts is their count and then each of them."""
    match value:
        case Options(sample=bool(sample)):
            return _for_cpp(value._replace(sample=[sample]))
        case Options() | Turn() | Ending():
            return [number for field in value for number in _for_cpp(field)]
        case dict():
            members = [_for_cpp(name) + _for_cpp(isinstance(it, bytes)) + _for_cpp(it) for name, it in value.items()]
            return [len(value), *(number for member in members for number in member)]
        case list() | Pems() | bytes():
            return [len(value), *(number for item in value for number in _for_cpp(item))]
        case str():
            return _for_cpp(value.encode())
        case bool() | None:
            return [int(bool(value))]
    return [value]
