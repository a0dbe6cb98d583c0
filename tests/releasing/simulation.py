"""Replicas that restart, playing episodes whose length depends on their return, under the real `CanaryAnalysis`.

`python -m tests.releasing.simulation 2000` prints the rates over that many releases of each kind.
"""

import heapq
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from playcall.releasing.analysis import CanaryAnalysis, PolicyFile, Verdict
from playcall.releasing.evidence import Margin
from playcall.v1 import policy_service_pb2 as wire

STABLE, CANDIDATE, REPLACED = PolicyFile(1, "stable"), PolicyFile(2, "candidate"), PolicyFile(2, "replaced")
REPLICAS, GAMES, POLL_SECONDS, RESTART_SECONDS = 2, 30, 5, 60
STAGES = (0.05, 0.2, 0.5)


class ReturnKind(NamedTuple):
    draw: Callable
    """Takes a generator and a count, and whether they are worse by the margin."""
    seconds: Callable
    margin: str
    abandoned: tuple[float, float] = (0, 0)
    """The share of episodes that are abandoned, by an equal version and by a worse one."""
    replaced: bool = False
    """Until the last stage, the candidate's number belongs to another file, whose returns are higher by 1."""


def _lognormal(random, count, worse):
    return random.lognormal(-0.5, 1, count) * (0.6 if worse else 1)


def _win_or_lose(random, count, worse):
    return np.where(random.random(count) < (0.4 if worse else 0.5), 1.0, -1.0)


def _steady(random, count, worse):
    return random.normal(100, 5, count)


KINDS = {
    "lognormal, longer when better": ReturnKind(_lognormal, lambda r: 2 * r, "0.4"),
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
    "a mean of 0": ReturnKind(_win_or_lose, lambda r: 2 + r, "0.2"),
    "none abandoned": ReturnKind(_steady, lambda r: r / 50, "5%", abandoned=(0, 0.1)),
    "a fifth abandoned": ReturnKind(_steady, lambda r: r / 50, "5%", abandoned=(0.2, 0.3)),
    "a replaced file": ReturnKind(_lognormal, lambda r: 2 * r, "0.4", replaced=True),
}

# These give an equal candidate no evidence, so it has to stay at the first stage. A worse one earns 1 less.
UNDECIDABLE_KINDS = {
    "a mean of 0, with a margin in percent": ReturnKind(
        lambda random, count, worse: _win_or_lose(random, count, False) - worse, lambda r: 3 + r, "5%"
    ),
    "no rewards": ReturnKind(lambda random, count, worse: np.zeros(count) - worse, lambda r: 2, "1"),
}
UNDECIDABLE_SECONDS = 600


def documented_episodes(kind):
    """What docs/releases.md says that a verdict needs of the candidate."""
    samples = [kind.draw(np.random.default_rng(0), 10**6, worse) for worse in (False, True)]
    margin = Margin.parse(kind.margin)
    for_returns = max(each.std() for each in samples) / margin.size / (abs(samples[0].mean()) if margin.relative else 1)
    for_abandoning = max(np.sqrt(share * (1 - share)) for share in kind.abandoned) / 0.1
    return round(300 + 35 * max(for_returns, for_abandoning) ** 2)


