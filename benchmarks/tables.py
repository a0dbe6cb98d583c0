"""Rewrites a table in the docs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def write_table(page: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Replaces the page's table whose first two columns have the same titles."""
    table = "\n".join(f"| {' | '.join(row)} |" for row in (columns, ("---",) * len(columns), *rows))
    start = re.escape(f"| {columns[0]} | {columns[1]} |")
    text, found = re.subn(rf"^{start}.*(\n\|.*)*", lambda _: table, (DOCS / page).read_text(), flags=re.MULTILINE)
    if found != 1:
        raise LookupError(f"{page} has {found} tables that begin with {columns[0]} and {columns[1]}")
    (DOCS / page).write_text(text)
