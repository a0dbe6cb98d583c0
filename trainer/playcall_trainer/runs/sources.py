"""Opens a recipe's source of experience: its game, recorded episodes, or both."""

from collections.abc import Callable
from contextlib import closing

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import ArrayDict
from playcall.formats.spec import ACTION_MASK, PolicySpec, Space
from playcall.formats.stores import local_path
from playcall.games import make_games
from playcall.games.adapters.masks import READ_MASKS
from playcall.games.adapters.multi_agent import AgentId, make_multi_agent, two_teams
from playcall.games.episodes import check_fit
from playcall.games.fitting import as_trained
from playcall.games.multi_agent import AGENTS
from playcall_trainer import ranks
from playcall_trainer.agents.shared.off_policy import OffPolicySettings
from playcall_trainer.experience.actors.endpoint import EndpointSettings
from playcall_trainer.experience.actors.multi_agent import MultiAgentSource, SharedGames
from playcall_trainer.experience.actors.remote import RemoteSource
from playcall_trainer.experience.actors.self_play import SelfPlaySource
from playcall_trainer.experience.actors.sequence_source import SequenceSettings
from playcall_trainer.experience.games import GameSource
from playcall_trainer.experience.processes import open_games
from playcall_trainer.experience.recorded.dataset import EpisodeDataset, EpisodeFiles
from playcall_trainer.experience.recorded.minari import MINARI_PREFIX, MinariEpisodes
from playcall_trainer.experience.recorded.source import RecordingSource
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.networks.preprocessing import FLOAT
from playcall_trainer.recipe.policies import assign_policies
from playcall_trainer.recipe.schema import EpisodeSettings, Recipe
from playcall_trainer.schedules import Clock

SourceFactory = Callable[[Recipe, TorchPolicy, Clock, int], ExperienceSource]
"""Its last argument is a seed."""


def game_spaces(recipe: Recipe) -> PolicySpec:
    """The spaces and the game of the policy: from the recipe's game, its `spaces`, or else the recordings."""
    if recipe.game and recipe.multi_agent:
        agents = _own_agents(recipe)
        with closing(make_multi_agent(recipe.game.spec)) as game:
            contract = game.contracts[agents[0]]
        about = {AGENTS: "\n".join(map(str, agents))} if recipe.game.policy else {}
        return PolicySpec(contract.observations, contract.actions, game=recipe.evaluation_game, about=about)
    if recipe.game:
        with closing(make_games(recipe.game.spec, 1)) as games:
            spec = PolicySpec(games.observations, games.actions, game=recipe.evaluation_game)
        if spec.game and recipe.evaluation.game_options:
            with closing(make_games(spec.game, 1)) as games:
                check_fit(games, spec)
        return spec
    if recipe.spaces:
        return PolicySpec(*recipe.spaces.members())
    assert recipe.episodes, "a recipe has a game or episodes"
    dataset = _open_dataset(recipe.episodes)
    first = dataset.sample()
    if first.spec:
        return first.spec
    return PolicySpec(_guess_observations(first.observations), _guess_actions(first.actions, dataset))


def as_begun(recipe: Recipe, begun: PolicySpec | None) -> Recipe:
    """The recipe for a run that resumes with this spec. A policy that was begun without masks goes on without them."""
    if not (begun and recipe.game) or as_trained(recipe.game.spec, begun) == recipe.game.spec:
        return recipe
    options = recipe.game.options | {READ_MASKS: False}
    return recipe.model_copy(update={"game": recipe.game.model_copy(update={"options": options})})


