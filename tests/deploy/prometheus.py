"""A real Prometheus on loopback."""

import json
from urllib.parse import urlencode
from urllib.request import urlopen

import yaml

from tests.deploy.programs import answers
from tests.support.processes import serving
from tests.support.servers import free_address
from tests.support.tools import tool


class Prometheus:
    def __init__(self):
        self.address = free_address()

    def ask(self, path, parameters):
        with urlopen(f"http://{self.address}/api/v1/{path}?{urlencode(parameters)}") as reply:
            return json.load(reply)["data"]

    def series(self, query):
        return self.ask("query", {"query": query})["result"]

    def values(self, query):
        return [float(each["value"][1]) for each in self.series(query)]

    def scraping(self, folder, job):
        """Runs it for the length of a `with` block."""
        (folder / "prometheus.yaml").write_text(yaml.safe_dump({"scrape_configs": [job | {"scrape_interval": "1s"}]}))
        command = [
            tool("prometheus"),
            f"--config.file={folder / 'prometheus.yaml'}",
            f"--storage.tsdb.path={folder / 'data'}",
            f"--web.listen-address={self.address}",
        ]
        return serving(command, folder / "log", lambda: answers(f"http://{self.address}/-/ready"))
