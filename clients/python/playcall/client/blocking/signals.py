"""Keeps Ctrl-C from leaving a blocking client half way through a change to its state.

Python runs a signal handler on the main thread, between any two instructions, and the handler may raise. So while a
client is open, the program's handlers are wrapped. A signal that arrives inside the client is deferred until the
client next waits or has returned. A step pays nothing for this, because the wrapper looks at the stack.
"""

import inspect
import signal
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar
from weakref import WeakSet

T = TypeVar("T")

# The signals whose handlers commonly raise.
_SIGNALS = [signal.SIGINT, signal.SIGTERM] + ([] if sys.platform == "win32" else [signal.SIGALRM])
_RESEND_SECONDS = 0.001
# A program can replace its handlers at any time, as a notebook does for each cell. Checking takes microseconds.
_CHECK_SECONDS = 0.01

_clients: WeakSet[object] = WeakSet()
_deferred: dict[int, "_DeferringHandler"] = {}
# Held while a signal is sent again, so that one which has just been handled is not.
_sending = threading.RLock()
_next_check = 0.0


class _DeferringHandler:
    def __init__(self, original: Callable[[int, FrameType | None], object]) -> None:
        self.original = original

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if not _is_inside_client(frame):
            self.run(number, frame)
        elif number not in _deferred:
            _deferred[number] = self
            threading.Thread(target=_resend, args=[number], daemon=True).start()

    def run(self, number: int, frame: FrameType | None) -> None:
        with _sending:
            _deferred.pop(number, None)
        self.original(number, frame)


def protect(client: object) -> None:
    _clients.add(client)
    _update_handlers()


def release(client: object) -> None:
    """The program gets its own handlers back when its last client is released."""
    _clients.discard(client)
    _update_handlers()


def deliver() -> None:
    """Runs the handlers of deferred signals. Call it only where an exception does no harm."""
    if time.monotonic() >= _next_check:
        _update_handlers()
    if _deferred and _on_main_thread():
        for number in _SIGNALS:
            if handler := _deferred.get(number):
                handler.run(number, inspect.currentframe())


def interruptible(wait: Callable[..., T], *arguments: Any) -> T:
    """Calls a function that blocks, during which signals are handled at once."""
    deliver()
    return wait(*arguments)


def _is_inside_client(frame: FrameType | None) -> bool:
    while frame is not None and frame.f_code is not interruptible.__code__:
        if frame.f_globals.get("__name__", "").startswith("playcall.client.") and frame.f_globals is not globals():
            return True
        frame = frame.f_back
    return False


def _resend(number: int) -> None:
    """Repeats a deferred signal until it is handled, because the call may return without waiting again."""
    while number in _deferred:
        time.sleep(_RESEND_SECONDS)
        with _sending:
            if number not in _deferred:
                return
            handler = signal.getsignal(number)
            if not isinstance(handler, _DeferringHandler):
                del _deferred[number]
            if not callable(handler):
                return
            if sys.platform == "win32":
                signal.raise_signal(number)
            else:
                signal.pthread_kill(threading.main_thread().ident or 0, number)


def _update_handlers() -> None:
    global _next_check
    if not _on_main_thread():
        return
    _next_check = time.monotonic() + _CHECK_SECONDS
    for number in _SIGNALS:
        handler = signal.getsignal(number)
        if isinstance(handler, _DeferringHandler):
            if not _clients:
                signal.signal(number, handler.original)
        elif callable(handler) and _clients:
            signal.signal(number, _DeferringHandler(handler))


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
