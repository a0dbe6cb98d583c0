"""Replicas that restart, playing episodes whose length depends on their return, under the real `CanaryAnalysis`.

`python -m tests.releasing.simulation 2000` prints the rates over that many releases of each kind.
"""

import heapq
import sys
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from playcall.releasing.analysis import CanaryAnalysis, Verdict
from playcall.releasing.evidence import Margin
from playcall.v1 import policy_service_pb2 as wire

STABLE, CANDIDATE = 1, 2
REPLICAS, GAMES, POLL_SECONDS, RESTART_SECONDS = 2, 30, 5, 60


class ReturnKind(NamedTuple):
    draw: Callable
    """Takes a generator and a count, and whether they are worse by the margin."""
    seconds: Callable
    margin: str


KINDS = {
    "lognormal, longer when better": ReturnKind(
        lambda random, count, worse: random.lognormal(-0.5, 1, count) * (0.6 if worse else 1), lambda r: 2 * r, "0.4"
    ),
    "a maze, longer when worse": ReturnKind(
        lambda random, count, worse: -random.exponential(1.35 if worse else 1, count), lambda r: -2 * r, "35%"
    ),
    "a rare fall from 500": ReturnKind(
        lambda random, count, worse: 500.0 * (random.random(count) > (0.069 if worse else 0.02)),
        lambda r: 0.2 + r / 150,
        "5%",
    ),
    "a rare prize": ReturnKind(
        lambda random, count, worse: 1.0 * (random.random(count) < (0.04 if worse else 0.1)),
        lambda r: 3 - 2 * r,
        "0.06",
    ),
}


def documented_episodes(kind):
    """What docs/releases.md says that a verdict needs of the candidate."""
    samples = [kind.draw(np.random.default_rng(0), 10**6, worse) for worse in (False, True)]
    margin = samples[0].mean() - samples[1].mean()
    return round(300 + 35 * (max(each.std() for each in samples) / margin) ** 2)


class SimulatedReplica:
    def __init__(self, random, draws, kind):
        self._random, self._draws, self._kind = random, draws, kind
        self._games = [(random.random(), game, None, 0.0) for game in range(GAMES)]
        self._restart(0)

    def _restart(self, now):
        """Its games go on from snapshots, and their episodes are counted nowhere."""
        self.id, self._periods = str(self._random.random()), defaultdict(lambda: [0, 0, 0.0, 0.0])
        self._games = sorted((end, game, None, 0.0) for end, game, _, _ in self._games)
        self._dies = now + self._random.exponential(RESTART_SECONDS)

    def play(self, until, share):
        while (now := self._games[0][0]) < until:
            if now > self._dies:
                self._restart(now)
            _, game, counts, earned = self._games[0]
            if counts:
                counts[1:] = counts[1] + 1, counts[2] + earned, counts[3] + earned * earned
            version = CANDIDATE if next(self._draws[None]) < share else STABLE
            counts, earned = self._periods[int(now), version], next(self._draws[version])
            counts[0] += 1
            heapq.heapreplace(self._games, (now + self._kind.seconds(earned), game, counts, earned))

    def stats(self, now, share, since):
        for key in [key for key in self._periods if key[0] < since]:
            del self._periods[key]
        fields = ("period", "version", "begun", "finished", "return_sum", "return_squares")
        episodes = [dict(zip(fields, (*key, *counts), strict=True)) for key, counts in self._periods.items()]
        return wire.GetStatsResponse(server_id=self.id, period=now, candidate=CANDIDATE, share=share, episodes=episodes)


def _endless(draw):
    while True:
        yield from draw(1000).tolist()


def simulate(kind, worse, seed):
    """The verdict, and how many of the candidate's episodes had been compared by then."""
    random = np.random.default_rng(seed)
    draws = {
        None: _endless(random.random),
        STABLE: _endless(lambda count: kind.draw(random, count, False)),
        CANDIDATE: _endless(lambda count: kind.draw(random, count, worse)),
    }
    replicas = [SimulatedReplica(random, draws, kind) for _ in range(REPLICAS)]
    analysis = CanaryAnalysis(STABLE, CANDIDATE, (0.05, 0.2, 0.5), Margin.parse(kind.margin), episode_timeout=600)
    for now in range(POLL_SECONDS, 10**5, POLL_SECONDS):
        for replica in replicas:
            replica.play(now, analysis.share)
            analysis.observe(replica.stats(now, analysis.share, analysis.next_period(replica.id)))
        if verdict := analysis.decide():
            return verdict, analysis.evidence.candidate.count
    raise AssertionError("no verdict")


def rates(kind, worse, releases):
    """The shares of releases with the wrong verdict, and with the right one within the documented episodes."""
    right, limit = Verdict.ROLL_BACK if worse else Verdict.PROMOTE, documented_episodes(kind)
    results = [simulate(kind, worse, seed) for seed in range(releases)]
    wrong = np.mean([verdict != right for verdict, _ in results])
    return wrong, np.mean([verdict == right and episodes <= limit for verdict, episodes in results])


if __name__ == "__main__":
    for name, kind in KINDS.items():
        for worse in (False, True):
            wrong, in_time = rates(kind, worse, int(sys.argv[1]))
            print(
                f"{name}, {'worse' if worse else 'equal'}: {wrong:.1%} wrong, "
                f"{in_time:.1%} right within {documented_episodes(kind)} episodes"
            )
