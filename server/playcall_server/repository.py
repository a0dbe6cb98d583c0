"""Finds policy files and loads them."""

import logging
import re
from pathlib import Path

from playcall.errors import BadInput, PolicyFailed
from playcall_server import metrics
from playcall_server.core.model import Model
from playcall_server.core.policy import Policy
from playcall_server.core.runtime import Device
from playcall_server.core.version import Version

BUNDLED = Path(__file__).parent / "policies"

_NAME = re.compile(r"\w[\w.-]*")
_VERSION = re.compile(r"[0-9]{1,9}")

log = logging.getLogger(__name__)


def load_policies(sources: list[str], device: Device) -> list[Policy]:
    """Each source is a policies folder, a file, or NAME=FILE."""
    files: dict[str, dict[int, Path]] = {}
    for source in sources or [str(BUNDLED)]:
        for name, number, path in _find(source):
            if not _NAME.fullmatch(name):
                raise BadInput(f'{path}: "{name}" cannot name a policy; use letters, digits, "_", "-" and "."')
            if (other := files.setdefault(name, {}).setdefault(number, path)) != path:
                raise BadInput(f'{other} and {path} are both version {number} of "{name}"; name one with NAME=FILE')
    return [_load_policy(name, versions, device) for name, versions in sorted(files.items())]


def _find(source: str) -> list[tuple[str, int, Path]]:
    """The name, version number and path of each file."""
    path = Path(source)
    if path.is_dir():
        if found := _scan(path):
            return found
        raise BadInput(f"{path} holds no policies; expected NAME.onnx or NAME/VERSION.onnx")
    name = path.stem
    if "=" in source and not path.exists():
        name, _, file = source.partition("=")
        path = Path(file).expanduser()
    if not path.is_file():
        raise BadInput(f"{path} is a folder, but NAME=FILE takes a file" if path.is_dir() else f"{path} does not exist")
    return [(name, 1, path)]


def _scan(folder: Path) -> list[tuple[str, int, Path]]:
    single = [(path.stem, 1, path) for path in folder.glob("*.onnx")]
    numbered = [
        (path.parent.name, int(path.stem), path)
        for path in folder.glob("*/*.onnx")
        if _VERSION.fullmatch(path.stem) and int(path.stem) > 0
    ]
    # Hidden entries are files being written, and the inner folders of a Kubernetes volume.
    return sorted(entry for entry in single + numbered if not entry[0].startswith("."))


def _load_policy(name: str, files: dict[int, Path], device: Device) -> Policy:
    """A bad version is passed over, as long as the policy has a good one."""
    policy, faults = None, []
    for number, path in sorted(files.items()):
        try:
            version = Version(name, number, Model(path.read_bytes(), device))
            if policy:
                policy.add(version)
            else:
                policy = Policy(version)
        except (BadInput, PolicyFailed, OSError) as error:
            faults.append(f"{path}: {error}")
    if not policy:
        raise BadInput(faults[-1])
    for fault in faults:
        log.warning("passing over %s", fault)
    metrics.LOAD_FAILURES.labels(name).inc(len(faults))
    return policy
