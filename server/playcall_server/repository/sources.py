"""What the server was told to serve."""

from pathlib import Path

from playcall.errors import BadInput
from playcall.formats.opening import open_store
from playcall.formats.stores import FolderStore, ListFiles, check_name, is_url
from playcall_server.repository.reads import Reads

BUNDLED = Path(__file__).parents[1] / "policies"


class Source:
    """A policies folder, a file, or NAME=FILE. Either may be a URL."""

    def __init__(self, text: str) -> None:
        self.policies: dict[str, ListFiles] = {}
        """As last listed. A store that is out of reach for a while must not withdraw its policies."""
        self.fault = ""
        self._reads = Reads()
        name, location = None, text
        if "=" in text and not (is_url(text) or Path(text).exists()):
            name, _, location = text.partition("=")
            check_name(name)
        if is_url(location):
            is_file = name is not None or location.endswith(".onnx")
            folder, _, self._key = location.rpartition("/") if is_file else (location, "", "")
            self._store = open_store(folder)
        else:
            path = Path(location).expanduser()
            if not path.exists() or (name and path.is_dir()):
                raise BadInput(
                    f"{path} {'is a folder, but NAME=FILE takes a file' if path.exists() else 'does not exist'}"
                )
            self._store, self._key = (FolderStore(path), "") if path.is_dir() else (FolderStore(path.parent), path.name)
        self.is_bucket = is_url(location) and not self._key
        self._name = name or Path(self._key).stem

    def __str__(self) -> str:
        return self._store.locate(self._key)

    async def scan(self) -> None:
        try:
            self.policies, self.fault = await self._reads.run(None, self._list), ""
        except OSError as error:
            self.fault = f"{self}: {str(error).removeprefix(f'{self}: ')}"

    def _list(self) -> dict[str, ListFiles]:
        return {self._name: [self._store.stat(self._key)].copy} if self._key else self._store.policies()
