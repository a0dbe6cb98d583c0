"""Experience from recorded episodes."""
