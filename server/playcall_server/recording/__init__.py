"""Writes the episodes that games play, on a thread of its own."""
