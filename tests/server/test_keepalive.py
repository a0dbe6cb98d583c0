"""Pings, seen from a bare HTTP/2 connection and from a client that has frozen."""

import os
import signal
import socket
import subprocess
import sys

from tests.support.servers import Server
from tests.support.wire import Play, actions, connect, step_request, wait_until

SETTINGS, PING, GOAWAY, ACK = 4, 6, 7, 1
HASTE = """
from playcall_server.transport import websocket
from playcall_server.transport.grpc_server import OPTIONS as GRPC_OPTIONS
websocket.PING_SECONDS = websocket.PONG_SECONDS = 2
GRPC_OPTIONS |= {name: value // 10 for name, value in GRPC_OPTIONS.items() if name.endswith("timeout_ms")}
GRPC_OPTIONS["grpc.keepalive_time_ms"] //= 100
"""
HOLD_A_GAME = """
import sys, threading, types
from tests.support.wire import Play, connect
play = Play(connect(types.SimpleNamespace(address=sys.argv[1], websocket_address=sys.argv[2]), sys.argv[3]))
play.open()
play.receive()
"""


def frame(kind, payload=b""):
    return len(payload).to_bytes(3) + bytes([kind, 0]) + bytes(4) + payload


def test_a_client_may_ping_as_often_as_it_likes(server):
    host, port = server.address.split(":")
    with socket.create_connection((host, int(port)), timeout=30) as connection, connection.makefile("rb") as frames:
        connection.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(SETTINGS))
        for number in range(20):
            connection.sendall(frame(PING, number.to_bytes(8)))
            received = None
            while received != (PING, ACK, number.to_bytes(8)):
                header = frames.read(9)
                received = header[3], header[4], frames.read(int.from_bytes(header[:3]))
                assert received[0] != GOAWAY


def test_a_client_that_vanishes_loses_its_games_and_one_that_pauses_does_not(policies, tmp_path, transport):
    (tmp_path / "sitecustomize.py").write_text(HASTE)
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    with Server(policies / "adder.onnx", env=env) as server, Play(connect(server, transport)) as paused:
        handles = paused.open()
        with subprocess.Popen(
            [sys.executable, "-c", HOLD_A_GAME, server.address, server.websocket_address, transport]
        ) as client:
            try:
                wait_until(lambda: server.metric("playcall_open_games") == 2)
                client.send_signal(signal.SIGSTOP)
                wait_until(lambda: server.metric("playcall_open_games") == 1)
            finally:
                client.kill()
        assert actions(paused.call(step=step_request(handles, [[1, 1]])).step) == [[1, 1]]
