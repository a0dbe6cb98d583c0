"""Playcall beside Stable-Baselines3. Each side is a worker that trains for so many steps when it is asked to."""
