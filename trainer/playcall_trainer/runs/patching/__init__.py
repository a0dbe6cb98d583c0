"""`start_from`: a new run keeps whatever still fits of an earlier policy, even after a patch of the game."""
