"""Adds a version to the folder or bucket that servers watch."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from playcall.errors import BadInput
from playcall.formats.opening import open_store
from playcall.formats.policy_files import read_spec
from playcall.formats.releases import Release, StoredPolicy, change_release
from playcall.formats.spec import PolicySpec
from playcall.formats.stores import WRITE_ATTEMPTS, is_url
from playcall_trainer.console import say, warn
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.export.writing import export_policy
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.runs.storage.identity import RUN

_VERSIONS_COMPARED = 20


class Publisher:
    """Adds versions of one name. A version goes live over its own run's, and is held over any other.

    With `live`, every version is made stable.
    """

    def __init__(self, policies: str | os.PathLike[str], name: str, *, live: bool = False) -> None:
        """Fails now, rather than after hours of training, on a bad name or release file, or a place out of reach."""
        self._store, self._name, self._live = open_store(policies), name, live
        if not is_url(os.fspath(policies)):
            Path(policies).mkdir(parents=True, exist_ok=True)
        policy = self._stored()
        policy.release()
        # A version that was copied in by hand may be deleted before this run publishes.
        self._store.raise_highest(name, max(policy.versions, default=0))

    @property
    def has_versions(self) -> bool:
        return bool(self._stored().versions)

    def require_same_spaces(self, spec: PolicySpec) -> None:
        if differences := self._stored().differences(spec):
            raise BadInput(
                f"this policy has {differences}. A server would skip it, so publish it under another --name; "
                f'builds of the game that have the old spaces then go on playing "{self._name}"'
            )

    def publish(self, policy_file: Path) -> int:
        """Copies the file in as the next version, whole or not at all, and gives its number.

        A file that is there already is not added again, so a publish is safe to repeat.
        """
        content = policy_file.read_bytes()
        if spec := read_spec(content):
            self.require_same_spaces(spec)
        number = self._add(content, spec.about.get(RUN) if spec else None)
        self._store.raise_highest(self._name, number)
        policy = self._stored()
        if self._live and policy.release_in_effect().stable != number:
            self._make_stable(number, content)
            policy = self._stored()
        self._announce(policy, number)
        return number

    def export(self, policy: TorchPolicy, spec: PolicySpec) -> None:
        with TemporaryDirectory() as folder:
            export_policy(policy, spec, path := Path(folder, "policy.onnx"))
            self.publish(path)

    def _stored(self) -> StoredPolicy:
        return StoredPolicy(self._store, self._name)

    def _add(self, content: bytes, run: str | None) -> int:
        for _ in range(WRITE_ATTEMPTS):
            # Read before the listing. Then a version that appears in between takes this number, and is seen next time.
            highest = self._store.highest(self._name)
            policy = self._stored()
            release = policy.release()
            if copies := [each for each in _copies(policy, content) if not (release and each in release.rejected)]:
                return max(copies)
            if not (release or self._live or _may_replace(policy, run)):
                # Before the file appears, or servers would play it meanwhile.
                release = change_release(self._store, self._name, StoredPolicy.release_in_effect)
            named = (*release.live, *release.rejected, *release.previous) if release else ()
            number = max([highest, *policy.versions, *named]) + 1
            if self._store.create(f"{self._name}/{number}.onnx", content):
                return number
        raise OSError(f"{self._store.locate(self._name)} keeps changing, or its store does not take conditional writes")

    def _make_stable(self, number: int, content: bytes) -> None:
        def change(policy: StoredPolicy) -> Release:
            release = policy.release_in_effect()
            # A job that is run again must not undo a rollback.
            was_rejected = any(each in release.rejected for each in _copies(policy, content))
            return release if was_rejected or release.stable == number else release.with_stable(number)

        change_release(self._store, self._name, change)

    def _announce(self, policy: StoredPolicy, number: int) -> None:
        release, published = policy.release_in_effect(), f"Published {policy.versions[number]}"
        if number == release.stable:
            say(published)
        elif number in release.live:
            say(f"{published}, which is the candidate")
        else:
            say(f"{published}, held: version {release.stable} stays live")
            say(f"  To try it on some episodes: {policy.command('start', number)}")
            say(f"  To make it live:            {policy.command('hold', '--stable', number)}")


class LivePublisher:
    """Publishes during a run that learns from served games, so that they play with its newer weights."""

    def __init__(self, publisher: Publisher) -> None:
        self._publisher = publisher
        self._data_received = 0

    def renew(self, policy: TorchPolicy, spec: PolicySpec, source: ExperienceSource) -> None:
        """Publishes only if new experience has arrived since the last time."""
        if source.data_received > self._data_received:
            try:
                self._publisher.export(policy, spec)
                self._data_received = source.data_received
            except OSError as error:
                warn(f"not published, and will be tried again at the next checkpoint: {error}")


def _copies(policy: StoredPolicy, content: bytes) -> list[int]:
    """Those of the latest versions whose files hold exactly these bytes."""
    # Every version of one network has about the same size, and a bucket may hold hundreds.
    latest = sorted(policy.versions.items())[-_VERSIONS_COMPARED:]
    same_size = [(version, file) for version, file in latest if file.size == len(content)]
    return [version for version, file in same_size if policy.store.read(file.key, file.size) == content]


def _may_replace(policy: StoredPolicy, run: str | None) -> bool:
    """Whether nothing is live, or what is live came from this run."""
    if not (live := policy.first_usable(sorted(policy.versions, reverse=True))):
        return True
    spec = policy.spec(live)
    return bool(run and spec and spec.about.get(RUN) == run)
