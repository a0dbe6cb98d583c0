"""NAME/release.json: which versions of a policy games play."""

import json
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from playcall.errors import BadInput
from playcall.formats.stores import MAX_VERSION, RELEASE_FILE, Store, StoredFile, check_name
from playcall.formats.text import decode, parse_json

FORMAT_VERSION = 1
MAX_BYTES = 2**20
_PREVIOUS_KEPT = 100
_ATTEMPTS = 20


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

    def promoted(self) -> Self:
        if not self.candidate:
            raise BadInput("there is no candidate to promote; `playcall release start` names one")
        return self.with_stable(self.candidate.version)

    def with_stable(self, version: int) -> Self:
        previous = [number for number in (*self.previous, self.stable) if number != version]
        return replace(self, stable=version, candidate=None, previous=tuple(previous[-_PREVIOUS_KEPT:]))

    def rolled_back(self, versions: Collection[int]) -> Self:
        """Rejects the candidate, or with none the stable version. `versions` are those that have files."""
        if self.candidate:
            return replace(self, candidate=None, rejected=(*self.rejected, self.candidate.version))
        # One that was held and then skipped has never been played, so it is nothing to go back to.
        before_any = min((*self.previous, self.stable))
        earlier = [*sorted(number for number in versions if number < before_any), *self.previous]
        usable = [number for number in earlier if number in versions and number not in (*self.rejected, self.stable)]
        if not usable:
            raise BadInput(f"no version before {self.stable} is left to go back to; choose one with `hold --stable`")
        previous = tuple(number for number in self.previous if number != usable[-1])
        return replace(self, stable=usable[-1], rejected=(*self.rejected, self.stable), previous=previous)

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

    def release(self) -> Release | None:
        try:
            return read_release(self.release_file) if self.release_file else None
        except BadInput as error:
            raise BadInput(f"{self.release_file}: {error}; mend it, or start over with `hold --stable`") from None


def read_release(file: StoredFile) -> Release:
    return Release.from_bytes(file.store.read(file.key, MAX_BYTES + 1))


def change_release(store: Store, name: str, change: Callable[[StoredPolicy], Release]) -> Release:
    """Writes what `change` gives. If another writer came first, it is asked again, so neither change is lost."""
    for _ in range(_ATTEMPTS):
        policy = StoredPolicy(store, name)
        if not policy.versions:
            raise BadInput(f'{store.locate()} has no version of "{name}"')
        release = change(policy)
        for version in set(release.live) - policy.versions.keys():
            raise BadInput(f'"{name}" has no version {version}; its latest are {sorted(policy.versions)[-10:]}')
        content, file = release.to_json().encode(), policy.release_file
        if store.replace(file, content) if file else store.create(f"{name}/{RELEASE_FILE}", content):
            return release
    raise OSError(f"{store.locate(name)} keeps changing, or its store does not take conditional writes")


def _check_version(role: str, version: Any) -> None:
    if type(version) is not int or not 0 < version <= MAX_VERSION:
        raise BadInput(f"{role} is a whole number from 1 to {MAX_VERSION}, not {version!r:.40}")
