"""Remembers which Godot game this user trained each run on, so that only their own runs can start a game unasked.

A run's folder may come from anyone, and may hold the very program that its config.yaml names. The record is
therefore kept outside it, as an empty file in the user's state folder.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from playcall.games.adapters.user_code import GODOT


def remember(run: Path, game_id: str) -> None:
    with suppress(OSError, RuntimeError):  # Without a home to write in, the user has to name the game again.
        record = _record(run, game_id)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.touch()


def is_own(run: Path, game_id: str) -> bool:
    """`run` may also be the folder of one of a run's several policies."""
    try:
        return any(_record(folder, game_id).exists() for folder in (run, run.resolve().parent))
    except (OSError, RuntimeError, ValueError):
        return False


def _record(run: Path, game_id: str) -> Path:
    game = Path(game_id.removeprefix(GODOT)).expanduser().resolve()
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    return Path(state, "playcall/runs", hashlib.sha256(bytes(run.resolve()) + b"\0" + bytes(game)).hexdigest())
