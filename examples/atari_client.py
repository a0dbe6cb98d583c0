"""Plays an Atari game against a server: `python examples/atari_client.py [POLICY]`."""

import argparse
from contextlib import closing

import playcall
from playcall.formats.spec import GameSpec
from playcall.games import make_games


def play(server: str, policy: str, game: str, steps: int) -> None:
    with playcall.connect(server, wait=3) as client, client.agents(policy, 1) as agents:
        # The frame size, the skip and the like must be those of training, so the policy file carries them.
        trained_on = agents.policy.spec.game
        with closing(make_games(GameSpec(game, trained_on.options if trained_on else {}), 1)) as console:
            decision, score, played = agents.step(console.reset(seed=0)), 0.0, 0
            while True:
                time_step = console.step({"": decision.action})
                score, played = score + time_step.rewards[0], played + 1
                if time_step.ended[0] or played >= steps:
                    break
                decision = agents.step(time_step.observations, time_step.rewards)
            # Stopping at --steps is a time limit too.
            truncated = ~time_step.terminated
            final = (time_step.final_observations or time_step.observations) if truncated[0] else None
            agents.close(time_step.rewards, [True], truncated=truncated, final_observations=final)
    print(f"score {score:g} after {played} steps")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy", nargs="?", default="pong")
    parser.add_argument("--server", default="localhost:50051")
    parser.add_argument("--game", default="ALE/Pong-v5")
    parser.add_argument("--steps", type=int, default=27_000)
    try:
        play(**vars(parser.parse_args()))
    except playcall.PlaycallError as error:
        raise SystemExit(f"error: {error}") from None
