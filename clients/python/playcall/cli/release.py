"""`playcall release`: controls which versions of a policy are played."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated

import typer

from playcall.cli.connection import with_driver
from playcall.cli.options import AsJson
from playcall.client.blocking.driver import Driver
from playcall.errors import BadInput
from playcall.formats.opening import open_store
from playcall.formats.releases import Candidate, Release, StoredPolicy, change_release
from playcall.releasing.analysis import DEFAULT_EPISODE_TIMEOUT, DEFAULT_MARGIN, Verdict
from playcall.releasing.auto import AutoRelease
from playcall.releasing.evidence import Margin

app = typer.Typer(
    help="Control which version of a policy is played: hold new versions, try one, then promote or roll it back.",
    no_args_is_help=True,
)

Policies = Annotated[
    str,
    typer.Argument(
        metavar="POLICIES", help="The policies folder that the servers read, or its s3://, gs:// or az:// URL."
    ),
]
Name = Annotated[str, typer.Argument(metavar="NAME", help="The policy's name.")]
Version = Annotated[int | None, typer.Argument(metavar="VERSION", help="The version.", show_default="the candidate")]

_EXIT_STATUS = {Verdict.PROMOTE: 0, Verdict.ROLL_BACK: 3, None: 4}


@app.command()
def status(policies: Policies, name: Name, as_json: AsJson = False) -> None:
    """Show the stable version, any candidate, and the versions that are held or rejected."""
    policy = StoredPolicy(open_store(policies), name)
    if not policy.versions:
        raise BadInput(f'{policy.store.locate()} has no version of "{name}"')
    release = policy.release() or Release(policy.first_usable(sorted(policy.versions)[::-1]) or max(policy.versions))
    waiting, missing = release.held(policy.versions), sorted({*release.live} - policy.versions.keys())
    faulty = [version for version in sorted({*release.live, *waiting} - {*missing}) if policy.fault(version)]
    held = waiting if policy.release_file else []
    if as_json:
        files = {"versions": sorted(policy.versions), "held": held, "missing": missing, "faulty": faulty}
        print(json.dumps({"name": name, "holding": bool(policy.release_file), **asdict(release), **files}))
        return
    print(f"stable     {release.stable}" + ("" if policy.release_file else ", until a higher version appears"))
    if release.candidate:
        print(f"candidate  {release.candidate.version}, on {release.candidate.share * 100:g}% of new episodes")
    for label, versions in (("held", held), ("rejected", release.rejected), ("missing", missing), ("faulty", faulty)):
        if versions:
            print(f"{label:<11}{', '.join(map(str, versions))}")


@app.command()
def hold(
    policies: Policies,
    name: Name,
    stable: Annotated[
        int | None,
        typer.Option(
            metavar="VERSION", help="Make this version the stable one. This also replaces a damaged release file."
        ),
    ] = None,
) -> None:
    """Keep serving the current version. New versions then wait until you release them."""

    def change(policy: StoredPolicy) -> Release:
        if stable is None:
            return policy.release_in_effect()
        policy.require_usable(stable)
        try:
            release = policy.release()
        except BadInput:
            release = None
        return release.with_stable(stable) if release else Release(stable)

    _change(policies, name, change)


@app.command()
def start(
    policies: Policies,
    name: Name,
    version: Annotated[int, typer.Argument(metavar="VERSION", help="The version to try.")],
    share: Annotated[
        str, typer.Option(metavar="FRACTION", help="The share of new episodes that play it, as 0.05 or 5%.")
    ] = "0.05",
) -> None:
    """Give a candidate version a share of new episodes, or change its share."""
    candidate = Candidate(version, _share(share))

    def change(policy: StoredPolicy) -> Release:
        policy.require_usable(version)
        # With no release file the candidate may be live already, and then the version below it takes its place.
        others = sorted(policy.versions.keys() - {version}, reverse=True)
        return (policy.release() or Release(policy.first_usable(others) or version)).started(candidate)

    _change(policies, name, change)


@app.command()
def promote(policies: Policies, name: Name, version: Version = None) -> None:
    """Make the candidate the stable version."""

    def change(policy: StoredPolicy) -> Release:
        nonlocal version
        release = policy.release_in_effect()
        # Chosen once, so that a second attempt cannot promote a candidate that was started meanwhile.
        if version is None:
            if not release.candidate:
                raise BadInput(f"there is no candidate to promote, and version {release.stable} is stable")
            version = release.candidate.version
        policy.require_usable(version)
        return release.promoted(version)

    _change(policies, name, change)


@app.command()
def rollback(policies: Policies, name: Name, version: Version = None) -> None:
    """Reject the candidate, or the named version. If that is the stable one, the previous stable version returns."""
    target = version

    def change(policy: StoredPolicy) -> Release:
        nonlocal target
        release = policy.release_in_effect()
        # Chosen once, so that a second attempt cannot reject another version.
        if target is None:
            target = release.live[-1]
        if target != release.stable:
            if target not in (*policy.versions, *release.live, *release.rejected):
                raise policy.no_version(target)
            return release.rolled_back(target)
        if version is None:
            raise BadInput(
                f"there is no candidate, so nothing was changed; to reject the stable version, {target}, run: "
                + policy.command("rollback", target)
            )
        return release.rolled_back(target, policy.first_usable(release.earlier(policy.versions)))

    _change(policies, name, change)


@app.command()
@with_driver
def auto(
    driver: Driver,
    policies: Policies,
    name: Name,
    margin: Annotated[
        str,
        typer.Option(
            metavar="RETURN",
            help="The smallest drop in mean return that matters: a return, or a percentage of the stable mean.",
        ),
    ] = DEFAULT_MARGIN,
    stages: Annotated[
        str, typer.Option(metavar="SHARES", help="The shares of new episodes that the candidate gets, in order.")
    ] = "5%,20%,50%",
    interval: Annotated[
        float, typer.Option(min=0.01, metavar="SECONDS", help="How often to read the replicas' statistics.")
    ] = 5,
    episode_timeout: Annotated[
        float, typer.Option(min=1, max=3000, metavar="SECONDS", help="Count an episode that lasts longer as abandoned.")
    ] = DEFAULT_EPISODE_TIMEOUT,
    timeout: Annotated[
        float,
        typer.Option(
            min=0,
            metavar="SECONDS",
            help="Stop after this long, and leave the candidate at its share.",
            show_default="never",
        ),
    ] = math.inf,
) -> None:
    """Try a candidate on a growing share of episodes, and promote it or roll it back by its results.

    If there is no candidate, the highest held version becomes one.
    The exit status is 0 if it was promoted, 3 if it was rolled back, and 4 if --timeout passed first.
    """
    shares = [_share(stage) for stage in stages.split(",")]
    if shares != sorted(set(shares)) or not 0 < shares[0] <= shares[-1] < 1:
        raise BadInput(f"--stages are rising shares above 0 and below 1, such as 5%,20%,50%, not {stages!r}")
    release = AutoRelease(
        open_store(policies),
        name,
        lambda since: driver.run(driver.stats(name, since), None),
        shares,
        Margin.parse(margin),
        episode_timeout,
    )
    raise typer.Exit(_EXIT_STATUS[release.run(interval, timeout)])


def _change(policies: str, name: str, change: Callable[[StoredPolicy], Release]) -> None:
    change_release(open_store(policies), name, change)
    status(policies, name)


def _share(text: str) -> float:
    try:
        return float(text.strip().removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        raise BadInput(f"a share is a fraction such as 0.05, or a percentage such as 5%, not {text!r}") from None
