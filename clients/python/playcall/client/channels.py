"""Opens a gRPC channel, for the blocking client or the asyncio one."""

from types import ModuleType
from typing import Any

from playcall.client.access import Access
from playcall.client.addresses import Target, is_host_and_port, is_loopback

PLAY = "/playcall.v1.PolicyService/Play"

_CHANNEL_OPTIONS = (
    # The server states its own limit, and calls are split to fit that.
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    # Each stream gets a new connection, which a load balancer can send to another replica.
    ("grpc.use_local_subchannel_pool", 1),
    # Failover does the retrying, so gRPC's own would only add work to every message.
    ("grpc.enable_retries", 0),
    ("grpc.enable_channelz", 0),
)


def open_channel(api: ModuleType, target: Target, access: Access) -> Any:
    """`api` is `grpc` or `grpc.aio`."""
    options: list[tuple[str, Any]] = [*_CHANNEL_OPTIONS]
    server_name = access.tls.server_name if access.tls else None
    if server_name or target.address != target.name:
        options.append(("grpc.default_authority", server_name or target.name))
    # A name has become its records by now, which `no_proxy` would no longer match.
    # Through a proxy, a token that is meant for this machine would leave it.
    if is_host_and_port(target.address) or (access.has_token and is_loopback(target.address)):
        options.append(("grpc.enable_http_proxy", 0))
    if credentials := access.credentials():
        return api.secure_channel(target.address, credentials, options)
    return api.insecure_channel(target.address, options)
