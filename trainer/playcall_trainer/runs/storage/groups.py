"""Reads the metrics of several runs, and groups the runs that differ only in their seed."""

from collections.abc import Sequence
from pathlib import Path

from playcall.errors import BadInput
from playcall.formats.text import printable
from playcall_trainer.evaluation.comparison import Groups
from playcall_trainer.recipe.files import stored_recipe
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import read_metrics


def group_by_recipe(folders: Sequence[RunFolder]) -> Groups:
    groups: dict[str, list[RunFolder]] = {}
    for folder in {folder.path.resolve(): folder for folder in folders}.values():
        if not (folder.config.exists() and folder.metrics.exists()):
            raise BadInput(f"{folder.path} is not a run's folder: it needs a config.yaml and a metrics.csv")
        groups.setdefault(repr(stored_recipe(folder.config).model_dump(exclude={"seed"})), []).append(folder)
    short = [_label(group, parts=2) for group in groups.values()]
    labels = short if len(set(short)) == len(short) else [_label(group) for group in groups.values()]
    return {
        label: [read_metrics(folder.metrics) for folder in group]
        for label, group in zip(labels, groups.values(), strict=True)
    }


def _label(group: list[RunFolder], parts: int = 0) -> str:
    """Names a group by the last `parts` of its first folder's path, or by the whole path."""
    name = Path(*group[0].path.resolve().parts[-parts:]).as_posix().removeprefix("runs/")
    return printable(name) + (f" and {len(group) - 1} more" if len(group) > 1 else "")
