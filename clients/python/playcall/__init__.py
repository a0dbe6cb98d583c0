"""Play games against agents that a Playcall server runs."""

from playcall import aio
from playcall.access import Tls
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
from playcall.sync.agents import Agent, Agents
from playcall.sync.client import Client, connect

__all__ = [
    "AccessDenied",
    "Agent",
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
