"""Finds a recipe's observations and actions, by making its environment or reading its recordings."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import ArrayDict
from playcall.formats.spec import ACTION_MASK, GameSpec, PolicySpec, Space
from playcall.formats.stores import local_path
from playcall.games import make_games
from playcall.games.adapters.building import VECTORIZATION_MODE
from playcall.games.adapters.multi_agent import AgentId, make_multi_agent
from playcall.games.episodes import check_fit
from playcall.games.multi_agent import AGENTS
from playcall_trainer.experience.recorded.dataset import EpisodeDataset, EpisodeFiles
from playcall_trainer.experience.recorded.minari import MINARI_PREFIX, MinariEpisodes
from playcall_trainer.networks.preprocessing import FLOAT
from playcall_trainer.recipe.critic_only import marked, require_members, require_usable
from playcall_trainer.recipe.policies import assign_policies
from playcall_trainer.recipe.schema import EpisodeSettings, Recipe


def game_spaces(recipe: Recipe) -> PolicySpec:
    """The spaces and the game of the policy: from the recipe's game, its `spaces`, or else the recordings."""
    if recipe.game and recipe.multi_agent:
        agents = own_agents(recipe)
        with closing(make_multi_agent(recipe.game.spec)) as game:
            contract = game.contracts[agents[0]]
        of_any_agent = tuple(space for each in game.contracts.values() for space in each.observations)
        seen = _with_critic_only(recipe, contract.observations, of_any_agent)
        about = {AGENTS: "\n".join(map(str, agents))} if recipe.game.policy else {}
        return PolicySpec(seen, contract.actions, game=recipe.evaluation_game, about=about)
    if recipe.game:
        with closing(make_games(recipe.game.spec, 1)) as games:
            seen = _with_critic_only(recipe, games.observations, games.observations)
            spec = PolicySpec(seen, games.actions, game=_as_single_copies(recipe.evaluation_game))
        if spec.game and recipe.evaluation.game_options:
            with closing(make_games(spec.game, 1)) as games:
                check_fit(games, spec)
        return spec
    if stated := recipe.stated_spaces:
        observations, actions = stated.members()
        require_usable(observations, recipe.agent, "critic_only")
        return PolicySpec(observations, actions)
    assert recipe.episodes, "a recipe has a game or episodes"
    dataset = open_dataset(recipe.episodes)
    first = dataset.sample()
    if first.spec:
        served = first.spec.for_serving()
        # Games may go on sending those members to the new policy, so its spec must still list them.
        hidden = served.critic_only if recipe.agent.takes_critic_only else ()
        return replace(served, observations=served.observations + hidden, critic_only=())
    return PolicySpec(_guess_observations(first.observations), _guess_actions(first.actions, dataset))


def _with_critic_only(recipe: Recipe, own: tuple[Space, ...], of_any_agent: tuple[Space, ...]) -> tuple[Space, ...]:
    assert recipe.game
    require_members(recipe.game.critic_only, of_any_agent)
    observations = marked(own, recipe.game.critic_only)
    require_usable(observations, recipe.agent, "game.critic_only")
    return observations


def _as_single_copies(game: GameSpec | None) -> GameSpec | None:
    """A score is of single copies where there are any, because a seed then always gives the same episode."""
    return game and replace(game, options={k: v for k, v in game.options.items() if k != VECTORIZATION_MODE})


def policies_of(recipe: Recipe) -> dict[str, list[AgentId]]:
    """The agents of each policy. Empty unless the game is a multi-agent one."""
    if not (recipe.game and recipe.multi_agent):
        return {}
    with closing(make_multi_agent(recipe.game.spec)) as game:
        return assign_policies(game, recipe.game.policies)


def own_agents(recipe: Recipe) -> list[AgentId]:
    """The agents that play the recipe's "game.policy", or else its first policy."""
    assert recipe.game
    policies = policies_of(recipe)
    return policies.get(recipe.game.policy or "") or next(iter(policies.values()))


def open_dataset(episodes: EpisodeSettings, *, needs_rewards: bool = False) -> EpisodeDataset:
    if not episodes.path.startswith(MINARI_PREFIX):
        return EpisodeFiles(
            local_path("episodes.path", episodes.path),
            policy=episodes.policy,
            follow=episodes.follow,
            needs_rewards=needs_rewards,
        )
    if episodes.follow:
        raise BadInput("--follow watches a folder of recordings, and cannot watch a Minari data set")
    return MinariEpisodes(episodes.path)


def _guess_observations(members: ArrayDict) -> tuple[Space, ...]:
    return tuple(
        Space(name, rows.dtype, rows.shape[1:], (0,), (255,))
        if rows.dtype == np.uint8 and name != ACTION_MASK
        else Space(name, FLOAT, rows.shape[1:])
        for name, rows in members.items()
    )


def _guess_actions(first: ArrayDict, dataset: EpisodeDataset) -> tuple[Space, ...]:
    """Inferred from the recorded values: integers are discrete choices, and the extremes are the bounds."""
    extremes = {name: [rows.min(0), rows.max(0)] for name, rows in first.items()}
    for recording in dataset.everything():
        for name, rows in recording.actions.items():
            if name in first and rows.shape[1:] == first[name].shape[1:]:
                extremes[name] += [rows.min(0), rows.max(0)]
    spaces = []
    for name, rows in first.items():
        discrete = rows.dtype.kind != "f"
        values = np.array(extremes[name], np.float32).reshape(len(extremes[name]), -1)
        low, high = np.minimum(values.min(0), 0 if discrete else np.inf), values.max(0)
        dtype = np.dtype(np.int64) if discrete else FLOAT
        spaces.append(Space(name, dtype, rows.shape[1:], tuple(low.tolist()), tuple(high.tolist()), discrete))
    return tuple(spaces)
