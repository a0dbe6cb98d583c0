"""Collecting experience: the sources that run a policy, and the buffers that keep what they yield."""
