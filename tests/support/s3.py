"""A real S3 server on loopback: SeaweedFS."""

import json
import os
import urllib.request
from contextlib import contextmanager

from tests.support.processes import serving
from tests.support.servers import free_address, listens
from tests.support.tools import tool

KEY, SECRET = "playcall-tests", "not-a-secret"


def environment(address):
    """With keys and an endpoint, a client asks no cloud's metadata address."""
    keys = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_REGION": "us-east-1"}
    return keys | dict.fromkeys(("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"), f"http://{address}")


def lead_to(variables, monkeypatch):
    """Makes this process's environment lead to that store, and to no other."""
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@contextmanager
def s3_server(folder):
    """The process, and the variables that lead to it. It has one bucket, "games"."""
    identity = {"name": "tests", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    addresses = {port: free_address() for port in ports}
    flags = {port: address.partition(":")[2] for port, address in addresses.items()} | {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.raftHashicorp": "true",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 32,
        "volume.minFreeSpace": "10MiB",
        "filer.localSocket": "filer.sock",
        "s3.localSocket": "s3.sock",
        "s3.config": "s3.json",
        "s3.port.iceberg": 0,
    }
    command = [tool("weed"), "server", "-s3", *(f"-{flag}={value}" for flag, value in flags.items())]
    with serving(command, folder / "log", lambda: listens(addresses["s3.port"]), cwd=folder) as process:
        make_bucket = urllib.request.Request(f"http://{addresses['filer.port']}/buckets/games/", method="POST")
        urllib.request.urlopen(make_bucket).close()
        yield process, environment(addresses["s3.port"])
