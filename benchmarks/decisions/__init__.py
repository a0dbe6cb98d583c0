"""The time of one decision of a policy that is shipped inside a game."""
