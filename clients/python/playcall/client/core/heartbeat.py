"""Tells a server that hangs from one that is only slow."""

# Often enough that a proxy does not end the stream as idle.
_IDLE_SECONDS = 15.0
_SHARE_BEFORE_PROBE = 0.2


class Heartbeat:
    """A silent server is sent a probe, which it answers at once however long its policies take."""

    def __init__(self, hang_timeout: float) -> None:
        self.hang_timeout = hang_timeout
        self.probe_due = True
        self.probing = True
        self._idle = 0.0
        self._waited = 0.0

    @property
    def stopped(self) -> bool:
        return self._waited > self.hang_timeout

    def heard(self) -> None:
        self.probing = False
        self._idle = self._waited = 0.0

    def tick(self, seconds: float, awaiting_reply: bool) -> None:
        if awaiting_reply or self.probing:
            self._waited += seconds
        else:
            self._idle += seconds
        overdue = self._waited > _SHARE_BEFORE_PROBE * self.hang_timeout or self._idle > _IDLE_SECONDS
        if overdue and not self.probing:
            self.probe_due = self.probing = True
