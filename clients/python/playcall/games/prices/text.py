"""From a file's bytes to rows of cells."""

import csv
import re
import unicodedata
from typing import NamedTuple

from playcall.errors import BadInput
from playcall.formats.text import decode


class Row(NamedTuple):
    line: int
    cells: list[str]


class BadLine(BadInput):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"line {line}: {message}")


def option_hint(option: str, *values: str) -> str:
    """Names an option both as a flag and as a game option."""
    flag = f"--{option.replace('_', '-')} {'|'.join(values)}".strip()
    return f'pass {flag}, or set the game option "{option}"'


def read_lines(data: bytes, encoding: str | None) -> list[str]:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise BadInput("this is a workbook or an archive; save or unpack it as CSV")
    # Compatibility forms turn full-width digits and no-break spaces into plain ones.
    return re.split(r"\r\n|\r|\n", unicodedata.normalize("NFKC", decode(data, encoding)))


def split_rows(lines: list[str], separator: str) -> list[Row]:
    """Each line is split alone, so that a stray quote cannot swallow the rows below it. Empty rows are left out."""
    rows = [Row(number, _cells(line, separator)) for number, line in enumerate(lines, 1)]
    return [row for row in rows if any(row.cells)]


def _cells(line: str, separator: str) -> list[str]:
    quoted = '"' in line and len(line) < csv.field_size_limit()
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if quoted else line.split(separator)
    return [cell.strip(" \t\0") for cell in cells]
