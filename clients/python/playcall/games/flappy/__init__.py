"""Flappy Bird without an end: a crash costs reward, and the bird flies on."""
