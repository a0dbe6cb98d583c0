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
        """The last good one."""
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
        for number in release.live:
            if not await self._loader.load(number):
                # A faulty candidate keeps neither its stable version from starting, nor a rejected one in play.
                if number != release.stable and (not self.release or {*self.release.live} & {*release.rejected}):
                    self.release = replace(release, candidate=None)
                fault = "could not be loaded" if number in self._loader.files else "has no file"
                raise BadInput(f"it names version {number}, which {fault}")
        self.release = release
