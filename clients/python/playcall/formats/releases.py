"""NAME/release.json: which versions of a policy games play."""

import json
import shlex
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from playcall.errors import BadInput
from playcall.formats.policy_files import read_spec
from playcall.formats.spec import PolicySpec
from playcall.formats.stores import MAX_VERSION, RELEASE_FILE, WRITE_ATTEMPTS, Store, StoredFile, check_name
from playcall.formats.text import decode, parse_json

FORMAT_VERSION = 1
MAX_BYTES = 2**20
# The most that protobuf, and so ONNX, can hold.
_MAX_POLICY_BYTES = 2**31
_PREVIOUS_KEPT = 100


@dataclass(frozen=True)
class Candidate:
    version: int
    share: float
    """Of new episodes."""

    def __post_init__(self) -> None:
        _check_version("the candidate", self.version)
        if type(self.share) not in (int, float) or not 0 < self.share <= 1:
            raise BadInput(f"a share is a number above 0 and at most 1, such as 0.05, not {self.share!r:.40}")


@dataclass(frozen=True)
class Release:
    stable: int
    candidate: Candidate | None = None
    rejected: tuple[int, ...] = ()
    previous: tuple[int, ...] = ()
    """The versions that were stable before, the latest last. A rollback returns to them."""

    def __post_init__(self) -> None:
        for role, versions in (("stable", [self.stable]), ("rejected", self.rejected), ("previous", self.previous)):
            for version in versions:
                _check_version(f"a {role} version", version)
        if len(set(self.live)) < len(self.live):
            raise BadInput(f"version {self.stable} is the stable version, so it cannot be the candidate")
        for version in set(self.live) & set(self.rejected):
            raise BadInput(f"version {version} was rejected; to try its file again, publish it as a new version")

    @property
    def live(self) -> list[int]:
        return [self.stable, self.candidate.version] if self.candidate else [self.stable]

    def held(self, versions: Collection[int]) -> list[int]:
        """Those of the versions that wait to be released."""
        return sorted(number for number in {*versions} - {*self.live, *self.rejected} if number > self.stable)

    def started(self, candidate: Candidate) -> Self:
        if self.candidate and self.candidate.version != candidate.version:
            raise BadInput(f"version {self.candidate.version} is the candidate; promote it or roll it back first")
        return replace(self, candidate=candidate)

    def promoted(self, version: int) -> Self:
        if version == self.stable:
            return self
        if version not in self.live:
            raise BadInput(f"version {version} is not the candidate; `playcall release start` names one")
        return self.with_stable(version)

    def with_stable(self, version: int) -> Self:
        previous = [number for number in (*self.previous, self.stable) if number != version]
        return replace(self, stable=version, candidate=None, previous=tuple(previous[-_PREVIOUS_KEPT:]))

    def earlier(self, versions: Collection[int]) -> list[int]:
        """Those of the versions that were stable before and are not rejected, the latest first."""
        # One that was held and then skipped has never been played, so it is nothing to go back to.
        before_any = min((*self.previous, self.stable))
        played = [*sorted(number for number in versions if number < before_any), *self.previous]
        return [
            number for number in reversed(played) if number in versions and number not in (*self.rejected, self.stable)
        ]

    def rolled_back(self, version: int, back_to: int | None = None) -> Self:
        """Rejects the version. If it is the stable one, `back_to` takes its place."""
        if version in self.rejected:
            return self
        stable = back_to if version == self.stable else self.stable
        if stable is None:
            raise BadInput(f"no version before {version} is left to go back to; choose one with `hold --stable`")
        candidate = self.candidate if self.candidate and self.candidate.version not in (version, stable) else None
        previous = tuple(number for number in self.previous if number != stable)
        return replace(self, stable=stable, candidate=candidate, rejected=(*self.rejected, version), previous=previous)

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n"

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        if len(content) > MAX_BYTES:
            raise BadInput(f"it has over {MAX_BYTES} bytes, the limit for a release file")
        try:
            fields = parse_json(decode(content), "it")
        except ValueError as error:
            raise BadInput(f"it is not JSON: {error}") from None
        if not isinstance(fields, dict) or "format_version" not in fields:
            raise BadInput('it is not an object with a "format_version"')
        if (found := fields.pop("format_version")) != FORMAT_VERSION:
            raise BadInput(f"its format version is {found!r:.40}, but this Playcall reads {FORMAT_VERSION}")
        if unknown := fields.keys() - {"stable", "candidate", "rejected", "previous"}:
            raise BadInput(f"it has the unknown key {min(unknown)!r:.40}")
        candidate, lists = fields.get("candidate"), [fields.get(key, []) for key in ("rejected", "previous")]
        if candidate is not None and not (isinstance(candidate, dict) and candidate.keys() == {"version", "share"}):
            raise BadInput('its "candidate" is not an object with a "version" and a "share"')
        if not all(isinstance(each, list) for each in lists):
            raise BadInput('its "rejected" and "previous" must be lists')
        return cls(fields.get("stable", 0), Candidate(**candidate) if candidate else None, *map(tuple, lists))


