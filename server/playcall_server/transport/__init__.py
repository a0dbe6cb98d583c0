"""Turns bytes into engine calls and back. Every promise about games lives below, in the engine."""
