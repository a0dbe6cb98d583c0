"""Replay buffers, and the ways to sample from them."""
