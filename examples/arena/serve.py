"""Serves the arena's page, and a policy for it, until Ctrl+C."""

import argparse
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HERE = Path(__file__).parent
BROWSER_CLIENT = HERE.parents[1] / "clients/node/dist/browser.js"
HOST = "127.0.0.1"
PAGE_PORT = 8080
WEBSOCKET_PORT = 50052


class ArenaFiles(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        return str(BROWSER_CLIENT) if path == "/playcall.js" else super().translate_path(path)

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


def serve(policies: list[str], page_port: int, websocket_port: int) -> int:
    if not BROWSER_CLIENT.exists():
        sys.exit("the JavaScript client is not built; run `npm ci` in clients/node")
    page_port, websocket = page_server(free_port(page_port)).server_port, f"{HOST}:{free_port(websocket_port)}"
    origins = [f"--allow-origin=http://{host}:{page_port}" for host in (HOST, "localhost")]
    listen = ["--websocket-listen", websocket, "--listen", f"{HOST}:0", "--metrics-listen", f"{HOST}:0"]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with subprocess.Popen([sys.executable, "-m", "playcall_server", *policies, *listen, *origins]) as server:
        try:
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
