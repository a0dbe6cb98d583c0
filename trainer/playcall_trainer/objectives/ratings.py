"""Elo ratings, by maximum likelihood under the Bradley-Terry model. A draw is half a win.

A lead of 400 points stands for odds of ten to one. Each pair that met is also given one drawn game, so that a player
who won every game still has a finite rating.
"""

import numpy as np

from playcall.formats.members import Array

_POINTS = 400 / np.log(10)
_NEWTON_STEPS = 30
_RESAMPLES = 1000


def performance_rating(opponents: Array, scores: Array) -> float:
    """Of one player, from the known rating of its opponent in each game, and its score there, from 0 to 1."""
    opponents, total = np.append(opponents, opponents.mean()), scores.sum() + 0.5
    low, high = opponents.min() - 4000, opponents.max() + 4000
    while high - low > 0.01:
        middle = (low + high) / 2
        low, high = (middle, high) if _expected((middle - opponents) / _POINTS).sum() < total else (low, middle)
    return float(low)


def fit_ratings(scores: Array) -> Array:
    """[..., players], with a mean of zero. `scores` [..., i, j] is what player i scored in all against player j."""
    scores = scores + 0.5 * (scores + scores.swapaxes(-1, -2) > 0)
    games, strengths = scores + scores.swapaxes(-1, -2), np.zeros(scores.shape[:-1])
    for _ in range(_NEWTON_STEPS):
        expected = _expected(strengths[..., :, None] - strengths[..., None, :])
        weights = games * expected * (1 - expected)
        # The added ones pin the mean, which the games leave free.
        curvature = weights.sum(-1, keepdims=True) * np.eye(scores.shape[-1]) - weights + 1
        strengths += np.linalg.solve(curvature, (scores - games * expected).sum(-1, keepdims=True))[..., 0].clip(-1, 1)
    ratings: Array = _POINTS * (strengths - strengths.mean(-1, keepdims=True))
    return ratings


def plausible_ratings(wins: Array, draws: Array) -> Array:
    """[resamples, players], by a Bayesian bootstrap of the games. Unlike the plain one, it doubts a clean sweep."""
    random, games = np.random.default_rng(0), wins + wins.T + draws
    won = random.gamma(wins + 0.5, size=(_RESAMPLES, *wins.shape))
    drawn = np.triu(random.gamma(draws, size=won.shape))
    scores = won + (drawn + drawn.swapaxes(1, 2)) / 2
    return fit_ratings(games * scores / (scores + scores.swapaxes(1, 2)))


def _expected(lead: Array) -> Array:
    return np.asarray((1 + np.tanh(lead / 2)) / 2)
