"""Measurements of Playcall beside the alternatives. Everything runs on loopback."""
