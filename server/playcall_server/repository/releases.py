"""Chooses the versions of one policy that new episodes play."""

from dataclasses import replace
from functools import partial

from playcall.errors import BadInput
from playcall.formats.releases import Release, read_release
from playcall.formats.stores import StoredFile
from playcall_server.engine.canary import Canary
from playcall_server.engine.version import Version
from playcall_server.repository.loader import VersionLoader
from playcall_server.repository.reads import Reads


class ReleaseFollower:
    def __init__(self, loader: VersionLoader) -> None:
        self.release: Release | None = None
        """As much of the release file as can be followed, or else the last good one."""
        self.fault = ""
        """Why that is not the one in the file."""
        self._loader = loader
        self._reads = Reads()
        self._parsed: tuple[StoredFile, Release | str] | None = None

    async def choose(self, file: StoredFile | None) -> tuple[Version | None, Canary | None]:
        """With no release file, the highest usable version. No version means that the one in use stays."""
        loader = self._loader
        if file is None:
            self.release, self.fault = None, ""
            return await loader.first_usable(sorted(loader.files, reverse=True)), None
        try:
            await self._adopt(await self._read(file))
            self.fault = ""
        except (BadInput, OSError) as error:
            self.fault = f"{file}: {str(error).removeprefix(f'{file}: ')}"
        if not (release := self.release):
            return None, None
        stable = await loader.load(release.stable)
        if release.candidate and (candidate := await loader.load(release.candidate.version)):
            return stable, Canary(candidate, release.candidate.share)
        return stable, None

    async def _read(self, file: StoredFile) -> Release:
        if not self._parsed or self._parsed[0] != file:
            self._reads.keep_only([file])
            try:
                self._parsed = file, await self._reads.run(file, partial(read_release, file))
            except BadInput as error:
                self._parsed = file, str(error)
        if isinstance(outcome := self._parsed[1], str):
            raise BadInput(outcome)
        return outcome

    async def _adopt(self, release: Release) -> None:
        """Follows as much of the release as has files that load, and raises BadInput about the rest."""
        unusable = [number for number in release.live if not await self._loader.load(number)]
        if release.candidate and release.candidate.version in unusable:
            release = replace(release, candidate=None)
        # A stable version that has lost its file is still in memory.
        if release.stable not in unusable or (self.release and self.release.stable == release.stable):
            self.release = release
        else:
            self.release = await self._instead_of(release)
        for number in unusable:
            fault = "could not be loaded" if number in self._loader.files else "has no file"
            raise BadInput(f"it names version {number}, which {fault}")

    async def _instead_of(self, release: Release) -> Release | None:
        """What to play when the stable version does not load. The release's rejections count all the same."""
        kept, loader = self.release, self._loader
        if kept and kept.candidate and kept.candidate.version in release.rejected:
            kept = replace(kept, candidate=None)
        fault = loader.faults.get(release.stable)
        if (kept and kept.stable not in release.rejected) or (fault and not fault.is_permanent):
            return kept
        # A number with no file may be mistyped, and then the versions below it may never have been released.
        earlier = [number for number in release.earlier(loader.files) if fault or number in release.previous]
        version = await loader.first_usable(earlier)
        return Release(version.number, rejected=release.rejected) if version else kept