def open_source(recipe: Recipe, policy: TorchPolicy, clock: Clock, seed: int) -> ExperienceSource:
    if recipe.listens:
        raise BadInput(
            'a recipe with "spaces" learns from remote games, with --listen, or from recordings, with --from'
        )
    if recipe.multi_agent:
        if len(policies := policies_of(recipe)) > 1:
            raise BadInput(
                f"this game has the policies {' and '.join(policies)}, and only `trainer train` takes several"
            )
        return playing_in(shared_games(recipe))(recipe, policy, clock, seed)
    agent, episodes, game, games = recipe.agent, recipe.episodes, recipe.game, None
    if game and (episodes is None or episodes.beside_game):
        games = open_games(game.spec, game.copies // ranks.count(), game.processes, game.timeout)
    try:
        if episodes is None:
            assert games, "a recipe has a game or episodes"
            return GameSource(games, policy, clock, seed, agent.discount, agent.rewards)
        needs_rewards = "games" in agent.learns_from or recipe.network.last_reward
        dataset = _open_dataset(episodes, needs_rewards=needs_rewards)
        return RecordingSource(dataset, episodes.copies, games, policy, clock, seed, agent.discount, agent.rewards)
    except BaseException:
        if games:
            games.close()  # Python would wait at its exit for any workers.
        raise


def listening(endpoint: EndpointSettings) -> SourceFactory:
    def open_remote(recipe: Recipe, policy: TorchPolicy, clock: Clock, seed: int) -> ExperienceSource:
        if not recipe.listens:
            raise BadInput(
                'with --listen the games are remote, so the recipe has "spaces", and no "game" or "episodes"'
            )
        if ranks.count() > 1:
            raise BadInput("--listen runs in one process, so it cannot go with torchrun")
        return RemoteSource(endpoint, policy, clock, _sequence_settings(recipe), wait=recipe.remote.wait)

    return open_remote


def policies_of(recipe: Recipe) -> dict[str, list[AgentId]]:
    """The agents of each policy. Empty unless the game is a multi-agent one."""
    if not (recipe.game and recipe.multi_agent):
        return {}
    with closing(make_multi_agent(recipe.game.spec)) as game:
        return assign_policies(game, recipe.game.policies)


def shared_games(recipe: Recipe) -> SharedGames:
    assert recipe.game and recipe.evaluation_game
    if ranks.count() > 1:
        raise BadInput("a multi-agent game runs in one process, so it cannot go with torchrun")
    return SharedGames(recipe.game.spec, recipe.game.copies, recipe.evaluation_game, recipe.evaluation.max_steps)


def playing_in(games: SharedGames) -> SourceFactory:
    def open_agents(recipe: Recipe, policy: TorchPolicy, clock: Clock, seed: int) -> ExperienceSource:
        agents, settings = _own_agents(recipe), _sequence_settings(recipe)
        if not recipe.self_play:
            return MultiAgentSource(games, agents, policy, clock, seed, settings)
        teams = two_teams(agents, recipe.self_play.team, '"self_play.team"')
        return SelfPlaySource(games, teams, policy, clock, seed, settings, recipe.self_play)

    return open_agents


def _own_agents(recipe: Recipe) -> list[AgentId]:
    """Those of the recipe's "game.policy", or of its first."""
    assert recipe.game
    policies = policies_of(recipe)
    return policies.get(recipe.game.policy or "") or next(iter(policies.values()))


def _sequence_settings(recipe: Recipe) -> SequenceSettings:
    agent, network = recipe.agent, recipe.network
    replay = agent.replay if isinstance(agent, OffPolicySettings) and network.memory else None
    # A replay buffer loses the first steps of each sequence as history, so the sequence is far longer than that.
    history = network.frames - 1 + (replay.sequence_length // 2 + replay.burn_in if replay else 0)
    count = (recipe.game or recipe.remote).copies
    return SequenceSettings(count, agent.discount, agent.rewards, recipe.remote.max_lag, 32 + 8 * history)


def _open_dataset(episodes: EpisodeSettings, *, needs_rewards: bool = False) -> EpisodeDataset:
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


def describe(actions: tuple[Space, ...]) -> str:
    return "; ".join(
        f"{space.name} {'choices' if space.discrete else 'amounts'} from {min(space.low or [-np.inf]):g} "
        f"to {max(space.high or [np.inf]):g}".strip()
        for space in actions
    )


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
