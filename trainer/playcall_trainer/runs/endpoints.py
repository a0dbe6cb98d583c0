"""Turns the flags for remote games into the settings of the ports that they connect to."""

from playcall.errors import BadInput
from playcall_server.host import Limits, ListenSettings, Security
from playcall_trainer.experience.actors.launcher import LaunchSettings
from playcall_trainer.experience.actors.remote_games import GRACE_SECONDS, EndpointSettings

_FREE_PORT = "127.0.0.1:0"


def endpoint_for(
    launch: LaunchSettings | None,
    listen: str | None = None,
    websocket_listen: str | None = None,
    security: Security | None = None,
    limits: Limits | None = None,
    grace_period: float = GRACE_SECONDS,
) -> EndpointSettings:
    """Launched games get free loopback ports for both transports, unless others are named."""
    if not (isinstance(grace_period, int | float) and 0 <= grace_period <= 1e6):
        raise BadInput(f"--grace-period must be from 0 to 1,000,000 seconds, not {grace_period!r}")
    websocket_listen = websocket_listen or (_FREE_PORT if launch else None)
    ports = ListenSettings.parse(
        str(listen or _FREE_PORT), websocket_listen and str(websocket_listen), security or Security()
    )
    return EndpointSettings(ports, limits or Limits(), grace_period, launch)
