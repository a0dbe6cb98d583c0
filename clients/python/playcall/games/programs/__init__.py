"""Runs a game's executable, keeps its last output, and ends it and its children however this process ends."""

from playcall.games.programs.program import Command, Program, require_runnable, stop_all

__all__ = ["Command", "Program", "require_runnable", "stop_all"]
