"""mpe2's `simple_push` as a remote game. An agent makes for its goal, and an adversary must guess it and get nearer.

With the parameter `random_agent` or `random_adversary`, that role's moves are replaced by random ones.
"""

import itertools
import os

import numpy as np
from mpe2 import simple_push_v3  # type: ignore[import-untyped]

import playcall

_WORLDS, _MOVES = 16, 5


def play() -> None:
    random = np.random.default_rng(int(os.environ["PLAYCALL_SEED"]))
    worlds = [simple_push_v3.raw_env() for _ in range(_WORLDS)]
    with playcall.connect() as client, client.group("adversary") as adversaries, client.group("agent") as agents:
        groups = {"adversary": adversaries, "agent": agents}
        for frame in itertools.count():
            # The worlds join one by one, so that their episodes do not all begin at the same step.
            playing = worlds[: frame + 1]
            for key, world in enumerate(playing):
                if key == frame or world.truncations["agent_0"]:
                    world.reset(seed=int(random.integers(2**31)))
                for role, group in groups.items():
                    group.submit(key, world.observe(f"{role}_0"), world.rewards[f"{role}_0"])
            decisions = {role: group.poll() for role, group in groups.items()}
            for error in (adversaries.errors | agents.errors).values():
                raise error
            for key, world in enumerate(playing):
                for role, group in groups.items():
                    at_random = group.parameters.get(f"random_{role}")
                    world.step(int(random.integers(_MOVES) if at_random else decisions[role][key].action))
                for role, group in groups.items() if world.truncations["agent_0"] else ():
                    group.finish(key, world.rewards[f"{role}_0"], final_observation=world.observe(f"{role}_0"))


if __name__ == "__main__":
    play()
