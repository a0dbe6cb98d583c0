"""Gymnasium and the Arcade Learning Environment behind one interface, `Games`."""
