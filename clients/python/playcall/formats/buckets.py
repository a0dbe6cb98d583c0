"""Policies in object storage, through obstore. It takes credentials and endpoints from the environment."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, cast

from obstore.exceptions import AlreadyExistsError, BaseError, PreconditionError
from obstore.store import from_url

from playcall.errors import BadInput
from playcall.formats.stores import ListFiles, Store, StoredFile, policy_of

if TYPE_CHECKING:
    from obstore import ObjectMeta, PutMode

_URL = re.compile(r"(s3|gs|az)://[\w.-]+(/[^?#]*)?")


class BucketStore(Store):
    def __init__(self, url: str) -> None:
        if not _URL.fullmatch(url):
            # Not quoted, since it may hold a password or a signature.
            raise BadInput("a URL of policies is s3://BUCKET/PREFIX, or the same with gs:// or az://, and no more")
        self._url = url.rstrip("/")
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
        files: dict[str, list[StoredFile]] = {}
        with self._errors():
            for page in self._bucket.list(chunk_size=1000):
                for meta in page:
                    if name := policy_of(meta["path"]):
                        files.setdefault(name, []).append(self._file(meta["path"], meta))
        return {name: found.copy for name, found in files.items()}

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
            raise OSError(f"{self.locate(key)}: {_summary(str(error))}") from None


def _summary(message: str) -> str:
    """Without the request's duration and id, one fault reads the same each time, and so is logged once."""
    words, _, xml = message.partition("Debug source")[0].partition("<")
    details = re.findall(r"<(?:Code|Message)>([^<\n]*)", xml)
    return " ".join(" ".join([re.sub(r" in [0-9.]+[mµn]?s", "", words), *details]).split())
