"""Policies in object storage, through obstore. It takes credentials and endpoints from the environment."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, cast
from urllib.parse import unquote, urlsplit

from obstore.exceptions import AlreadyExistsError, BaseError, InvalidPathError, PreconditionError
from obstore.store import from_url

from playcall.errors import BadInput
from playcall.formats.releases import read_release
from playcall.formats.stores import RELEASE_FILE, ListFiles, Store, StoredFile, policy_of
from playcall.formats.text import printable

if TYPE_CHECKING:
    from obstore import ObjectMeta, PutMode

_URL = re.compile(r"(s3|gs|az)://[\w.-]+(/[^?#]*)?")
_INVALID_KEY = re.compile(r'Path "(.*?)"(?: contained empty path segment|: Encountered illegal)', re.DOTALL)
# A doubled slash, a dot and a control character all sort before this, and every name and version sorts after it.
_FIRST_CHARACTER = "0"
# Where a folder cannot be listed, so many numbers below and above the highest known are asked for one by one.
_PROBED_BELOW, _PROBED_ABOVE = 20, 5


class _StrayKey(OSError):
    """A key with "//", ".." or a control character. obstore fails the whole of any listing that holds one."""

    def __init__(self, bucket: str, key: str) -> None:
        super().__init__(f'{bucket}: the key "{printable(key)}" hides the files beside it; delete or rename it')
        self.key = key


class BucketStore(Store):
    def __init__(self, url: str) -> None:
        if not _URL.fullmatch(url):
            # Not quoted, since it may hold a password or a signature.
            raise BadInput("a URL of policies is s3://BUCKET/PREFIX, or the same with gs:// or az://, and no more")
        self._url = url.rstrip("/")
        self._names: set[str] = set()
        self._last_found: dict[str, list[StoredFile]] = {}
        self._strays: dict[str, _StrayKey] = {}
        """By the policy whose folder each keeps from being listed."""
        with self._errors():
            self._bucket = from_url(
                self._url,
                # Plain HTTP is used only for an endpoint that says so. A large file may take long, but not fall silent.
                client_options={"allow_http": True, "timeout": "30m", "read_timeout": "30s"},
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)},
            )

    def locate(self, key: str = "") -> str:
        return f"{self._url}/{key}".rstrip("/")

    def policies(self) -> dict[str, ListFiles]:
        """One listing of the whole prefix. If that holds a stray key, each policy is listed apart."""
        try:
            with self._errors():
                files = self._by_policy(self._bucket.list().collect())
        except _StrayKey:
            strays = {printable(stray.key): partial(_fail, stray) for stray in self._strays.copy().values()}
            return self._policies_apart() | strays
        self._names, self._last_found, self._strays = set(files), dict(files), {}
        return {name: found.copy for name, found in files.items()}

    def files(self, name: str) -> list[StoredFile]:
        try:
            files = self._by_policy(self._list_folder(name)).get(name, [])
            self._strays.pop(name, None)
        except _StrayKey as stray:
            if not (files := self._probe_folder(name)):
                self._strays.pop(name, None)
                raise
            self._strays[name] = stray
        with suppress(FileNotFoundError):
            files.insert(0, self.stat(f"{name}.onnx"))
        self._last_found[name] = files
        return files.copy()

    def stat(self, key: str) -> StoredFile:
        with self._errors(key):
            return self._file(key, self._bucket.head(key))

    def read(self, key: str, limit: int) -> bytes:
        content = bytearray()
        with self._errors(key):
            # Not by range, which an empty object refuses.
            for chunk in self._bucket.get(key).stream(min_chunk_size=min(limit, 2**20)):
                content += chunk
                if len(content) >= limit:
                    break
        return bytes(memoryview(content)[:limit])

    def create(self, key: str, content: bytes) -> bool:
        return self._put(key, content, "create")

    def replace(self, file: StoredFile, content: bytes) -> bool:
        # Google's condition is a generation, which a listing leaves out.
        with self._errors(file.key):
            meta = self._bucket.head(file.key)
        condition = cast("PutMode", {field: value for field in ("e_tag", "version") if (value := meta.get(field))})
        return self._file(file.key, meta) == file and self._put(file.key, content, condition)

    def _list_folder(self, name: str) -> Iterable["ObjectMeta"]:
        try:
            with self._errors():
                return self._bucket.list_with_delimiter(name)["objects"]
        except _StrayKey:
            with self._errors():
                return self._bucket.list(name, offset=f"{name}/{_FIRST_CHARACTER}").collect()

    def _probe_folder(self, name: str) -> list[StoredFile]:
        """The files of a folder that cannot be listed: those that are known of, and those with nearby numbers."""
        files, known = [], {1, *(file.version or 1 for file in self._last_found.get(name, ()))}
        with suppress(FileNotFoundError, BadInput):
            files.append(self.stat(f"{name}/{RELEASE_FILE}"))
            release = read_release(files[0])
            known.update(release.live, release.previous[-_PROBED_BELOW:])
        highest = max(self.highest(name), *known)
        unasked = known | {*range(max(1, highest - _PROBED_BELOW), highest + _PROBED_ABOVE + 1)}
        while unasked:
            unasked.remove(number := min(unasked))
            with suppress(FileNotFoundError):
                files.append(self.stat(f"{name}/{number}.onnx"))
                unasked.update(range(max(number, highest) + 1, number + _PROBED_ABOVE + 1))
        return files

    def _policies_apart(self) -> dict[str, ListFiles]:
        hidden: dict[str, ListFiles] = {}
        try:
            with self._errors():
                top = self._bucket.list_with_delimiter()
            self._names = {*self._by_policy(top["objects"]), *top["common_prefixes"]}
        except _StrayKey:
            names, stray = self._names_after_stray_keys()
            self._names = names | self._names if stray else names
            if stray:
                # The key is reported as a policy that cannot be listed, since others may be hidden behind it.
                hidden[printable(stray.key)] = partial(_fail, stray)
        return {name: partial(self.files, name) for name in self._names if policy_of(f"{name}.onnx")} | hidden

    def _names_after_stray_keys(self) -> tuple[set[str], _StrayKey | None]:
        """The policies that sort after every stray key, and the last such key that may hide others."""
        names, offset, last = set[str](), _FIRST_CHARACTER, None
        prefix = unquote(f"{urlsplit(self._url).path}/").removeprefix("/")
        while True:
            try:
                with self._errors():
                    return names | self._by_policy(self._bucket.list(offset=offset).collect()).keys(), last
            except _StrayKey as stray:
                # An offset must be a valid key itself, so it is the valid start of this one and then a later character.
                start = re.split(r"[/\x00-\x1f]", stray.key.removeprefix(prefix))[0]
                if start + _FIRST_CHARACTER <= offset:
                    return names, stray
                names, offset, last = names | {start}, start + _FIRST_CHARACTER, stray

    def _by_policy(self, objects: Iterable["ObjectMeta"]) -> dict[str, list[StoredFile]]:
        files: dict[str, list[StoredFile]] = {}
        for meta in objects:
            if name := policy_of(meta["path"]):
                files.setdefault(name, []).append(self._file(meta["path"], meta))
        return files

    def _put(self, key: str, content: bytes, mode: "PutMode") -> bool:
        with self._errors(key):
            try:
                self._bucket.put(key, content, mode=mode)
            except (AlreadyExistsError, PreconditionError):
                return False
        return True

    def _file(self, key: str, meta: "ObjectMeta") -> StoredFile:
        # Azure quotes a tag in a header, but not in a listing.
        return StoredFile(self, key, meta["size"], (meta["e_tag"] or "").strip('"') or meta["last_modified"])

    @contextmanager
    def _errors(self, key: str = "") -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise FileNotFoundError(f"{self.locate(key)} does not exist") from None
        except (BaseError, ValueError) as error:
            if isinstance(error, InvalidPathError) and (stray := _INVALID_KEY.search(str(error))):
                raise _StrayKey(self._url, stray[1]) from None
            raise OSError(f"{self.locate(key)}: {_summary(str(error))}") from None


def _fail(error: OSError) -> list[StoredFile]:
    raise OSError(str(error))


def _summary(message: str) -> str:
    """Without the request's duration and id, one fault reads the same each time, and so is logged once."""
    words, _, xml = message.partition("Debug source")[0].partition("<")
    details = re.findall(r"<(?:Code|Message)>([^<\n]*)", xml)
    return " ".join(" ".join([re.sub(r" in [0-9.]+[mµn]?s", "", words), *details]).split())
