"""Renders the chart as the release "playcall" in the namespace "games"."""

from pathlib import Path

import yaml

from tests.deploy.programs import run

HERE = Path(__file__).parent
CHART = HERE.parents[1] / "helm" / "playcall"
EVERY_OPTION = f"--values={HERE / 'every-option.yaml'}"
GPU = f"--values={CHART / 'values-gpu.yaml'}"


def template(*flags, check=True):
    return run("helm", "template", "playcall", CHART, "--namespace=games", "--kube-version=1.30.0", *flags, check=check)


class RenderedChart:
    def __init__(self, *flags):
        self.resources = list(filter(None, yaml.safe_load_all(template(*flags).stdout)))

    def one(self, kind, name=None):
        (found,) = (
            each for each in self.resources if each["kind"] == kind and name in (None, each["metadata"]["name"])
        )
        return found

    def pod(self, kind):
        """The metadata and spec of the pods that the resource of that kind makes."""
        return self.one(kind) if kind == "Pod" else self.one(kind)["spec"]["template"]


def selects(labels, resource):
    return labels.items() <= resource["metadata"]["labels"].items()
