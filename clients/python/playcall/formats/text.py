"""Text files, in whichever encoding an editor, a shell or a spreadsheet saved them."""

import math

from playcall.errors import BadInput

# Given every code page to choose from, the detector misreads a cp1252 euro sign. Latin-1 accepts any bytes, so that
# a title or a comment in some other code page does not make the rest of the file unreadable.
_CANDIDATES = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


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
