"""Scores policies, plays them against each other, and compares runs."""
