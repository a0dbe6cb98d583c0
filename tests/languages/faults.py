import signal
from contextlib import contextmanager

import psutil

from tests.support.wire import wait_until


@contextmanager
def paused(server):
    """The server hangs, with its connections open."""
    server.process.send_signal(signal.SIGSTOP)
    try:
        wait_until(lambda: psutil.Process(server.process.pid).status() == psutil.STATUS_STOPPED)
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)
