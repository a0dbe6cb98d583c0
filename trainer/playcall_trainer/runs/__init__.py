"""The training loop, and the commands that are built on it."""
