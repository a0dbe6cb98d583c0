"""Carries a release through: it asks the replicas, writes the release file, and says what it sees."""

import hashlib
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from playcall.errors import BadInput, Unavailable
from playcall.formats.releases import Candidate, Release, StoredPolicy, change_release
from playcall.formats.stores import Store, StoredFile
from playcall.releasing.analysis import CanaryAnalysis, PolicyFile, Verdict
from playcall.releasing.evidence import THRESHOLD, Evidence, Margin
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
        self._digests: dict[StoredFile, str] = {}
        self._last_line = ""
        policy = StoredPolicy(store, name)
        if not (release := policy.release()):
            raise BadInput(f'"{name}" is not held, so its highest version is live already; see `playcall release hold`')
        if not (waiting := release.live[1:] or release.held(policy.versions)):
            raise BadInput(f'"{name}" has no candidate, and no version above {release.stable} is held')
        versions = release.stable, waiting[-1]
        for version in set(versions) - policy.versions.keys():
            raise policy.no_version(version)
        # Before anything changes, so that no canary is left with nobody to watch it.
        for address, stats in read_stats({}).items():
            if not stats.digest:
                raise BadInput(f"the server at {address} is too old to say which files it plays; upgrade it first")
        self._new_analysis = partial(CanaryAnalysis, stages=stages, margin=margin, episode_timeout=episode_timeout)
        self._analysis = self._new_analysis(
            *(self._identify(version, policy.versions[version]) for version in versions)
        )
        if release.candidate:
            self._analysis.set_share(release.candidate.share)
        self._write_share(self._analysis)

    def run(self, interval: float, timeout: float) -> Verdict | None:
        candidate, deadline = self._analysis.candidate, time.monotonic() + timeout
        self._say(f"comparing {self._name}@{candidate} with {self._name}@{self._analysis.stable}")
        while True:
            try:
                if verdict := self._advance():
                    return verdict
            except (OSError, Unavailable) as error:
                self._say(f"waiting: {error}")
            if time.monotonic() >= deadline:
                self._say(f"undecided after {timeout:g} s; version {candidate} keeps its share")
                return None
            time.sleep(interval)

    def _advance(self) -> Verdict | None:
        analysis = self._analysis
        policy = StoredPolicy(self._store, self._name)
        release = policy.release()
        if release and release.stable == analysis.candidate:
            self._say(f"version {analysis.candidate} was promoted by another command")
            return Verdict.PROMOTE
        if release and analysis.candidate in release.rejected:
            self._say(f"version {analysis.candidate} was rolled back by another command")
            return Verdict.ROLL_BACK
        if not (release and release.candidate and release.live == [analysis.stable, analysis.candidate]):
            raise BadInput(f'another command has changed the release of "{self._name}", so this comparison is over')
        if (files := self._files(policy)) != analysis.files:
            self._start_over(files, release)
            return None
        analysis.set_share(release.candidate.share)
        replicas = self._read_stats(self._since)
        for address, stats in replicas.items():
            analysis.observe(stats)
            self._since[address] = analysis.next_period(stats.server_id)
        self._say(self._evidence(replicas.values()))
        verdict = analysis.decide()
        if verdict == Verdict.PROMOTE:
            policy.require_usable(analysis.candidate)
            self._write(lambda now: now.promoted(analysis.candidate), files, expecting=release)
            self._say(f"promoted version {analysis.candidate}: it is not worse by the margin")
        elif verdict == Verdict.ROLL_BACK:
            self._write(lambda now: now.rolled_back(analysis.candidate), files, expecting=release)
            self._say(f"rolled back version {analysis.candidate}: {analysis.fault}")
        elif analysis.share != release.candidate.share:
            self._write_share(analysis, expecting=release)
        return verdict

    def _identify(self, version: int, file: StoredFile) -> PolicyFile:
        if file not in self._digests:
            self._digests[file] = hashlib.sha256(file.store.read(file.key, file.size)).hexdigest()
        return PolicyFile(version, self._digests[file])

    def _files(self, policy: StoredPolicy) -> list[PolicyFile]:
        """The two files as they are now. One that was deleted may still be playing, so it is still judged."""
        return [
            self._identify(known.version, file) if (file := policy.versions.get(known.version)) else known
            for known in self._analysis.files
        ]

    def _start_over(self, files: list[PolicyFile], release: Release) -> None:
        analysis = self._new_analysis(*files)
        self._write_share(analysis, expecting=release)
        for version, _ in sorted({*files} - {*self._analysis.files}):
            self._say(f"the file of version {version} was replaced, so the comparison starts over")
        self._analysis, self._since = analysis, {}

    def _write_share(self, analysis: CanaryAnalysis, expecting: Release | None = None) -> None:
        self._write(lambda now: now.started(Candidate(analysis.candidate, analysis.share)), analysis.files, expecting)

    def _write(
        self, change: Callable[[Release], Release], files: list[PolicyFile], expecting: Release | None = None
    ) -> None:
        """Changes nothing unless the versions are still the `files` that were judged."""

        def checked(policy: StoredPolicy) -> Release:
            if not (release := policy.release()) or (expecting and release != expecting):
                raise OSError("another command has just changed the release")
            if self._files(policy) != files:
                raise OSError("a policy file has just been replaced")
            return change(release)

        change_release(self._store, self._name, checked)

    def _evidence(self, replicas: Iterable[wire.GetStatsResponse]) -> str:
        analysis, evidence, completion = self._analysis, self._analysis.evidence, self._analysis.completion
        serving = {stats.server_id: analysis.is_playing(stats) for stats in replicas}
        parts = [f"{analysis.share * 100:g}% on {sum(serving.values())} of {len(serving)} replicas"]
        if not any(serving.values()):
            parts.append("waiting for the replicas to load both files")
        if evidence.candidate.count:
            for version, returns in ((analysis.candidate, evidence.candidate), (analysis.stable, evidence.stable)):
                parts.append(f"@{version} {returns.mean:.4g} over {returns.count:,}")
            parts += _comparison(evidence)
        elif any(serving.values()):
            parts.append("waiting for episodes of both versions")
        if completion.candidate.count and min(completion.candidate.mean, completion.stable.mean) < 1:
            parts.append(f"abandoned {analysis.abandoned}, evidence {_progress(completion)}")
        return "; ".join(parts)

    def _say(self, line: str) -> None:
        if line != self._last_line:
            print(time.strftime("%H:%M:%S"), line, flush=True)
        self._last_line = line


def _comparison(evidence: Evidence) -> list[str]:
    if evidence.is_all_zero:
        return ["every return is 0, so there is nothing to judge: send rewards, or use `playcall release promote`"]
    difference = f"difference {evidence.difference:+.3g} ± {evidence.standard_error:.2g}"
    if not evidence.margin:
        return [difference, "the stable mean cannot be told from 0; if that lasts, give --margin as a return"]
    return [difference, f"margin {evidence.margin:.3g}", f"evidence {_progress(evidence)}"]


def _progress(evidence: Evidence) -> str:
    # Returns that never vary give a ratio of many digits.
    return f"{min(max(evidence.log_ratio, -999), 999):+.1f} of ±{THRESHOLD:.1f}"
