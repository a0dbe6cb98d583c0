"""Lets Ctrl-C and SIGTERM wait for the end of a round, where the run can be saved exactly."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


class Interrupted(KeyboardInterrupt):
    """A signal stopped the run, which was saved first."""

    def __init__(self, number: int, steps: int) -> None:
        super().__init__(f"{signal.Signals(number).name} stopped the run, which was saved at step {steps:,}")
        self.number = number


@contextmanager
def exit_when_interrupted() -> Iterator[None]:
    """For a command, whose exit status names the signal."""
    try:
        yield
    except Interrupted as interrupt:
        raise SystemExit(128 + interrupt.number) from None


@contextmanager
def deferred_interrupts() -> Iterator[Callable[[], int]]:
    """Gives a function that returns the signal received so far, or 0. A second Ctrl-C is not deferred."""
    received = 0

    def note(number: int, _: FrameType | None) -> None:
        nonlocal received
        if received == number == signal.SIGINT:
            raise KeyboardInterrupt
        received = number

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, note) for number in numbers}
    try:
        yield lambda: received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
