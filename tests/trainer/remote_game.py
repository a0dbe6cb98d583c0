"""A game to launch. Each agent sees a coin, and earns 1 for calling it, twice in an episode.

    remote_game.py FOLDER [HABIT]

It leaves a file named for its process id in FOLDER, which holds its seed. HABIT is a key of HABITS.
"""

import os
import random
import subprocess
import sys
import time
from pathlib import Path

import playcall

HABITS = {
    "": {"npc": 4},
    "parent": {"npc": 4},
    "quitter": {"npc": 4},
    "broken": {"npc": 4},
    "lost": {"somebody-else": 1},
    "roles": {"caller": 6, "liar": 2},
    "duel": {"npc": 4, "npc-opponent": 4},
}
"""How many agents ask for each policy."""


def observe(name, coin):
    return {"coin": [coin, -coin]} if name == "liar" else [coin]


def earned(name, coin, action):
    """The liar is paid for the wrong call, and an opponent loses every match."""
    return -1.0 if name == "npc-opponent" else float((action == (coin > 0)) != (name == "liar"))


def play(folder, habit):
    (folder / str(os.getpid())).write_text(os.environ["PLAYCALL_SEED"])
    if habit == "parent":
        child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"], start_new_session=True)
        (folder / str(child.pid)).write_text("child")
    rng = random.Random(os.environ["PLAYCALL_SEED"])
    with playcall.connect(os.environ["PLAYCALL_WEBSOCKET"] if os.getpid() % 2 else None) as client:
        groups = {name: client.group(name) for name in HABITS[habit]}
        rewards = {(name, key): 0.0 for name, count in HABITS[habit].items() for key in range(count)}
        for step in range(20 if habit == "quitter" else sys.maxsize):
            coins = {agent: rng.choice((-1, 1)) for agent in rewards}
            for (name, key), coin in coins.items():
                groups[name].submit(key, observe(name, coin), rewards[name, key])
            for name, group in groups.items():
                for key, decision in group.poll().items():
                    rewards[name, key] = reward = earned(name, coins[name, key], decision.action)
                    if step % 2:
                        group.finish(key, reward, stats={"last": reward, "level": group.parameters.get("level", -1)})
                for error in group.errors.values():
                    raise error
            if habit == "broken":
                time.sleep(0.3)
                print("loading the level\nthe level has no floor", flush=True)
                os._exit(3)


if __name__ == "__main__":
    play(Path(sys.argv[1]), "".join(sys.argv[2:]))
