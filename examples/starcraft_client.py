"""Plays MoveToBeacon against a server, in StarCraft II or in the simulator of it."""

import argparse

import gymnasium

import playcall
import playcall.games  # Registers the ids of Playcall's own environments.


def play(server: str, policy: str, simulator: bool) -> None:
    env = gymnasium.make("playcall/Beacon-v0" if simulator else "playcall/StarCraft-v0")
    with env, playcall.connect(server, wait=3) as client, client.agent(policy) as agent:
        screen, _ = env.reset(seed=0)
        reward, score, terminated, truncated = 0.0, 0.0, False, False
        while not (terminated or truncated):
            screen, earned, terminated, truncated, _ = env.step(agent.step(screen, reward).action)
            reward = float(earned)
            score += reward
        agent.close(reward, episode_end=True, final_observation=screen if truncated else None)
    print(f"score {score:g}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy")
    parser.add_argument("--server", default="localhost:50051")
    parser.add_argument("--simulator", action="store_true", help="needs no StarCraft II")
    try:
        play(**vars(parser.parse_args()))
    except playcall.PlaycallError as error:
        raise SystemExit(f"error: {error}") from None
