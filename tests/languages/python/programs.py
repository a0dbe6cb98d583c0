import sys

TRANSPORTS = ("grpc", "websocket")


def driver():
    return [sys.executable, "-m", "tests.languages.python.driver"]


def npcs():
    return [sys.executable, "-m", "benchmarks.npcs.game"]
