"""The `playcall-server` command."""

import logging
import math
import sys
from typing import Annotated

import typer

from playcall.errors import BadInput
from playcall_server.core.runtime import Device
from playcall_server.process import Address, serve
from playcall_server.repository import load_policies

if sys.platform == "win32":
    from asyncio import run
else:
    from uvloop import run

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command(context_settings={"auto_envvar_prefix": "PLAYCALL"})
def main(
    policies: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH | NAME=FILE]...",
            envvar="PLAYCALL_POLICIES",
            help="Policy files, or folders of NAME.onnx and NAME/VERSION.onnx. By default, the bundled policies.",
        ),
    ] = None,
    listen: Annotated[str, typer.Option(metavar="HOST:PORT", help="Where games connect.")] = "127.0.0.1:50051",
    metrics_listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Where Prometheus reads /metrics.")
    ] = "127.0.0.1:9464",
    device: Annotated[Device, typer.Option(help="Where the models run.")] = Device.AUTO,
    max_games: Annotated[int, typer.Option(metavar="N", help="The most games open at once.")] = 200_000,
    idle_timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Close a game after this long without a step, unless on a stream.")
    ] = 600,
) -> None:
    """Serve policies to games over gRPC."""
    if max_games < 1:
        raise BadInput(f"--max-games must be at least 1, not {max_games}")
    if not 0 < idle_timeout < math.inf:
        raise BadInput(f"--idle-timeout must be a number of seconds above 0, not {idle_timeout:g}")
    grpc_address, metrics_address = Address.parse("--listen", listen), Address.parse("--metrics-listen", metrics_listen)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    run(
        serve(
            load_policies(policies or [], device),
            listen=grpc_address,
            metrics_listen=metrics_address,
            max_games=max_games,
            idle_timeout=idle_timeout,
        )
    )
