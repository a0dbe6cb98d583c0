"""The client for asyncio: the same calls as `playcall`, awaited."""

from playcall.aio.agents import Agent, Agents
from playcall.aio.client import Client, connect

__all__ = ["Agent", "Agents", "Client", "connect"]
