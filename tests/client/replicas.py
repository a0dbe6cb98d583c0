"""What the failover tests share: waiting, finding games, freezing a server, and a real proxy."""

import os
import signal
from contextlib import contextmanager, suppress

from tests.support.processes import serving
from tests.support.servers import free_address, listens
from tests.support.tools import tool
from tests.support.wire import wait_until

# Each `location` is the one that docs/failover.md recommends.
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
{user}
events {{}}
http {{
    access_log off;
    {temporary}
    upstream playcall {{ {servers} }}
    server {{
        listen {address};
        http2 on;
        location / {{
            grpc_pass grpc://playcall;
            client_max_body_size 0;
        }}
    }}
    upstream websocket {{ {websocket_servers} }}
    server {{
        listen {websocket_address};
        location / {{
            proxy_pass http://websocket;
            proxy_http_version 1.1;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection upgrade;
        }}
    }}
}}
"""


def until(condition):
    wait_until(condition, seconds=120)


def once_accepted(call, refusal):
    """The result of the first try that does not raise `refusal`."""
    results = []

    def accepted():
        with suppress(refusal):
            results.append(call())
        return results

    until(accepted)
    return results[0]


def open_games(servers):
    return [server.metric("playcall_open_games") for server in servers]


def holder_and_other(replicas):
    """The replica that has all the open games, and the one that has none."""
    until(lambda: min(open_games(replicas)) == 0)
    return sorted(replicas, key=lambda server: -server.metric("playcall_open_games"))


@contextmanager
def frozen(server):
    """Stops the server's process until the block ends."""
    server.process.send_signal(signal.SIGSTOP)
    try:
        os.waitid(os.P_PID, server.process.pid, os.WSTOPPED)
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


@contextmanager
def nginx(servers, folder):
    """Gives the address, by transport, of an nginx that deals streams out to the servers in turn."""
    address, websocket_address = free_address(), free_address()
    temporary = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "scgi", "uwsgi"))
    # Under root, nginx looks for a group named "nobody", which not every system has.
    user = "user root;" if os.geteuid() == 0 else ""
    configuration = NGINX.format(
        user=user,
        temporary=temporary,
        address=address,
        servers=" ".join(f"server {server.address} max_fails=0;" for server in servers),
        websocket_address=websocket_address,
        websocket_servers=" ".join(f"server {server.websocket_listen} max_fails=0;" for server in servers),
    )
    (folder / "nginx.conf").write_text(configuration)
    command = [tool("nginx"), "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"]
    with serving(command, folder / "nginx.log", lambda: listens(address) and listens(websocket_address)):
        yield {"grpc": address, "websocket": f"ws://{websocket_address}"}
