"""Recognises a column by its header."""

import re
import unicodedata
from collections.abc import Sequence

# In order of preference, for a file that has more than one.
_NAMES = {
    "date": "date datetime tradedate tradingdate pricedate datum fecha data 日付 日期 дата day timestamp gmttime "
    "localtime timeutc opentime starttime time unix unixtime unixtimestamp ts t",
    "clock": "time uhrzeit zeit heure hora время",
    "ticker": "ticker symbol tic asset instrument pair tradingpair code stock security name",
    "open": "open openprice opening openingprice eroffnung eroffnungskurs erster ouverture ouv apertura abertura "
    "始値 开盘 开盘价 o",
    "high": "high highprice hoch hochstkurs plushaut haut maximo maxima massimo 高値 最高 最高价 h",
    "low": "low lowprice tief tiefstkurs plusbas bas minimo minima 安値 最低 最低价 l",
    "close": "close closelast closeprice closing closingprice schluss schlusskurs cloture cierre fechamento chiusura "
    "終値 收盘 收盘价 last lastprice zuletzt dernier ultimo settle price kurs value c",
    "adjusted": "adjclose adjustedclose closeadj closeadjusted adjcloseprice adjustedcloseprice adjusted adjcp "
    "adjschluss adjschlusskurs bereinigterschlusskurs clotureajustee cierreajustado 調整後終値",
    "volume": "volume vol tickvol volumen umsatz v",
}
_RANKS = {role: {name: rank for rank, name in enumerate(names.split())} for role, names in _NAMES.items()}

PRICES = ("open", "high", "low", "close", "adjusted")


def normalise_name(name: str) -> str:
    """Only the letters, without accents or text in brackets: "4. Close (USD)*" is "close"."""
    without_brackets = re.sub(r"\(.*\)|\[.*\]", "", name) or name
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", without_brackets.casefold())))


def same_name(one: str, other: str) -> bool:
    """Whether two names differ only in their letter case, and in the spaces or underscores between their words."""
    first, second = (unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split() for name in (one, other))
    return first == second


def columns_of(role: str, names: dict[int, str]) -> list[int]:
    """The columns that have the best name for a role. Several mean that the header repeats itself."""
    words = {column: normalise_name(name) for column, name in names.items()}
    # One-letter names count only if all of O, H, L and C are there. Otherwise "C" or "T" is a ticker.
    initials = {"o", "h", "l", "c"} <= set(words.values())
    known = {word: rank for word, rank in _RANKS[role].items() if initials or len(word) > 1}
    ranks = {column: known[word] for column, word in words.items() if word in known}
    return [column for column, rank in ranks.items() if rank == min(ranks.values())]


def split_asset(name: str, features: Sequence[str]) -> tuple[str, str]:
    """The asset and the field of a name such as "AAPL.Open" or "Close_AAPL". A bare "AAPL" is that asset's close."""
    fields = [*map(re.escape, features), r"adj\.?[ _]?close|adjusted|open|high|low|close|volume"]
    field = f"(?P<field>{'|'.join(fields)})"
    for pattern in (rf"(?P<asset>.+?)[ ._:-]+{field}", rf"{field}[ ._:-]+(?P<asset>.+)"):
        if match := re.fullmatch(pattern, name, re.IGNORECASE):
            return match["asset"], match["field"]
    return name, "close"
