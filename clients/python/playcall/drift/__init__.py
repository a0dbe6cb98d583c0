"""Tells whether the observations of a game in play are like those that its policy was trained on."""
