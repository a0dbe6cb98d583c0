"""Experience from agents that come and go: in remote games, multi-agent environments and self-play."""
