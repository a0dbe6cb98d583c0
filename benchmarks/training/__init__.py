"""Playcall beside SBX and Stable-Baselines3. Each is a worker that trains a given number of steps."""
