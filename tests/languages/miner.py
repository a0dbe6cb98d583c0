"""A policy with named members that was scored by sampling, and what it must do."""

from playcall.formats.spec import PolicySpec, Space
from tests.support.policies import FLOAT, write_policy

SIGHT = {"coin": [1, 2], "stats.mine": [30, 40]}


def write_miner(path, *, reordered=False):
    """Its members all have one shape, so only their names tell them apart.

        gold = gold + coin + (noise if sampling)
        harm = stats.mine

    `reordered` lists its observations and its actions backwards, and changes nothing else.
    """
    order = -1 if reordered else 1
    spec = PolicySpec(
        observations=tuple(Space(name, FLOAT, (2,)) for name in list(SIGHT)[::order]),
        actions=tuple(Space(name, FLOAT, (2,)) for name in ("gold", "harm")[::order]),
        state=(Space("gold", FLOAT, (2,)),),
        noise_size=2,
        about={"sample": "true"},
    )
    graph = """
        miner (float[batch, 2] "observation.coin", float[batch, 2] "observation.stats.mine",
               float[batch, 2] "state.gold", bool[batch] sample, float[batch, 2] noise)
           => (float[batch, 2] "action.gold", float[batch, 2] "action.harm", float[batch, 2] "next_state.gold")
        <float zero = {0.0}, int64[1] last = {1}>
        {
            sampling = Unsqueeze(sample, last)
            drawn = Where(sampling, noise, zero)
            "action.gold" = Sum("state.gold", "observation.coin", drawn)
            "next_state.gold" = Identity("action.gold")
            "action.harm" = Identity("observation.stats.mine")
        }"""
    return write_policy(path, spec, graph)


def expected(client, steps, *, sample, seed=0):
    """The action of an agent that has seen SIGHT so many times, with no network in between."""
    with client.agent("miner", sample=sample, seed=seed) as agent:
        actions = [agent.step(SIGHT).action for _ in range(steps)]
    return {name: member.tolist() for name, member in actions[-1].items()}


def step(group, *keys):
    """Shows SIGHT to these agents, and gives the actions of a poll in which nothing may fail."""
    for key in keys:
        group.submit(key, SIGHT)
    polled = group.poll()
    assert polled.errors == {}
    return {key: decision["action"] for key, decision in polled.decisions.items()}
