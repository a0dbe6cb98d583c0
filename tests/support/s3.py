"""A real S3 server on loopback: SeaweedFS."""

import json
import subprocess
import urllib.request
from contextlib import contextmanager

from tests.support.servers import free_address, listens
from tests.support.tools import tool
from tests.support.wire import wait_until

KEY, SECRET = "playcall-tests", "not-a-secret"


def environment(address):
    """With keys and an endpoint, a client asks no cloud's metadata address."""
    keys = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_REGION": "us-east-1"}
    return keys | dict.fromkeys(("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"), f"http://{address}")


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
    with (folder / "log").open("w") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process:
        try:
            wait_until(lambda: process.poll() is not None or listens(addresses["s3.port"]))
            assert process.poll() is None, (folder / "log").read_text()[-4000:]
            make_bucket = urllib.request.Request(f"http://{addresses['filer.port']}/buckets/games/", method="POST")
            urllib.request.urlopen(make_bucket).close()
            yield process, environment(addresses["s3.port"])
        finally:
            process.kill()
