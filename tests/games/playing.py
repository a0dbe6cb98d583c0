"""Plays one copy of a game, with the info that a vector of games leaves out."""

from dataclasses import dataclass, field

from playcall.formats.spec import GameSpec
from playcall.games import make_one


@dataclass
class Episode:
    observations: list
    infos: list
    rewards: list = field(default_factory=list)
    terminated: bool = False


def make(name, *, render=False, **options):
    return make_one(GameSpec(f"playcall/{name}-v0", options), render=render)


def play(env, player, seed=0):
    observation, info = env.reset(seed=seed)
    episode, truncated = Episode([observation], [info]), False
    while not (episode.terminated or truncated):
        observation, reward, episode.terminated, truncated, info = env.step(player(observation))
        episode.observations.append(observation)
        episode.rewards.append(reward)
        episode.infos.append(info)
    return episode


def in_turn(*actions):
    remaining = iter(actions)
    return lambda observation: next(remaining)
