"""Adds a version to the folder that a server watches."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import filelock

from playcall.errors import BadInput
from playcall.formats.spec import PolicySpec
from playcall_trainer.console import console
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.export.writing import export_policy
from playcall_trainer.files import written_atomically
from playcall_trainer.networks.policy import TorchPolicy


class Publisher:
    """The versions of one policy: POLICIES/NAME/VERSION.onnx, and POLICIES/NAME.onnx as version 1."""

    def __init__(self, policies: Path, name: str) -> None:
        """Fails now, rather than after hours of training, on a bad name or a folder that cannot be made."""
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise BadInput(f'"{name}" cannot name a policy; pass a --name of letters, digits, "_", "-" and "."')
        policies.mkdir(parents=True, exist_ok=True)
        self._folder = policies / name

    def publish(self, policy_file: Path) -> Path:
        """Copies the file in as the next version, whole or not at all."""
        self._folder.mkdir(exist_ok=True)
        with filelock.FileLock(self._folder / ".lock"):
            versions = self.versions()
            self._require_same_spaces(policy_file, versions)
            path = self._folder / f"{max(versions, default=0) + 1}.onnx"
            with written_atomically(path) as file:
                file.write(policy_file.read_bytes())
        console.print(f"Published {path}")
        return path

    def export(self, policy: TorchPolicy, spec: PolicySpec) -> None:
        with TemporaryDirectory() as folder:
            export_policy(policy, spec, path := Path(folder, "policy.onnx"))
            self.publish(path)

    def versions(self) -> dict[int, Path]:
        single = self._folder.with_name(f"{self._folder.name}.onnx")
        numbered = {int(path.stem): path for path in self._folder.glob("*.onnx") if path.stem.isdecimal()}
        return ({1: single} if single.exists() else {}) | numbered

    def _require_same_spaces(self, policy_file: Path, versions: dict[int, Path]) -> None:
        new = open_policy_file(policy_file).spec
        for _, path in sorted(versions.items()):
            try:
                lowest = open_policy_file(path).spec
            except BadInput:
                continue  # A server skips it too.
            if (lowest.observations, lowest.actions) != (new.observations, new.actions):
                raise BadInput(
                    f"{policy_file} has other observations or actions than {path}, so a server would skip it; "
                    "publish it under another --name"
                )
            return


class LivePublisher:
    """Publishes during a run that learns from served games, so that they play with its newer weights."""

    def __init__(self, publisher: Publisher) -> None:
        self._shelf = publisher
        self._data_received = 0

    def begin(self, policy: TorchPolicy, spec: PolicySpec) -> None:
        if not self._shelf.versions():
            self._shelf.export(policy, spec)

    def renew(self, policy: TorchPolicy, spec: PolicySpec, source: ExperienceSource) -> None:
        """Publishes only if new experience has arrived since the last time."""
        if source.data_received > self._data_received:
            self._data_received = source.data_received
            self._shelf.export(policy, spec)
