"""Plays a multi-agent game with a server's policies, for `playcall play`."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import fmean

from playcall.client.client import Client
from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games.adapters.multi_agent import make_multi_agent, matching
from playcall.games.episodes import Episodes, check_fit
from playcall.games.multi_agent import RANDOM, GroupPlayer, agents_of, play_lineups, random_lineup, returns_of
from playcall.games.viewers import open_viewers


def play_served(
    client: Client,
    policy: str,
    others: Iterable[str],
    game: GameSpec,
    episodes: int,
    copies: int,
    seed: int,
    sample: bool,
    *,
    video: Path | None = None,
    window: bool = False,
) -> tuple[Episodes, dict[str, float]]:
    """The episodes of the policy's own agents, and every agent's mean return. `others` are AGENTS=POLICY."""
    with closing(make_multi_agent(game)) as copy:
        names = dict.fromkeys(agents_of(copy, client.describe(policy).spec), policy)
    for other in others:
        pattern, equals, name = other.partition("=")
        if not (pattern and equals and name):
            raise BadInput(f'--player takes AGENTS=POLICY, such as "{copy.agents[-1]}=random", not "{other}"')
        names |= dict.fromkeys(matching(copy.agents, [pattern], "--player"), name)
    if missing := [str(agent) for agent in copy.agents if agent not in names]:
        raise BadInput(
            f'"{policy}" does not play {", ".join(missing)}; pass --player "{missing[0]}=POLICY", or =random'
        )
    if not (own := [agent for agent in names if names[agent] == policy]):
        raise BadInput(f'--player leaves "{policy}" no agent to play')

    lineup = random_lineup(copy, seed)
    with ExitStack() as stack:
        for number, name in enumerate(dict.fromkeys(name for name in names.values() if name != RANDOM)):
            # Each group numbers its agents' seeds from its own.
            group = stack.enter_context(client.group(name, sample=sample, seed=seed + number * 2**32))
            agents = [agent for agent in names if names[agent] == name]
            for agent in agents:
                check_fit(copy.contracts[agent], group.policy.spec)
            lineup |= dict.fromkeys(agents, GroupPlayer(group))
        viewers = stack.enter_context(open_viewers(copy.frames_per_second, video=video, window=window))
        played = play_lineups(game, [lineup] * episodes, seed, copies=copies, viewers=viewers)
    by_agent = {str(agent): fmean(episode.mean_return([agent]) for episode in played) for agent in copy.agents}
    return returns_of(played, own), by_agent
