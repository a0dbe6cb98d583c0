"""Groups runs that differ only in their seed, and sums up each group as Agarwal et al., 2021 recommend."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.formats.text import printable
from playcall_trainer.recipe.files import stored_recipe
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import Row, read_metrics

Groups = dict[str, list[list[Row]]]
"""From a label to the metrics of each seed."""

_RESAMPLES = 2000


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


def final_scores(seeds: list[list[Row]]) -> Array:
    """Each seed's last rating or evaluation, or else its last training return. The best one would be biased upward."""
    scores = []
    for rows in seeds:
        logged = ([row[name] for row in rows if name in row] for name in ("rating", "evaluation_return", "return"))
        scores += next(filter(None, logged), [])[-1:]
    return np.array(scores)


def interquartile_mean(values: Array) -> Array:
    """The mean along the last axis, without the lowest and the highest quarter."""
    count = values.shape[-1]
    return np.asarray(np.sort(values)[..., count // 4 : count - count // 4].mean(-1))


def bootstrap_interval(values: Array) -> Array:
    """The 95% percentile bootstrap interval [2, ...] of the interquartile mean of `values` [..., seeds]."""
    count = values.shape[-1]
    resamples = np.random.default_rng(0).integers(count, size=(_RESAMPLES if count > 1 else 1, count))
    return np.percentile(interquartile_mean(values[..., resamples]), [2.5, 97.5], axis=-1)


def _label(group: list[RunFolder], parts: int = 0) -> str:
    """Of the first folder's last `parts`, or of its whole path."""
    name = Path(*group[0].path.resolve().parts[-parts:]).as_posix().removeprefix("runs/")
    return printable(name) + (f" and {len(group) - 1} more" if len(group) > 1 else "")