class StoredPolicy:
    """One policy's versions and release, as they were when this was made."""

    def __init__(self, store: Store, name: str) -> None:
        check_name(name)
        self.store, self.name = store, name
        files = {file.version: file for file in store.files(name)}
        self.release_file = files.pop(None, None)
        self.versions = {version: file for version, file in files.items() if version}
        self._specs: dict[int, PolicySpec | BadInput | None] = {}

    def release(self) -> Release | None:
        try:
            return read_release(self.release_file) if self.release_file else None
        except BadInput as error:
            raise BadInput(f"{self.release_file}: {error}; fix it, or start over with `hold --stable`") from None

    def release_in_effect(self) -> Release:
        """With no release file, the highest version that a server would load is the stable one."""
        if release := self.release():
            return release
        if stable := self.first_usable(sorted(self.versions, reverse=True)):
            return Release(stable)
        raise BadInput(f'no version of "{self.name}" can be served; {self.fault(max(self.versions))}')

    def spec(self, version: int) -> PolicySpec | None:
        """None if the version has no file, or its spec cannot be read."""
        spec = self._read_spec(version) if version in self.versions else None
        return spec if isinstance(spec, PolicySpec) else None

    def differences(self, spec: PolicySpec) -> str:
        """How these spaces differ from the policy's, which its lowest version sets. Empty if they do not."""
        for version in sorted(self.versions):
            if lowest := self.spec(version):
                found = spec.differences(lowest)
                return (
                    f"other observations or actions than {self.versions[version]}: {'; '.join(found)}" if found else ""
                )
        return ""

    def fault(self, version: int) -> str:
        """Why a server would skip this version's file. Empty if nothing is wrong with it."""
        spec, file = self._read_spec(version), self.versions[version]
        if isinstance(spec, BadInput):
            return f"{file}: {spec}"
        return f"{file} has {differences}" if spec and (differences := self.differences(spec)) else ""

    def no_version(self, version: int) -> BadInput:
        return BadInput(f'"{self.name}" has no version {version}; its latest are {sorted(self.versions)[-10:]}')

    def require_usable(self, version: int) -> None:
        if version not in self.versions:
            raise self.no_version(version)
        if fault := self.fault(version):
            raise BadInput(f"version {version} cannot go live, since servers would skip it: {fault}")

    def first_usable(self, versions: Iterable[int]) -> int | None:
        return next((version for version in versions if not self.fault(version)), None)

    def command(self, action: str, *arguments: object) -> str:
        """A `playcall release` command for this policy, to paste into a shell."""
        location = self.store.locate()
        # A path that starts with a dash would be taken for a flag.
        location = f"./{location}" if location.startswith("-") else location
        return shlex.join(["playcall", "release", action, location, self.name, *map(str, arguments)])

    def _read_spec(self, version: int) -> PolicySpec | BadInput | None:
        if version not in self._specs:
            file = self.versions[version]
            try:
                self._specs[version] = read_spec(self.store.read(file.key, min(file.size, _MAX_POLICY_BYTES)))
            except (BadInput, IsADirectoryError) as error:
                # A copy, since a traceback would keep the file's bytes.
                self._specs[version] = BadInput(str(error))
        return self._specs[version]


def read_release(file: StoredFile) -> Release:
    return Release.from_bytes(file.store.read(file.key, MAX_BYTES + 1))


def change_release(store: Store, name: str, change: Callable[[StoredPolicy], Release]) -> Release:
    """Writes what `change` gives. If another writer came first, it is asked again, so neither change is lost.

    A write whose reply was lost is refused when it is sent again, which looks just like another writer. So `change`
    must be safe to apply to its own result: it names the version that it acts on.
    """
    release = None
    for _ in range(WRITE_ATTEMPTS):
        policy = StoredPolicy(store, name)
        if not policy.versions:
            raise BadInput(f'{store.locate()} has no version of "{name}"')
        try:
            before = policy.release()
        except BadInput:
            before = None
        if release and release == before:
            return release
        if (release := change(policy)) == before:
            return release
        # A live version whose file was deleted must not stand in the way of rolling back another.
        for version in {*release.live} - {*(before.live if before else ())} - policy.versions.keys():
            raise policy.no_version(version)
        content, file = release.to_json().encode(), policy.release_file
        if store.replace(file, content) if file else store.create(f"{name}/{RELEASE_FILE}", content):
            # For versions that were copied in by hand. The release has changed, so a failure here must not hide that.
            with suppress(OSError):
                store.raise_highest(name, max(policy.versions))
            return release
    raise OSError(f"{store.locate(name)} keeps changing, or its store does not take conditional writes")


def _check_version(role: str, version: Any) -> None:
    if type(version) is not int or not 0 < version <= MAX_VERSION:
        raise BadInput(f"{role} is a whole number from 1 to {MAX_VERSION}, not {version!r:.40}")
