"""The failure after which a run is saved, so that it can be resumed."""

from playcall.errors import PlaycallError


class GameFailed(PlaycallError):
    """A game in another process raised an error, crashed or hung. The message ends with its traceback or output."""
