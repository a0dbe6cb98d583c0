"""The options by which every command reaches its servers."""

import functools
import inspect
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

import playcall
from playcall.client.addresses import DEFAULT_ADDRESS
from playcall.client.blocking.driver import Driver
from playcall.client.settings import ClientSettings


def _access(flag: str, metavar: str | None, purpose: str) -> Any:
    variable = "PLAYCALL_CLIENT_" + flag.removeprefix("--").replace("-", "_").upper()
    return typer.Option(flag, metavar=metavar, envvar=variable, help=purpose, rich_help_panel="Access")


def _connect(
    server: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="HOST:PORT or a ws:// or wss:// URL, or several separated by commas.",
            show_default=f"$PLAYCALL_SERVER, or {DEFAULT_ADDRESS}",
        ),
    ] = None,
    wait: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for a server that is starting.")
    ] = 3.0,
    tls: Annotated[bool, _access("--tls", None, "Use TLS. Every other TLS option implies it.")] = False,
    ca: Annotated[Path | None, _access("--tls-ca", "FILE", "Trust only the authorities in this file.")] = None,
    cert: Annotated[Path | None, _access("--tls-cert", "FILE", "This client's certificate, for mutual TLS.")] = None,
    key: Annotated[Path | None, _access("--tls-key", "FILE", "The private key for --tls-cert.")] = None,
    server_name: Annotated[
        str | None, _access("--tls-server-name", "NAME", "The name to expect in the server's certificate.")
    ] = None,
    token_file: Annotated[Path | None, _access("--token-file", "FILE", "Send the first token in this file.")] = None,
    allow_plaintext_token: Annotated[
        bool, _access("--allow-plaintext-token", None, "Send the token without TLS, even to another machine.")
    ] = False,
) -> Driver:
    settings = playcall.Tls(ca=ca, cert=cert, key=key, server_name=server_name)
    secure = tls or settings != playcall.Tls()
    options = ClientSettings(
        server,
        wait=wait,
        tls=settings if secure else False,
        token_file=token_file,
        allow_plaintext_token=allow_plaintext_token,
    )
    driver = Driver(options)
    driver.connect()
    return driver


def connected(command: Callable[..., None], wrap: Callable[[Driver], object] = playcall.Client) -> Callable[..., None]:
    """Replaces a command's first parameter, a client, by the options that connect one."""
    _, *own = inspect.signature(command).parameters.values()
    shared = inspect.signature(_connect).parameters

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        with closing(_connect(**{name: arguments.pop(name) for name in shared})) as driver:
            command(wrap(driver), **arguments)

    parameters = [*own, *shared.values()]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run


def with_driver(command: Callable[..., None]) -> Callable[..., None]:
    """As `connected`, for a command that takes the driver, because it makes calls that a client does not offer."""
    return connected(command, lambda driver: driver)
