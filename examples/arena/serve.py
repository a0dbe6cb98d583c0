"""Serves the arena's page, and a policy for it, until Ctrl+C."""

import argparse
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from functools import partial
from http import HTTPStatus
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HERE = Path(__file__).parent
BROWSER_CLIENT = HERE / "vendor/playcall.js"
HOST = "127.0.0.1"
PAGE_PORT = 8080
WEBSOCKET_PORT = 50052


class ArenaFiles(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        # So that a reload shows an edit.
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def page_server(port: int) -> ThreadingHTTPServer:
    """Listens at once, and answers from a thread of its own until `shutdown`."""
    server = ThreadingHTTPServer((HOST, port), partial(ArenaFiles, directory=HERE))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def free_port(preferred: int) -> int:
    with suppress(OSError), socket.create_server((HOST, preferred)) as probe:
        return int(probe.getsockname()[1])
    return free_port(0)


def is_ready(metrics: str) -> bool:
    with suppress(OSError), closing(HTTPConnection(metrics, timeout=5)) as connection:
        connection.request("GET", "/readyz")
        return connection.getresponse().status == HTTPStatus.OK
    return False


def serve(policies: list[str], page_port: int, websocket_port: int) -> int:
    if not BROWSER_CLIENT.exists():
        sys.exit("the JavaScript client is not built; run `npm ci` in clients/node")
    page_port, websocket = page_server(free_port(page_port)).server_port, f"{HOST}:{free_port(websocket_port)}"
    origins = [f"--allow-origin=http://{host}:{page_port}" for host in (HOST, "localhost")]
    metrics = f"{HOST}:{free_port(0)}"
    listen = ["--websocket-listen", websocket, "--listen", f"{HOST}:0", "--metrics-listen", metrics]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with subprocess.Popen([sys.executable, "-m", "playcall_server", *policies, *listen, *origins]) as server:
        try:
            while not is_ready(metrics):
                if server.poll() is not None:
                    return server.returncode
                time.sleep(0.1)
            print(f"The arena is at http://{HOST}:{page_port}/?server=ws://{websocket} (Ctrl+C stops it)", flush=True)
            return server.wait()
        except KeyboardInterrupt:
            return 0
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policies", nargs="*", default=[str(HERE / "arena.onnx")], help="as for playcall-server")
    parser.add_argument("--page-port", type=int, default=PAGE_PORT, help="if it is taken, a free one is used")
    parser.add_argument("--websocket-port", type=int, default=WEBSOCKET_PORT, help="likewise")
    sys.exit(serve(**vars(parser.parse_args())))
