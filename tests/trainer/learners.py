"""Real agents on real games, without a run folder around them."""

from playcall.games import make_games
from playcall_trainer.experience.games import GameSource
from playcall_trainer.recipe.files import parse_recipe
from playcall_trainer.schedules import Clock
from tests.games.toys import STRICT


def strict(spaces):
    return {"id": STRICT, "options": {"spaces": spaces}, "copies": 3}


def learner(game, agent=None, device="cpu", **network):
    recipe = parse_recipe({"game": game, "agent": {"kind": "ppo"} | (agent or {}), "network": network}, "test")
    games = make_games(recipe.game.spec, recipe.game.copies)
    policy = recipe.build_policy(games.observations, games.actions).to(device)
    source = GameSource(games, policy, Clock(recipe.steps), 0, recipe.agent.discount, recipe.agent.rewards)
    return recipe.agent.build(source)


def trained(agent, rounds=2):
    for _ in range(rounds):
        with agent.policy.parameter_noise():
            report = agent.update(agent.collect())
    assert report and all(value.isfinite() for value in report.values())
    return agent
