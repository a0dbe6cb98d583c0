"""One running game, and the socket to it. A message is a 4-byte little-endian length, and then that much JSON."""

import json
import socket
import sys
import time
from contextlib import suppress
from typing import Any

from playcall.errors import BadInput
from playcall.games.adapters.failures import GameFailed
from playcall.games.adapters.godot.launching import EDITOR, POLL_SECONDS, Launch, failure
from playcall.games.programs import Program

_LONGEST_MESSAGE = 2**30
_SECONDS_TO_EXIT = 2
_IF_SLOW = 'a slow game needs a longer "game.timeout" to train, or the option "timeout" to play'


class Connection:
    """Starting and waiting are separate calls, so that several games can work at the same time:

    connection = Connection(launch, seed)   # starts the game
    info = connection.greet()               # waits for it, and returns its `env_info`
    connection.send({"type": "reset"})
    reply = connection.receive()
    connection.close()

    Any failure ends the game, and raises GameFailed with the game's last output.
    """

    def __init__(self, launch: Launch, seed: int, *, pictures: bool = False) -> None:
        self._name, self._timeout = f'game "{launch.id}"', launch.timeout
        self._program: Program | None = None
        self._socket: socket.socket | None = None
        self._info: dict[str, Any] | None = None
        port = launch.port if launch.id == EDITOR else 0
        try:
            self._listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise BadInput(f"cannot listen for {self._name} on port {port}: {error.strerror}") from None
        if launch.id == EDITOR:
            print(f"Press Play in the Godot editor; waiting on port {port}", file=sys.stderr)
            return
        try:
            self._program = Program(launch.command(self._listener.getsockname()[1], seed, pictures=pictures))
        except BaseException:
            self._listener.close()
            raise

    def greet(self) -> dict[str, Any]:
        if self._info is None:
            self._accept()
            self.send({"type": "handshake", "major_version": "0", "minor_version": "7"})
            self._info = self.ask({"type": "env_info"})
        return self._info

    def ask(self, message: dict[str, Any]) -> dict[str, Any]:
        self.send(message)
        return self.receive()

    def send(self, message: dict[str, Any]) -> None:
        assert self._socket
        data = json.dumps(message).encode()
        try:
            self._socket.sendall(len(data).to_bytes(4, "little") + data)
        except OSError as error:
            raise self._lost(error) from None

    def receive(self) -> dict[str, Any]:
        if (length := int.from_bytes(self._read(4), "little")) > _LONGEST_MESSAGE:
            raise self.fail("does not speak the protocol of Godot RL Agents")
        data = self._read(length)
        try:
            message = json.loads(data)
        except json.JSONDecodeError as error:
            # Godot before 4.5 writes a number that is not finite as `nan` or `inf`.
            near = error.doc[max(error.pos - 30, 0) : error.pos + 30]
            raise self.fail(f"sent a message that is not JSON, near {near!r}") from None
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            raise self.fail("sent a message that is not a JSON object")
        return message

    def fail(self, what: str) -> GameFailed:
        """Ends the game before the socket, as the errors that a game prints on losing it would hide the cause."""
        error = failure(f"{self._name} {what}", self._program)
        self.close()
        return error

    def close(self) -> None:
        self._listener.close()
        connected, self._socket = self._socket, None
        try:
            if connected:
                with connected, suppress(OSError):
                    connected.sendall(b'\x11\0\0\0{"type": "close"}')
                    self._await_exit()
        finally:
            if self._program:
                self._program.close()

    def _accept(self) -> None:
        deadline = time.monotonic() + self._timeout
        self._listener.settimeout(POLL_SECONDS)
        while self._socket is None:
            try:
                self._socket, _ = self._listener.accept()
            except TimeoutError:
                if self._program and not self._program.running:
                    raise self.fail(f"{self._program.ending} before it connected") from None
                if time.monotonic() > deadline:
                    raise self.fail(
                        f"did not connect within {self._timeout:g} s; its scene needs a Sync node in training mode, "
                        f"with no ONNX model, and {_IF_SLOW}"
                    ) from None
        self._listener.close()
        self._socket.settimeout(self._timeout)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _read(self, count: int) -> bytearray:
        assert self._socket
        data = bytearray()
        try:
            while len(data) < count:
                if not (part := self._socket.recv(min(count - len(data), 2**18))):
                    raise ConnectionResetError
                data += part
        except OSError as error:
            raise self._lost(error) from None
        return data

    def _lost(self, error: OSError) -> GameFailed:
        if isinstance(error, TimeoutError):
            return self.fail(f"did not answer within {self._timeout:g} s; {_IF_SLOW}")
        self._await_exit()
        program = self._program
        return self.fail(program.ending if program and not program.running else "closed its connection")

    def _await_exit(self) -> None:
        deadline = time.monotonic() + _SECONDS_TO_EXIT
        while self._program and self._program.running and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS / 5)
