"""What agents learn from: the actor that plays the games, and the stores of what it saw."""
