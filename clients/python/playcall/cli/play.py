"""`playcall play`: a local game against a remote policy."""

import json
import statistics
import sys
from contextlib import closing, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import playcall
from playcall.cli.options import AsJson, PolicyName
from playcall.formats.members import Array, ArrayDict, pick
from playcall.formats.spec import GameSpec
from playcall.formats.text import printable
from playcall.terminal import AllowImport, game_options

if TYPE_CHECKING:
    from playcall.games.episodes import Episodes

_DEFAULT_GAMES = 16


def play(
    client: playcall.Client,
    policy: PolicyName,
    games: Annotated[int, typer.Option(min=1, help="Games at once; never more than the episodes.")] = _DEFAULT_GAMES,
    episodes: Annotated[int, typer.Option(min=1, help="Episodes in all.")] = 10,
    seed: Annotated[int, typer.Option(min=0, help="Decides the episodes, and any sampled actions.")] = 0,
    sample: Annotated[
        bool | None, typer.Option("--sample/--greedy", help="The default is how the policy was evaluated.")
    ] = None,
    game: Annotated[
        str | None,
        typer.Option(metavar="ID", help="A Gymnasium id, module:id or pettingzoo:MODULE, in place of the policy's."),
    ] = None,
    game_option: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="An option of the game, as JSON or text. Repeatable.")
    ] = None,
    player: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENTS=POLICY", help="In a multi-agent game, another policy, or `random`. Repeatable."),
    ] = None,
    render: Annotated[bool, typer.Option("--render", help="Show the first episode in a window.")] = False,
    video: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the first episode as .mp4 or .gif.")] = None,
    as_json: AsJson = False,
    allow_import: AllowImport = None,
) -> None:
    """Play episodes of a policy's game, and print their returns."""
    options = game_options(game_option or ())
    # Some games print, and standard output is for the result alone.
    with redirect_stdout(sys.stderr):
        found = client.describe(policy)
        chosen = _game(found, game, options, allow_import or [])
        if sample is None:
            sample = found.spec.about.get("sample") == "true"
        by_agent: dict[str, float] = {}
        if _is_multi_agent(chosen):
            from playcall.games.served import play_served

            played, by_agent = play_served(
                client, policy, player or (), chosen, episodes, games, seed, sample, video=video, window=render
            )
        elif player:
            raise playcall.BadInput(f'--player is for a multi-agent game, and "{chosen.id}" has one agent')
        else:
            with client.agents(policy, min(games, episodes), sample=sample, seed=seed) as agents:
                played = _play(agents, chosen, episodes, seed, render, video)
    if as_json:
        scores: dict[str, Any] = {
            "mean_return": played.mean_return,
            "returns": played.returns,
            "lengths": played.lengths,
        }
        scores |= {"agents": by_agent} if by_agent else {}
        print(json.dumps({"policy": found.name, "version": found.version, "game": chosen.id, **scores}))
        return
    count = "1 episode" if episodes == 1 else f"{episodes} episodes"
    manner = "sampling" if sample else "greedy"
    print(printable(f"{found.name}@{found.version} played {count} of {chosen.id}, {manner}"))
    print("returns:", *(f"{total:g}" for total in played.returns))
    print(f"mean return: {played.mean_return:.2f} (standard deviation {statistics.pstdev(played.returns):.2f})")
    for agent, mean in by_agent.items():
        print(printable(f"  {agent}: {mean:.2f}"))
    if video:
        print(printable(f"video: {video}"))


def _play(
    agents: playcall.Agents, game: GameSpec, episodes: int, seed: int, render: bool, video: Path | None
) -> "Episodes":
    # Imported here, so that the other commands work without the `games` extra.
    from playcall.games import TimeStep, make_games
    from playcall.games.episodes import check_fit, play_episodes
    from playcall.games.viewers import open_viewers

    spec = agents.policy.spec
    # A server that records must be able to tell a time limit from a terminal state.
    truncations: dict[str, Any] = {}

    def note_truncations(outcome: TimeStep) -> None:
        truncations.update(truncated=outcome.truncated, final_observations=outcome.final_observations)

    def player(observations: ArrayDict, rewards: Array, starts: Array) -> ArrayDict:
        action = agents.step(observations, rewards, starts, **truncations).action
        return {space.name: pick(action, space.name) for space in spec.actions}

    with closing(make_games(game, len(agents), render=render or video is not None)) as games:
        check_fit(games, spec)
        with open_viewers(games.frames_per_second, video=video, window=render) as viewers:
            played = play_episodes(games, player, episodes, seed, viewers, note_truncations)
    agents.close(played.last_rewards, played.last_ended, **truncations)
    return played


def _is_multi_agent(game: GameSpec) -> bool:
    from playcall.games import is_multi_agent

    return is_multi_agent(game.id)


def _game(policy: playcall.Policy, game_id: str | None, options: dict[str, Any], allowed: list[str]) -> GameSpec:
    from playcall.games import game_to_play

    own = policy.spec.game
    game = game_to_play(own, game_id, allowed, f'policy "{policy.name}"')
    return replace(game, options=(game.options if own and own.id == game.id else {}) | options)
