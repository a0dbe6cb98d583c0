"""The `playcall-server` command."""

import math
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from playcall.errors import BadInput
from playcall.terminal import VersionFlag
from playcall_server import flags
from playcall_server.engine.admission import Limits
from playcall_server.engine.runtime import Device, ModelLimits
from playcall_server.monitoring.logs import LogFormat, LogLevel, start_logging
from playcall_server.process import ServerSettings, serve
from playcall_server.recording.folder import RecordingFolder
from playcall_server.recording.recorder import DEFAULT_BUFFER_BYTES, Recorder
from playcall_server.repository.loader import MAX_POLICY_BYTES
from playcall_server.repository.watcher import IDLE_SECONDS, WATCH_SECONDS
from playcall_server.transport.address import Address
from playcall_server.transport.listeners import ListenSettings
from playcall_server.transport.security import Security

if sys.platform == "win32":
    from asyncio import run
else:
    from uvloop import run

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _seconds(text: str) -> Any:
    return typer.Option(metavar="SECONDS", help=text)


def _recording(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Recording")


@app.command(context_settings={"auto_envvar_prefix": "PLAYCALL"})
def main(
    policies: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH | NAME=FILE]...",
            envvar="PLAYCALL_POLICIES",
            help="The policy files to serve, or folders of NAME.onnx and NAME/VERSION.onnx files. Each may be an "
            "s3://, gs:// or az:// URL. With none, the bundled policies are served.",
        ),
    ] = None,
    listen: Annotated[str, typer.Option(metavar="HOST:PORT", help="The address for gRPC clients.")] = "127.0.0.1:50051",
    websocket_listen: flags.WebSocketListen = None,
    metrics_listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="The address of the status page, metrics and health checks.")
    ] = "127.0.0.1:9464",
    device: Annotated[Device, typer.Option(help="Where models run. auto uses CUDA if it works.")] = Device.AUTO,
    log_format: Annotated[LogFormat, typer.Option(help="Plain text, or one JSON object per line.")] = LogFormat.TEXT,
    log_level: Annotated[
        LogLevel, typer.Option(case_sensitive=False, help="Log messages of this level and above.")
    ] = LogLevel.INFO,
    idle_timeout: Annotated[
        float, _seconds("Close a session after this long without a step, unless it was opened on a stream.")
    ] = IDLE_SECONDS,
    watch_interval: Annotated[
        float, _seconds("How often to check for new, changed and deleted policy files.")
    ] = WATCH_SECONDS,
    grace_period: Annotated[
        float, _seconds("After SIGTERM, how long to wait for clients to move their sessions.")
    ] = 25,
    tls_cert: flags.TlsCert = None,
    tls_key: flags.TlsKey = None,
    tls_client_ca: flags.TlsClientCa = None,
    token_file: flags.TokenFile = None,
    allow_anonymous: flags.AllowAnonymous = False,
    allow_origin: flags.AllowOrigin = None,
    max_games: flags.MaxGames = Limits.games,
    max_state_bytes: flags.MaxStateBytes = Limits.state_bytes,
    max_message_bytes: flags.MaxMessageBytes = Limits.message_bytes,
    max_queued_steps: flags.MaxQueuedSteps = Limits.queued_steps,
    max_calls_per_stream: flags.MaxCallsPerStream = Limits.calls_per_stream,
    max_buffer_bytes: flags.MaxBufferBytes = Limits.buffer_bytes,
    max_connections: flags.MaxConnections = Limits.connections,
    max_policy_bytes: flags.MaxPolicyBytes = MAX_POLICY_BYTES,
    max_run_bytes: flags.MaxRunBytes = ModelLimits.run_bytes,
    max_run_seconds: flags.MaxRunSeconds = ModelLimits.run_seconds,
    max_versions: flags.MaxVersions = ModelLimits.versions,
    record: Annotated[Path | None, _recording("DIR", "Save each finished episode in DIR/POLICY/.")] = None,
    record_max_bytes: Annotated[
        int | None, _recording("N", "Delete the oldest recordings in DIR beyond N bytes. Off by default.")
    ] = None,
    record_buffer_bytes: Annotated[
        int, _recording("N", "Maximum bytes of unsaved steps in memory, for each policy.")
    ] = DEFAULT_BUFFER_BYTES,
    version: VersionFlag = False,
) -> None:
    """Serve trained policies over gRPC and WebSocket: your game sends observations, and gets actions back.

    The server keeps a session for each agent that it controls. Flags such as --max-games call a session a game.
    """
    for flag, seconds in (("--idle-timeout", idle_timeout), ("--watch-interval", watch_interval)):
        if not 0 < seconds < math.inf:
            raise BadInput(f"{flag} must be a number of seconds above 0, not {seconds:g}")
    if not 0 <= grace_period < math.inf:
        raise BadInput(f"--grace-period must be a number of seconds, 0 or more, not {grace_period:g}")
    for flag, size in (
        ("--max-policy-bytes", max_policy_bytes),
        ("--record-max-bytes", record_max_bytes),
        ("--record-buffer-bytes", record_buffer_bytes),
    ):
        if size is not None and size < 1:
            raise BadInput(f"{flag} must be at least 1, not {size}")
    security = Security(
        tls_cert, tls_key, tls_client_ca, token_file, allow_origin or (), allow_anonymous=allow_anonymous
    )
    settings = ServerSettings(
        policies=policies or [],
        device=device,
        listen=ListenSettings.parse(listen, websocket_listen, security),
        metrics_listen=Address.parse("--metrics-listen", metrics_listen),
        limits=Limits(
            max_games,
            max_state_bytes,
            max_message_bytes,
            max_queued_steps,
            max_calls_per_stream,
            max_buffer_bytes,
            max_connections,
        ),
        max_policy_bytes=max_policy_bytes,
        model_limits=ModelLimits(max_run_bytes, max_run_seconds, max_versions),
        idle_timeout=idle_timeout,
        watch_interval=watch_interval,
        grace_period=grace_period,
    )
    start_logging(log_format, log_level)
    recorder = Recorder(RecordingFolder(record, record_max_bytes), record_buffer_bytes) if record else None
    with recorder or nullcontext():
        run(serve(settings, recorder))
