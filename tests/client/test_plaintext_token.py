"""A token goes beyond this machine only encrypted, unless the caller allows otherwise. No test here dials."""

import asyncio

import pytest
from typer.testing import CliRunner

import playcall
import playcall.aio
from playcall.aio.driver import AsyncDriver
from playcall.cli import app
from playcall.client.blocking.driver import Driver

ELSEWHERE = [
    "games.example:50051",
    "ws://192.0.2.1:50052",
    "0.0.0.0:50051",
    "[2001:db8::1]:50051",
    "localhost.example:50051",
    "127.0.0.1.example:50051",
    "ws://games.example/localhost:1",
    "dns:///games.example:50051",
    "dns://192.0.2.1/localhost:50051",
    "unix:50051",
    "localhost:50051,games.example:50051",
    "wss://games.example,ws://games.example",
]
HERE = [
    "LocalHost:50051",
    "127.8.9.1:50051",
    "[::1]:50051",
    "[::ffff:127.0.0.1]:50051",
    "ws://[::1]:50052",
    "ws://localhost",
    "dns:///localhost:50051",
    "ipv4:127.0.0.1:50051",
    "unix:playcall.sock",
]


class WouldDial(Exception):
    pass


@pytest.fixture(autouse=True)
def no_dialling(monkeypatch):
    def stop(*_):
        raise WouldDial

    for driver in (Driver, AsyncDriver):
        monkeypatch.setattr(driver, "__init__", stop)


def connect_async(address, **options):
    async def connect():
        await playcall.aio.connect(address, **options)

    asyncio.run(connect())


both = pytest.mark.parametrize("connect", [playcall.connect, connect_async])


@both
@pytest.mark.parametrize("address", ELSEWHERE)
def test_a_token_is_not_sent_unencrypted_to_another_machine(connect, address):
    with pytest.raises(playcall.BadInput, match=r"unencrypted.*allow_plaintext_token") as refusal:
        connect(address, token="open-sesame")
    assert "open-sesame" not in str(refusal.value)


@both
@pytest.mark.parametrize(
    ("address", "options"),
    [
        *((address, {}) for address in HERE),
        ("games.example:50051", {"allow_plaintext_token": True}),
        ("games.example:50051", {"tls": True}),
        ("games.example:50051", {"token": None}),
        ("wss://games.example", {}),
    ],
)
def test_loopback_encryption_or_consent_lets_the_client_go_on(connect, address, options):
    with pytest.raises(WouldDial):
        connect(address, **{"token": "open-sesame"} | options)


def test_the_command_takes_a_flag_or_a_variable(tmp_path):
    (tmp_path / "token").write_text("open-sesame\n")
    arguments = ["bench", "npc", "--server", "games.example:50051", "--token-file", str(tmp_path / "token")]

    def outcome(*flags, **variables):
        return type(CliRunner().invoke(app, [*arguments, *flags], env=variables).exception)

    assert outcome() is outcome(PLAYCALL_CLIENT_ALLOW_PLAINTEXT_TOKEN="false") is playcall.BadInput
    assert outcome("--allow-plaintext-token") is outcome(PLAYCALL_CLIENT_ALLOW_PLAINTEXT_TOKEN="true") is WouldDial
