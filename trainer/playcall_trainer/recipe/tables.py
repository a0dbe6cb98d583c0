"""Saves the DataFrames that are given to `train` as files, since a recipe and a policy file hold only plain data."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from playcall.formats.files import written_atomically
from playcall.games.options import is_table
from playcall_trainer.recipe.limits import check_size


def with_tables_saved(given: Any, out: str | os.PathLike[str] | None) -> Any:
    """Each table becomes the path of a CSV file, which follows from its contents, so a run resumes only on the same."""

    def saved(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: saved(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(saved, value))
        if not is_table(value):
            return value
        data = value.to_csv().encode()
        path = Path(out or "runs", "tables", hashlib.sha256(data).hexdigest()[:16], "prices.csv").resolve()
        with written_atomically(path) as file:
            file.write(data)
        return str(path)

    check_size(given, "the recipe")
    return saved(given)
