"""Which policy plays which agents of a multi-agent game."""

import re
from collections.abc import Mapping, Sequence

from playcall.errors import BadInput
from playcall.games.adapters.multi_agent import AgentId, MultiAgentGame, matching, role_of
from playcall.games.episodes import describe_spaces


def assign_policies(game: MultiAgentGame, stated: Mapping[str, Sequence[str]]) -> dict[str, list[AgentId]]:
    """The agents of each policy. Unless that is `stated`, agents with the same spaces share one, named by role."""
    spaces = {agent: (contract.observations, contract.actions) for agent, contract in game.contracts.items()}
    if not stated:
        groups = [[agent for agent in spaces if spaces[agent] == each] for each in dict.fromkeys(spaces.values())]
        roles = [role_of(agents[0]) for agents in groups]
        names = roles if len(set(roles)) == len(roles) else [str(agents[0]) for agents in groups]
        return {re.sub(r"[^\w-]", "-", name): agents for name, agents in zip(names, groups, strict=True)}

    policies = {name: matching(game.agents, patterns, f'"game.policies.{name}"') for name, patterns in stated.items()}
    for agent in game.agents:
        if len(names := [name for name, agents in policies.items() if agent in agents]) != 1:
            raise BadInput(
                f'"game.policies" must give {agent} one policy, but gives it {" and ".join(names) or "none"}'
            )
    for name, (first, *others) in policies.items():
        for other in others:
            if spaces[other] != spaces[first]:
                shapes = (
                    f"{agent} has {' and '.join(map(describe_spaces, spaces[agent]))}" for agent in (first, other)
                )
                raise BadInput(f'the agents of "game.policies.{name}" differ in their spaces: {", but ".join(shapes)}')
    return policies
