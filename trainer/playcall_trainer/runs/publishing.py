"""Adds a version to the folder or bucket that servers watch."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from playcall.errors import BadInput
from playcall.formats.releases import StoredPolicy
from playcall.formats.spec import PolicySpec
from playcall.formats.stores import is_url, open_store
from playcall_trainer.console import say, warn
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.export.graphs import open_policy_file
from playcall_trainer.export.writing import export_policy
from playcall_trainer.networks.policy import TorchPolicy


class Publisher:
    def __init__(self, policies: str | os.PathLike[str], name: str) -> None:
        """Fails now, rather than after hours of training, on a bad name or a place that cannot be reached."""
        self._store, self._name = open_store(policies), name
        if not is_url(os.fspath(policies)):
            Path(policies).mkdir(parents=True, exist_ok=True)
        StoredPolicy(self._store, name)

    @property
    def has_versions(self) -> bool:
        return bool(StoredPolicy(self._store, self._name).versions)

    def publish(self, policy_file: Path) -> int:
        """Copies the file in as the next version, whole or not at all, and gives its number."""
        policy, content = StoredPolicy(self._store, self._name), policy_file.read_bytes()
        _require_same_spaces(policy_file, policy)
        # The release may still name a version whose file was deleted.
        release = policy.release()
        number = max([0, *policy.versions, *((*release.live, *release.rejected) if release else ())]) + 1
        while not self._store.create(key := f"{self._name}/{number}.onnx", content):
            number += 1
        say(f"Published {self._store.locate(key)}" + (", held for `playcall release`" if release else ""))
        return number

    def export(self, policy: TorchPolicy, spec: PolicySpec) -> None:
        with TemporaryDirectory() as folder:
            export_policy(policy, spec, path := Path(folder, "policy.onnx"))
            self.publish(path)


class LivePublisher:
    """Publishes during a run that learns from served games, so that they play with its newer weights."""

    def __init__(self, publisher: Publisher) -> None:
        self._publisher = publisher
        self._data_received = 0

    def begin(self, policy: TorchPolicy, spec: PolicySpec) -> None:
        if not self._publisher.has_versions:
            self._publisher.export(policy, spec)

    def renew(self, policy: TorchPolicy, spec: PolicySpec, source: ExperienceSource) -> None:
        """Publishes only if new experience has arrived since the last time."""
        if source.data_received > self._data_received:
            try:
                self._publisher.export(policy, spec)
                self._data_received = source.data_received
            except OSError as error:
                warn(f"not published, and will be tried again at the next checkpoint: {error}")


def _require_same_spaces(policy_file: Path, policy: StoredPolicy) -> None:
    new = open_policy_file(policy_file).spec
    for _, file in sorted(policy.versions.items()):
        with TemporaryDirectory() as folder:
            (copy := Path(folder, "policy.onnx")).write_bytes(file.store.read(file.key, min(file.size, 2**31)))
            try:
                lowest = open_policy_file(copy).spec
            except BadInput:
                continue  # A server skips it too.
        if (lowest.observations, lowest.actions) != (new.observations, new.actions):
            raise BadInput(
                f"{policy_file} has other observations or actions than {file}, so a server would skip it; "
                "publish it under another --name"
            )
        return
