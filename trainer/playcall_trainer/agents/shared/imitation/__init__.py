"""The imitation loss that a recipe can add to an algorithm's own, and where its examples come from."""
