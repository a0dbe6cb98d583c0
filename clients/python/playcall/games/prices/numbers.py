"""Prices with either decimal mark, thousands separators and currency signs."""

import math
import re
from collections.abc import Sequence

from playcall.games.prices.text import BadLine, option_hint

DECIMALS = {"point": ".", "comma": ","}

_ENOUGH_VOTES = 25
_MISSING = {"", "-", "--", ".", "\u2013", "\u2014", "null", "none", "nan", "na", "n/a", "#n/a", "nd"}
_TRUTHS = {"true": 1.0, "false": 0.0}
_SCALES = {"%": 0.01, "K": 1e3, "M": 1e6, "B": 1e9}
_CODES = "USDT?|EUR|GBP|GBX|JPY|CHF|CAD|AUD|NZD|CNY|HKD|SGD|INR|KRW|BRL|MXN|ZAR|SEK|NOK|DKK|PLN|CZK|HUF|TRY|RUB"
_CURRENCY = re.compile(rf"\s*(?:[A-Z]{{0,2}}[$¢£¥\u20a0-\u20bf]|{_CODES}|Rs\.?|kr\.?|zł|Kč|円|元)\s*")


def _form(mark: str, thousands: str) -> re.Pattern[str]:
    # Groups of two are the Indian way: 1,23,456.
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '\u2019]\d{{2,3}})*[{thousands} '\u2019]\d{{3}}"
    return re.compile(rf"[-+]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?")


_FORMS = {"point": _form(".", ","), "comma": _form(",", ".")}
_TO_PLAIN = {"point": str.maketrans("", "", ", '\u2019"), "comma": str.maketrans(",", ".", ". '\u2019")}


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_number(cell: str) -> bool:
    return any(read_number(cell, decimal) is not None for decimal in DECIMALS)


def read_number(cell: str, decimal: str) -> float | None:
    form = _FORMS[decimal]
    match = form.fullmatch(cell) or form.fullmatch(_CURRENCY.sub("", cell).replace("\u2212", "-"))
    if not match:
        return None
    value = float(match[0].translate(_TO_PLAIN[decimal]))
    return value if math.isfinite(value) else None


def read_feature(cell: str, decimal: str) -> float | None:
    """A number, which unlike a price may also be written as 1.5%, 2.3M, (4) or 4- for -4, true or false."""
    if cell.lower() in _TRUTHS:
        return _TRUTHS[cell.lower()]
    scale = 1.0
    if cell.startswith("(") and cell.endswith(")"):
        cell, scale = cell[1:-1], -1.0
    elif cell.endswith("-"):
        cell, scale = cell[:-1], -1.0
    if cell[-1:] in _SCALES and not is_number(cell):
        cell, scale = cell[:-1].rstrip(), scale * _SCALES[cell[-1]]
    value = read_number(cell, decimal)
    return None if value is None else scale * value


def detect_decimal(cells: Sequence[tuple[int, str]], separator: str) -> str:
    """The decimal mark of a file's prices, each given with its line."""
    votes, ambiguous, any_whole = [], [], False
    for line, cell in cells:
        point, comma = read_number(cell, "point"), read_number(cell, "comma")
        if (point is None) != (comma is None):
            votes.append("comma" if point is None else "point")
        elif point != comma:
            ambiguous.append((line, cell, point, comma))
        elif point is not None:
            any_whole = True
        if len(votes) == _ENOUGH_VOTES:
            break
    if votes or not ambiguous:
        return max(DECIMALS, key=votes.count)
    # Each mark is now followed by three digits. The separator's convention decides, unless whole
    # numbers cast doubt on it, as 998 does beside 1.002.
    conventional = "comma" if separator == ";" else "point"
    if all(DECIMALS[conventional] in cell for _, cell, *_ in ambiguous) and (separator == "," or not any_whole):
        return conventional
    line, cell, point, comma = ambiguous[0]
    raise BadLine(line, f'"{cell}" could be {point:g} or {comma:g}; {option_hint("decimal", *DECIMALS)}')
