"""The client for asyncio: the same calls as `playcall`, awaited."""

from playcall.aio.agents import Agent, AgentGroup, Agents
from playcall.aio.client import Client, connect

__all__ = ["Agent", "AgentGroup", "Agents", "Client", "connect"]
