"""`playcall play`: runs an environment locally, with a served policy choosing the actions."""

import json
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from statistics import fmean, pstdev
from typing import TYPE_CHECKING, Annotated, Any

import typer

import playcall
from playcall.cli.options import AsJson, PolicyName
from playcall.formats.spec import GameSpec
from playcall.formats.text import printable
from playcall.terminal import AllowImport, game_options

if TYPE_CHECKING:
    from playcall.games.served import Served

_DEFAULT_GAMES = 16


def play(
    client: playcall.Client,
    policy: PolicyName,
    games: Annotated[int, typer.Option(min=1, help="Episodes to play at once.")] = _DEFAULT_GAMES,
    episodes: Annotated[int, typer.Option(min=1, help="How many episodes to play in total.")] = 10,
    seed: Annotated[int, typer.Option(min=0, help="The seed for the environment and for sampled actions.")] = 0,
    sample: Annotated[
        bool | None, typer.Option("--sample/--greedy", help="By default, act as the policy did when evaluated.")
    ] = None,
    game: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help="Use another environment: a Gymnasium id, module:id, pettingzoo:MODULE or godot:PATH."
        ),
    ] = None,
    game_option: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="An environment option, as JSON or text. Repeatable.")
    ] = None,
    player: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENTS=POLICY", help="Have another policy, or `random`, play these agents. Repeatable."),
    ] = None,
    render: Annotated[bool, typer.Option("--render", help="Show the first episode in a window.")] = False,
    video: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the first episode as .mp4 or .gif.")] = None,
    as_json: AsJson = False,
    allow_import: AllowImport = None,
) -> None:
    """Run a served policy in its environment, and print the return of each episode."""
    # Imported here, so that the other commands work without the `games` extra.
    from playcall.games import capped, has_several_players, is_godot
    from playcall.games.adapters.godot.world import roles_of
    from playcall.games.reports import report, report_lines
    from playcall.games.served import play_multi_agent, play_single_agent

    options = game_options(game_option or ())
    # Some games print, and standard output is for the result alone.
    with redirect_stdout(sys.stderr):
        found = client.describe(policy)
        chosen = _game(found, game, options, allow_import or [])
        if has_several_players(chosen):
            served = play_multi_agent(
                client, policy, player or (), chosen, episodes, games, seed, sample, video=video, window=render
            )
        elif player:
            raise playcall.BadInput(f'--player is for a multi-agent game, and "{chosen.id}" has one agent')
        else:
            count = len(roles_of(chosen)) if is_godot(chosen.id) else min(games, episodes)
            with client.agents(policy, count, sample=sample, seed=seed) as agents:
                served = play_single_agent(
                    agents, capped(chosen, None), options, episodes, seed, video=video, window=render
                )
    backtest = report(served.episodes, found.spec, chosen)
    if as_json:
        print(json.dumps({"policy": found.name, "game": chosen.id, **_scores(served), **backtest}))
        return
    for line in (*_summary(found, chosen, served, sample), *report_lines(backtest)):
        print(printable(line))
    if video:
        print(printable(f"video: {video}"))


def _scores(served: "Served") -> dict[str, Any]:
    played, by_version = served.episodes, served.returns_by_version
    scores: dict[str, Any] = {
        "version": next(iter(by_version)) if len(by_version) == 1 else None,
        "mean_return": played.mean_return,
        "returns": played.returns,
        "lengths": played.lengths,
        "by_version": {
            version: {"episodes": len(returns), "mean_return": fmean(returns)}
            for version, returns in by_version.items()
        },
    }
    if served.by_agent:
        return scores | {"agents": served.by_agent}
    return scores | {"versions": [version for version, _ in served.credits]}


def _summary(policy: playcall.Policy, game: GameSpec, served: "Served", sample: bool | None) -> Iterator[str]:
    played, by_version = served.episodes, served.returns_by_version
    if sample is None and list(by_version) == [policy.version]:
        sample = policy.spec.scored_by_sampling
    manner = {True: "sampling", False: "greedy", None: "sampling only where it was scored that way"}[sample]
    names = " and ".join(f"{policy.name}@{version}" for version in by_version) or policy.name
    yield f"{names} played {_counted(played.returns, 'episode')} of {game.id}, {manner}"
    yield "returns: " + " ".join(f"{total:g}" for total in played.returns)
    # A period of prices is one path, so its episodes have no spread to speak of.
    spread = "" if played.period else f" (standard deviation {pstdev(played.returns):.2f})"
    yield f"mean return: {played.mean_return:.2f}{spread}"
    for agent, mean in served.by_agent.items():
        yield f"  {agent}: {mean:.2f}"
    if len(by_version) > 1:
        for version, returns in by_version.items():
            count = _counted(returns, "agent" if served.by_agent else "episode")
            yield f"  {policy.name}@{version}: {fmean(returns):.2f} over {count}"


def _counted(returns: list[float], noun: str) -> str:
    return f"1 {noun}" if len(returns) == 1 else f"{len(returns)} {noun}s"


def _game(policy: playcall.Policy, game_id: str | None, options: dict[str, Any], allowed: list[str]) -> GameSpec:
    from playcall.games import game_to_play, is_godot
    from playcall.games.fitting import as_trained

    own = policy.spec.game
    game = game_to_play(own, game_id, allowed, f'policy "{policy.name}"')
    # One Godot game has many paths, and its policy must keep the `action_repeat` that it was trained with.
    same = own and (own.id == game.id or (is_godot(own.id) and is_godot(game.id)))
    return as_trained(replace(game, options=(game.options if same else {}) | options), policy.spec)
