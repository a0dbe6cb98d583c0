"""Play games against agents that a Playcall server runs."""

from playcall import aio
from playcall.client.access import Tls
from playcall.client.agents import Agent, AgentGroup, Agents
from playcall.client.client import Client, connect
from playcall.errors import (
    AccessDenied,
    BadInput,
    OutOfStep,
    OverLimit,
    PlaycallError,
    PolicyFailed,
    TimedOut,
    Unavailable,
    UnknownHandle,
    UnknownPolicy,
    VersionGone,
)
from playcall.results import Decision, Policy, State
from playcall.snapshots import Snapshot

__all__ = [
    "AccessDenied",
    "Agent",
    "AgentGroup",
    "Agents",
    "BadInput",
    "Client",
    "Decision",
    "OutOfStep",
    "OverLimit",
    "PlaycallError",
    "Policy",
    "PolicyFailed",
    "Snapshot",
    "State",
    "TimedOut",
    "Tls",
    "Unavailable",
    "UnknownHandle",
    "UnknownPolicy",
    "VersionGone",
    "aio",
    "connect",
]
