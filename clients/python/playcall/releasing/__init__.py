"""Judges a candidate version by its return, for `playcall release auto`."""
