"""Sums up runs that differ only in their seed, as Agarwal et al., 2021 recommend."""

import numpy as np

from playcall.formats.members import Array

Metrics = list[dict[str, float]]
"""The rows that one run logged."""
Groups = dict[str, list[Metrics]]
"""From a label to the metrics of each seed."""

_RESAMPLES = 2000


def final_scores(seeds: list[Metrics]) -> Array:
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
