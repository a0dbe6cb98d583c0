"""Opens a recipe's source of experience: its game, recorded episodes, or both."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from playcall.errors import BadInput
from playcall.formats.spec import PolicySpec, Space
from playcall.games import is_godot
from playcall.games.adapters.masks import READ_MASKS
from playcall.games.adapters.multi_agent import two_teams
from playcall.games.adapters.vector_env import rests
from playcall.games.fitting import as_trained
from playcall_trainer import ranks
from playcall_trainer.agents.a2c import A2cSettings
from playcall_trainer.agents.ppo import PpoSettings
from playcall_trainer.agents.shared.off_policy import OffPolicySettings
from playcall_trainer.experience.actors.multi_agent import MultiAgentSource, SharedGames
from playcall_trainer.experience.actors.remote import RemoteSource
from playcall_trainer.experience.actors.remote_games import EndpointSettings, RemoteGames
from playcall_trainer.experience.actors.remote_self_play import RemoteSelfPlaySource
from playcall_trainer.experience.actors.self_play import SelfPlaySource
from playcall_trainer.experience.actors.sequence_source import SequenceSettings
from playcall_trainer.experience.games import GameSource
from playcall_trainer.experience.processes import open_games
from playcall_trainer.experience.recorded.source import RecordingSource
from playcall_trainer.experience.resting import RestingVectorSource
from playcall_trainer.experience.source import ExperienceSource
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.recipe.spaces import open_dataset, own_agents, policies_of
from playcall_trainer.schedules import Clock

DEMONSTRATIONS = "demonstrations"
"""The folder of a listening run in which it keeps them."""
SourceFactory = Callable[[Recipe, TorchPolicy, Clock, int], ExperienceSource]
"""Its last argument is a seed."""


def as_begun(recipe: Recipe, begun: PolicySpec | None) -> Recipe:
    """The recipe for a run that resumes with this spec. A policy that was begun without masks goes on without them."""
    if not (begun and recipe.game) or as_trained(recipe.game.spec, begun) == recipe.game.spec:
        return recipe
    options = recipe.game.options | {READ_MASKS: False}
    return recipe.model_copy(update={"game": recipe.game.model_copy(update={"options": options})})


def open_source(recipe: Recipe, policy: TorchPolicy, clock: Clock, seed: int) -> ExperienceSource:
    if recipe.listens:
        raise BadInput(
            'a recipe with "spaces" learns from remote games, '
            "with --launch or --listen, or from recordings, with --from"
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
        if games and rests(games):
            _require_whole_rounds(recipe)
            return RestingVectorSource(games, policy, clock, seed, agent.discount, agent.rewards)
        if episodes is None:
            assert games, "a recipe has a game or episodes"
            return GameSource(games, policy, clock, seed, agent.discount, agent.rewards)
        needs_rewards = "games" in agent.learns_from or recipe.network.last_reward
        dataset = open_dataset(episodes, needs_rewards=needs_rewards)
        return RecordingSource(dataset, episodes.copies, games, policy, clock, seed, agent.discount, agent.rewards)
    except BaseException:
        if games:
            games.close()  # Python would wait at its exit for any workers.
        raise


def remote_games(recipe: Recipe, endpoint: EndpointSettings) -> RemoteGames:
    if not recipe.listens:
        flag = "--launch" if endpoint.launch else "--listen"
        raise BadInput(f'with {flag} the games are remote, so the recipe has "spaces", and no "game" or "episodes"')
    if ranks.count() > 1:
        raise BadInput("a listening trainer runs in one process, so it cannot go with torchrun")
    parameters = recipe.curriculum[0].parameters if recipe.curriculum else {}
    return RemoteGames(endpoint, policies=len(recipe.policies) or 1, wait=recipe.remote.wait, parameters=parameters)


def listening(games: RemoteGames, name: str, folder: Path) -> SourceFactory:
    """For the run in `folder`, whose policy the games ask for by `name`."""
    if "@" in name:
        raise BadInput(f'games cannot ask for "{name}", since "@" marks a version; pass another --name')

    def open_remote(recipe: Recipe, policy: TorchPolicy, clock: Clock, seed: int) -> ExperienceSource:
        arguments = games, name, folder / DEMONSTRATIONS, policy, clock, seed, _sequence_settings(recipe)
        if recipe.self_play:
            return RemoteSelfPlaySource(*arguments, self_play=recipe.self_play, rated=games.policies == 1)
        return RemoteSource(*arguments)

    return open_remote


def shared_games(recipe: Recipe) -> SharedGames:
    assert recipe.game and recipe.evaluation_game
    if ranks.count() > 1:
        raise BadInput("a multi-agent game runs in one process, so it cannot go with torchrun")
    copies = recipe.game.processes if is_godot(recipe.game.id) else recipe.game.copies
    return SharedGames(recipe.game.spec, copies, recipe.evaluation_game, recipe.evaluation.max_steps)


def playing_in(games: SharedGames) -> SourceFactory:
    def open_agents(recipe: Recipe, policy: TorchPolicy, clock: Clock, seed: int) -> ExperienceSource:
        agents, settings = own_agents(recipe), _sequence_settings(recipe)
        if not recipe.self_play:
            return MultiAgentSource(games, agents, policy, clock, seed, settings)
        teams = two_teams(agents, recipe.self_play.team, '"self_play.team"')
        return SelfPlaySource(games, teams, policy, clock, seed, settings, recipe.self_play)

    return open_agents


def _require_whole_rounds(recipe: Recipe) -> None:
    """Leaving out a copy's rest takes what remote games take: an algorithm that treats each round as complete."""
    with suppress(ValueError):
        recipe.agent.check_source("remote games")
        if "remote games" in recipe.agent.learns_from and not recipe.episodes and ranks.count() == 1:
            return
    raise BadInput(
        "this vector resets a copy on the step after its episode, which only plain ppo, a2c, dqn and sac, in one "
        "process and with no recordings, can leave out; give it the autoreset mode SAME_STEP or DISABLED"
    )


def _sequence_settings(recipe: Recipe) -> SequenceSettings:
    agent, network = recipe.agent, recipe.network
    replay = agent.replay if isinstance(agent, OffPolicySettings) and network.memory else None
    # A replay buffer loses the first steps of each sequence as history, so the sequence is far longer than that.
    history = network.frames - 1 + (replay.sequence_length // 2 + replay.burn_in if replay else 0)
    count = (recipe.game or recipe.remote).copies
    skips = isinstance(agent, A2cSettings | OffPolicySettings | PpoSettings)
    return SequenceSettings(count, agent.discount, agent.rewards, recipe.remote.max_lag, 32 + 8 * history, skips)


def describe(actions: tuple[Space, ...]) -> str:
    return "; ".join(
        f"{space.name} {'choices' if space.discrete else 'amounts'} from {min(space.low or [-np.inf]):g} "
        f"to {max(space.high or [np.inf]):g}".strip()
        for space in actions
    )
