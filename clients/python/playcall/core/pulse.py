"""Tells a server that hangs from one that is only slow."""

# Often enough that a proxy does not end the stream as idle.
_IDLE_SECONDS = 15.0
_SHARE_BEFORE_PROBE = 0.2


class Pulse:
    """A silent server is sent a probe, which it answers at once however long its policies take."""

    def __init__(self, hang_timeout: float) -> None:
        self.hang_timeout = hang_timeout
        self.probe_due = True
        self._probing = True
        self._idle = 0.0
        self._kept_waiting = 0.0

    @property
    def stopped(self) -> bool:
        return self._kept_waiting > self.hang_timeout

    def heard(self) -> None:
        self._probing = False
        self._idle = self._kept_waiting = 0.0

    def tick(self, seconds: float, awaiting_reply: bool) -> None:
        if awaiting_reply or self._probing:
            self._kept_waiting += seconds
        else:
            self._idle += seconds
        overdue = self._kept_waiting > _SHARE_BEFORE_PROBE * self.hang_timeout or self._idle > _IDLE_SECONDS
        if overdue and not self._probing:
            self.probe_due = self._probing = True
