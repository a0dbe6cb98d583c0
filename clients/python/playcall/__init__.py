"""Play games against agents that a Playcall server runs."""
