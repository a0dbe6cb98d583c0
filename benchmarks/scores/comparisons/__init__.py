"""Comparisons of ways to train on one game, each of which shows what a feature is worth."""
