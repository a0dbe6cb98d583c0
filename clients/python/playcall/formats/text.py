"""Users' text: read in whichever encoding it was saved, and printed so that a terminal does not interpret it."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from playcall.errors import BadInput

# Given every code page to choose from, the detector misreads a cp1252 euro sign. Latin-1 accepts any bytes, so that
# a title or a comment in some other code page does not make the rest of the file unreadable.
_CANDIDATES = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
# Control characters, line separators, changes of writing direction, and the bytes of a file name that is not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

MAX_NESTING = 32


def decode(content: bytes, encoding: str | None = None) -> str:
    """The text without its byte order mark. The encoding is detected unless it is given."""
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except LookupError:
            raise BadInput(f'"{encoding}" is not a text encoding; try one such as utf-8, cp1251 or shift-jis') from None
        except UnicodeError as error:
            raise BadInput(f"the text is not in {encoding}: {error}") from None

    # Imported here, because most programs that import Playcall read no text file.
    from charset_normalizer import from_bytes

    # A random token looks like noise. So it must not be refused as noise, nor be offered UTF-16, as which it looks
    # like Chinese. Real UTF-16 without a byte order mark has zero bytes.
    candidates = _CANDIDATES + ["utf_16_le"] * (0 in content)
    matches = from_bytes(content, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False)
    # Bytes are almost never valid Unicode by chance, though a short "€5" in UTF-8 scores better as cp1252.
    return str(max(matches, key=lambda match: match.encoding.startswith("utf")))


def parse_json(content: str | bytes, what: str) -> Any:
    """Raises ValueError for what is not JSON. The limit on nesting keeps recursive readers safe."""
    too_deep = BadInput(f"{what} is nested more deeply than the limit of {MAX_NESTING} levels")
    try:
        value = json.loads(content)
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [each for each in level if isinstance(each, dict | list)]
        if not containers:
            return value
        level = [inner for each in containers for inner in (each.values() if isinstance(each, dict) else each)]
    raise too_deep


def printable(text: str) -> str:
    """One line, with a line break or an escape sequence spelled as Python spells it."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def columns(rows: Iterable[Sequence[str]]) -> str:
    """A plain table that is never wrapped, so that it can be piped."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
