"""Each module here lists its comparisons in `COMPARISONS`."""
