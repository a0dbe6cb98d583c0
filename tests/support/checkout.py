"""The repository's own files."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests/stored"


def blocks(page, language):
    """The page's blocks of code in this language, which may be a pattern."""
    return re.findall(rf"```(?:{language})\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
