"""Runs policies for games. It takes and returns plain arrays and records, and knows no transport, file or metric."""
