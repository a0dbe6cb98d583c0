"""Does a kubelet's work with plain processes, so that a rendered pod can be run as it is written."""

import os
import subprocess
import sysconfig
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.deploy.programs import answers
from tests.support.processes import serving


class Node:
    """Claims, Secrets and the files of images are folders here: claims/NAME, secrets/NAME and images/NAME."""

    def __init__(self, root):
        self.root = root

    def folder(self, *parts):
        path = self.root.joinpath(*parts)
        path.mkdir(parents=True, exist_ok=True)
        return path

    def run(self, pod, addresses=None):
        """Runs a pod to its end. `addresses` stands in for the cluster's DNS."""
        command, env = self._start(pod["spec"], addresses or {})
        return subprocess.run(command, env=env, capture_output=True, text=True)

    @contextmanager
    def serve(self, pod):
        """The pod's process, once it has passed its startup probe."""
        command, env = self._start(pod["spec"], {})
        with serving(command, self.root / "log", lambda: passes(pod, "startupProbe"), env=env) as process:
            yield process

    def _start(self, spec, addresses):
        """Runs the init containers, and returns the command and environment of the main one."""
        volumes = {volume["name"]: self._volume(volume) for volume in spec.get("volumes", [])}
        for container in spec.get("initContainers", []):
            command, env = self._process(container, volumes, addresses)
            subprocess.run(command, env=env, check=True)
        (container,) = spec["containers"]
        return self._process(container, volumes, addresses)

    def _process(self, container, volumes, addresses):
        places = {f"/{path.name}": path for path in self.folder("images", container["image"]).iterdir()}
        places |= {mount["mountPath"]: volumes[mount["name"]] for mount in container.get("volumeMounts", [])}
        command = [_relocate(word, places | addresses) for word in container["command"] + container.get("args", [])]
        env = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.defpath, "HOME": str(self.folder("home"))}
        env |= {name: os.environ[name] for name in os.environ.keys() & {"PYTHONPATH"}}
        for source in container.get("envFrom", []):
            env |= {key.name: key.read_text() for key in self.folder("secrets", source["secretRef"]["name"]).iterdir()}
        return command, env | {variable["name"]: variable["value"] for variable in container.get("env", [])}

    def _volume(self, volume):
        if claim := volume.get("persistentVolumeClaim"):
            return self.folder("claims", claim["claimName"])
        folder = Path(tempfile.mkdtemp(dir=self.folder("volumes")))
        for source in volume.get("projected", {}).get("sources", [volume]):
            if secret := source.get("secret"):
                keys = self.root / "secrets" / (secret.get("secretName") or secret["name"])
                for item in secret.get("items") or [{"key": key.name, "path": key.name} for key in keys.iterdir()]:
                    (folder / item["path"]).symlink_to(keys / item["key"])
        return folder


def _relocate(word, places):
    flag, equals, value = word.rpartition("=")
    for inside, outside in places.items():
        if value == inside or value.startswith(f"{inside}/"):
            return f"{flag}{equals}{outside}{value.removeprefix(inside)}"
    return word


def address(pod, port_name):
    (number,) = (port["containerPort"] for port in pod["spec"]["containers"][0]["ports"] if port["name"] == port_name)
    return f"127.0.0.1:{number}"


def passes(pod, probe):
    request = pod["spec"]["containers"][0][probe]["httpGet"]
    return answers(f"http://{address(pod, request['port'])}{request['path']}")
