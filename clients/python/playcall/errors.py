"""Every failure that Playcall reports on purpose."""

from collections.abc import Iterable


class PlaycallError(Exception):
    """A failure whose message names its cause. `rows` are the games at fault, where only some are."""

    def __init__(self, message: str, rows: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.rows = tuple(int(row) for row in rows)


class BadInput(PlaycallError):
    """An argument, a tensor or a file is not what was expected. Nothing has changed."""


class UnknownPolicy(PlaycallError):
    """The server has no policy, or no version, of that name."""


class UnknownHandle(PlaycallError):
    """The game was never opened here, was closed, or has expired."""


class OutOfStep(PlaycallError):
    """A step number is neither the game's last one nor its next."""


class VersionGone(PlaycallError):
    """The policy version that made a game's memory no longer exists."""


class OverLimit(PlaycallError):
    """The server is at one of its limits. The message names the flag that raises it."""


class Draining(PlaycallError):
    """The server is shutting down and takes no new games."""


class PolicyFailed(PlaycallError):
    """The model raised an error or gave a number that is not finite. State is as it was."""


class AccessDenied(PlaycallError):
    """A token or a certificate was not accepted, by the server or by the client."""


class Unavailable(PlaycallError):
    """No server can be reached. The call was not taken, and an agent is as it was."""


class TimedOut(Unavailable):
    """The answer did not come in time. A step that timed out is still taken, once."""