class SimulatedReplica:
    def __init__(self, random, chances, episodes):
        """`episodes` gives, by file, each episode's seconds and its return, which is None if it is abandoned."""
        self._random, self._chances, self._episodes = random, chances, episodes
        self._games = [(random.random(), game, None, 0.0) for game in range(GAMES)]
        self._restart(0)

    def _restart(self, now):
        """Its games go on from snapshots, and their episodes are counted nowhere."""
        self.id, self._periods = str(self._random.random()), defaultdict(lambda: [0, 0, 0, 0.0, 0.0])
        self._games = sorted((end, game, None, 0.0) for end, game, _, _ in self._games)
        self._dies = now + self._random.exponential(RESTART_SECONDS)

    def play(self, until, candidate, share):
        while (now := self._games[0][0]) < until:
            if now > self._dies:
                self._restart(now)
            _, game, counts, earned = self._games[0]
            if counts and earned is None:
                counts[1] += 1
            elif counts:
                counts[2:] = counts[2] + 1, counts[3] + earned, counts[4] + earned * earned
            file = candidate if next(self._chances) < share else STABLE
            counts, (seconds, earned) = self._periods[int(now), *file], next(self._episodes[file])
            counts[0] += 1
            heapq.heapreplace(self._games, (now + seconds, game, counts, earned))

    def stats(self, now, candidate, share, since):
        fields = ("period", "version", "digest", "begun", "abandoned", "finished", "return_sum", "return_squares")
        periods = (key + tuple(counts) for key, counts in self._periods.items() if key[0] >= since)
        return wire.GetStatsResponse(
            server_id=self.id,
            period=now,
            version=STABLE.version,
            digest=STABLE.digest,
            candidate=candidate.version,
            candidate_digest=candidate.digest,
            share=share,
            episodes=[dict(zip(fields, each, strict=True)) for each in periods],
        )


def _endless(draw):
    while True:
        yield from draw(1000).tolist()


def _episodes(kind, random, *, worse, bonus=0):
    chances, abandoned = _endless(random.random), kind.abandoned[worse]
    for earned in _endless(lambda count: kind.draw(random, count, worse) + bonus):
        yield kind.seconds(earned), None if abandoned and next(chances) < abandoned else earned


def simulate(kind, worse, seed, seconds=10**5):
    """The verdict, if one comes within the seconds, and the analysis as it then is."""
    random = np.random.default_rng(seed)
    episodes = {
        STABLE: _episodes(kind, random, worse=False),
        CANDIDATE: _episodes(kind, random, worse=worse),
        REPLACED: _episodes(kind, random, worse=False, bonus=1),
    }
    chances = _endless(random.random)
    replicas = [SimulatedReplica(random, chances, episodes) for _ in range(REPLICAS)]
    compare = partial(CanaryAnalysis, STABLE, stages=STAGES, margin=Margin.parse(kind.margin), episode_timeout=600)
    analysis = compare(candidate := REPLACED if kind.replaced else CANDIDATE)
    for now in range(POLL_SECONDS, seconds, POLL_SECONDS):
        for replica in replicas:
            replica.play(now, candidate, analysis.share)
            analysis.observe(replica.stats(now, candidate, analysis.share, analysis.next_period(replica.id)))
        if candidate == REPLACED and analysis.share == STAGES[-1]:
            # The replicas still report the old file's episodes to the new analysis.
            analysis = compare(candidate := CANDIDATE)
        elif verdict := analysis.decide():
            return verdict, analysis
    return None, analysis


def rates(kind, worse, releases):
    """The shares of releases with the wrong verdict, and with the right one within the documented episodes."""
    right, limit = Verdict.ROLL_BACK if worse else Verdict.PROMOTE, documented_episodes(kind)
    results = [simulate(kind, worse, seed) for seed in range(releases)]
    wrong = np.mean([verdict != right for verdict, _ in results])
    return wrong, np.mean([verdict == right and each.completion.candidate.count <= limit for verdict, each in results])


def outcomes(kind, worse, releases):
    """How many releases end with each verdict and share."""
    results = (simulate(kind, worse, seed, UNDECIDABLE_SECONDS) for seed in range(releases))
    return Counter((verdict, analysis.share) for verdict, analysis in results)


if __name__ == "__main__":
    for name, kind in KINDS.items():
        for worse in (False, True):
            wrong, in_time = rates(kind, worse, int(sys.argv[1]))
            print(
                f"{name}, {'worse' if worse else 'equal'}: {wrong:.1%} wrong, "
                f"{in_time:.1%} right within {documented_episodes(kind)} episodes"
            )
    for name, kind in UNDECIDABLE_KINDS.items():
        for worse in (False, True):
            for (verdict, share), count in outcomes(kind, worse, int(sys.argv[1])).items():
                ending = verdict.value if verdict else "undecided"
                print(f"{name}, {'worse' if worse else 'equal'}: {count} {ending} at {share:.0%}")
