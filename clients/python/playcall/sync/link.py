"""Drives the core for callers on any number of threads: it keeps the time, looks names up and opens streams."""

import threading
from typing import Any, TypeVar

from playcall.core.fleet import LOOK_UP_SECONDS, TICK_SECONDS
from playcall.core.jobs import Job
from playcall.errors import PlaycallError
from playcall.sync.stream import Stream
from playcall.transport import Settings

T = TypeVar("T")


class Link:
    def __init__(self, settings: Settings) -> None:
        self.fleet = settings.fleet()
        self._settings = settings
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._streams: list[Stream] = []
        self._look_up()
        self._dial()
        self._keeper = threading.Thread(target=self._keep_streams, daemon=True)
        self._keeper.start()
        # Apart from the keeper, so that a slow resolver delays no failover.
        threading.Thread(target=self._keep_looking_up, daemon=True).start()
        try:
            self.run(Job(self.fleet.connected(settings.wait)), settings.connect_timeout)
        except BaseException:
            self.close()
            raise

    def start(self, job: Job[Any]) -> None:
        with self._lock:
            job.start()

    def run(self, job: Job[T], timeout: float | None = None) -> T:
        seconds = self._settings.patience(timeout)
        finished = threading.Lock()
        finished.acquire()
        job.wake = finished.release
        self.start(job)
        try:
            if not finished.acquire(timeout=seconds):
                raise self._settings.timed_out(seconds)
        except BaseException:
            job.abandoned = True
            raise
        return job.result()

    def close(self) -> None:
        with self._lock:
            self.fleet.close()
        self._closed.set()
        self._keeper.join()

    def _keep_streams(self) -> None:
        while not self._closed.wait(TICK_SECONDS):
            with self._lock:
                self.fleet.tick()
            self._hang_up()
            self._dial()
        self._hang_up()

    def _dial(self) -> None:
        with self._lock:
            dials = self.fleet.dials()
        for target, session in dials:
            try:
                self._streams.append(Stream(self._settings, target, session, self._lock))
            except PlaycallError as error:
                with self._lock:
                    session.end(error)

    def _hang_up(self) -> None:
        for stream in [stream for stream in self._streams if stream.session.ended is not None]:
            self._streams.remove(stream)
            stream.close()

    def _keep_looking_up(self) -> None:
        while not self._closed.wait(LOOK_UP_SECONDS):
            with self._lock:
                wanted = self.fleet.wants_look_up
            if wanted:
                self._look_up()

    def _look_up(self) -> None:
        targets = self._settings.addresses.resolve()
        with self._lock:
            self.fleet.locate(targets)
