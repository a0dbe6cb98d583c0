"""What docs/protocol.md shows of WebSocket, played by a library that knows nothing of Playcall."""

import json
import re

from websockets.sync.client import connect

from tests.support.checkout import ROOT, blocks

PAGE = (ROOT / "docs/protocol.md").read_text()


def shortened(reply, shown):
    if isinstance(shown, dict):
        return {key: shortened(reply[key], value) for key, value in shown.items()}
    return reply


def returns(server):
    return server.metric("playcall_episode_returns", policy="cartpole-memory")


def test_the_frames_shown_get_the_replies_shown(bundled):
    before, handle, exchanges = returns(bundled), "", re.findall(r"^> (.*)\n< (.*)$", PAGE, re.MULTILINE)
    with connect(bundled.websocket_address, proxy=None) as socket:
        for request, shown in exchanges:
            socket.send(request.replace("HANDLE", handle))
            reply = json.loads(socket.recv(30))
            handle = handle or reply["open"]["handles"][0]
            expected = json.loads(shown.replace('"HANDLE"', f'"{handle}"'))
            assert shortened(reply, expected) == expected
    assert returns(bundled) == before + 2


def test_the_client_shown_balances_the_pole(bundled, capsys):
    before, (code,) = returns(bundled), blocks("docs/protocol.md", "python")
    exec(code.replace("ws://localhost:50052", bundled.websocket_address).replace("reset()", "reset(seed=0)"), {})
    assert float(capsys.readouterr().out) == returns(bundled) - before == 500
