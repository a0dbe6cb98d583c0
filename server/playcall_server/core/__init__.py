"""Policies, games and steps: plain synchronous code that knows no transport."""
