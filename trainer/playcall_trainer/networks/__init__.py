"""Encoders, memories, heads and distributions, and the policy step that joins them."""
