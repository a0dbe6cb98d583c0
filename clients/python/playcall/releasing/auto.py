"""Carries a release through: it asks the replicas, writes the release file, and says what it sees."""

import time
from collections.abc import Callable, Sequence

from playcall.errors import BadInput, Unavailable
from playcall.formats.releases import Candidate, Release, StoredPolicy, change_release
from playcall.formats.stores import Store
from playcall.releasing.analysis import CanaryAnalysis, Verdict
from playcall.releasing.evidence import THRESHOLD, Margin
from playcall.v1 import policy_service_pb2 as wire

ReadStats = Callable[[dict[str, int]], dict[str, wire.GetStatsResponse]]
"""Takes the first period wanted of each replica, and gives the statistics of those that answer. Both are by address."""


class AutoRelease:
    """All its state is in the release file and the replicas, so another can take over at any time."""

    def __init__(
        self,
        store: Store,
        name: str,
        read_stats: ReadStats,
        stages: Sequence[float],
        margin: Margin,
        episode_timeout: float,
    ) -> None:
        self._store, self._name, self._read_stats = store, name, read_stats
        self._since: dict[str, int] = {}
        self._last_line = ""
        policy = StoredPolicy(store, name)
        if not (release := policy.release()):
            raise BadInput(f'"{name}" is not held, so its highest version is live already; see `playcall release hold`')
        if not (waiting := release.live[1:] or release.held(policy.versions)):
            raise BadInput(f'"{name}" has no candidate, and no version above {release.stable} is held')
        # Before anything changes, so that no canary is left with nobody to watch it.
        read_stats({})
        self._analysis = CanaryAnalysis(release.stable, waiting[-1], stages, margin, episode_timeout)
        if release.candidate:
            self._analysis.set_share(release.candidate.share)
        self._write(lambda now: now.started(Candidate(self._analysis.candidate, self._analysis.share)))

    def run(self, interval: float, timeout: float) -> Verdict | None:
        analysis, deadline = self._analysis, time.monotonic() + timeout
        self._say(f"comparing {self._name}@{analysis.candidate} with {self._name}@{analysis.stable}")
        while True:
            try:
                if verdict := self._advance():
                    return verdict
            except (OSError, Unavailable) as error:
                self._say(f"waiting: {error}")
            if time.monotonic() >= deadline:
                self._say(f"undecided after {timeout:g} s; version {analysis.candidate} keeps its share")
                return None
            time.sleep(interval)

    def _advance(self) -> Verdict | None:
        analysis = self._analysis
        release = StoredPolicy(self._store, self._name).release()
        if release and release.stable == analysis.candidate:
            self._say(f"version {analysis.candidate} was promoted by another command")
            return Verdict.PROMOTE
        if release and analysis.candidate in release.rejected:
            self._say(f"version {analysis.candidate} was rolled back by another command")
            return Verdict.ROLL_BACK
        if not (release and release.candidate and release.live == [analysis.stable, analysis.candidate]):
            raise BadInput(f'another command has changed the release of "{self._name}", so this comparison is over')
        analysis.set_share(release.candidate.share)
        replicas = self._read_stats(self._since)
        for address, stats in replicas.items():
            analysis.observe(stats)
            self._since[address] = analysis.next_period(stats.server_id)
        self._say(self._evidence({stats.server_id: stats.candidate for stats in replicas.values()}))
        verdict = analysis.decide()
        if verdict == Verdict.PROMOTE:
            self._write(Release.promoted, expecting=release)
            self._say(f"promoted version {analysis.candidate}: it is not worse by the margin")
        elif verdict == Verdict.ROLL_BACK:
            self._write(lambda now: now.rolled_back(()), expecting=release)
            self._say(f"rolled back version {analysis.candidate}: {analysis.failure or 'its return is lower'}")
        elif analysis.share != release.candidate.share:
            self._write(lambda now: now.started(Candidate(analysis.candidate, analysis.share)), expecting=release)
        return verdict

    def _write(self, change: Callable[[Release], Release], expecting: Release | None = None) -> None:
        def checked(policy: StoredPolicy) -> Release:
            if not (release := policy.release()) or (expecting and release != expecting):
                raise OSError("another command has just changed the release")
            return change(release)

        change_release(self._store, self._name, checked)

    def _evidence(self, candidates: dict[str, int]) -> str:
        analysis, evidence = self._analysis, self._analysis.evidence
        serving = list(candidates.values()).count(analysis.candidate)
        parts = [f"{analysis.share * 100:g}% on {serving} of {len(candidates)} replicas"]
        if not evidence.candidate.count:
            return f"{parts[0]}; waiting for episodes of both versions"
        for version, returns in ((analysis.candidate, evidence.candidate), (analysis.stable, evidence.stable)):
            unfinished = f" (+{count:,} unfinished)" if (count := analysis.unfinished[version]) else ""
            parts.append(f"@{version} {returns.mean:.4g} over {returns.count:,}{unfinished}")
        parts.append(f"difference {evidence.difference:+.3g} ± {evidence.standard_error:.2g}")
        parts.append(f"margin {evidence.margin:.3g}" + ("" if evidence.margin else ", so give --margin as a return"))
        parts.append(f"evidence {evidence.log_ratio:+.1f} of ±{THRESHOLD:.1f}")
        return "; ".join(parts)

    def _say(self, line: str) -> None:
        if line != self._last_line:
            print(time.strftime("%H:%M:%S"), line, flush=True)
        self._last_line = line
