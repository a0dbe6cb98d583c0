"""A small game for docs/studio.md. Each courier must fetch a parcel and carry it to a door, within 40 steps."""

import argparse
import os
import random
from statistics import fmean

import playcall

SIZE, TIME_LIMIT, COURIERS = 9, 40, 32
MOVES = (0, 1), (0, -1), (1, 0), (-1, 0)
CLUMSINESS = 0.4


class Courier:
    def __init__(self, rng: random.Random, *, with_pit: bool) -> None:
        cells = rng.sample([(x, y) for x in range(SIZE) for y in range(SIZE)], 4)
        self.place, self.parcel, self.door = cells[:3]
        # The pit lies on the way, where it matters.
        middle = (self.parcel[0] + self.door[0]) // 2, (self.parcel[1] + self.door[1]) // 2
        self.pit = (cells[3] if middle in cells[:3] else middle) if with_pit else None
        self.carrying = self.delivered = False
        self.steps, self.reward = 0, 0.0

    def observe(self) -> dict[str, list[int]]:
        seen = {"parcel": self._way_to(self.parcel), "door": self._way_to(self.door), "carrying": [int(self.carrying)]}
        if self.pit:
            seen["pit"] = [int(self._way_to(self.pit) == list(move)) for move in MOVES]
        return seen

    def move(self, action: int) -> None:
        x, y = (min(max(at + by, 0), SIZE - 1) for at, by in zip(self.place, MOVES[action], strict=True))
        self.place, self.steps = (x, y), self.steps + 1
        self.carrying |= self.place == self.parcel
        self.parcel = self.place if self.carrying else self.parcel
        self.delivered = self.carrying and self.place == self.door
        self.reward = 0.96**self.steps if self.delivered else 0.0

    @property
    def is_done(self) -> bool:
        return self.delivered or self.place == self.pit

    def scripted_action(self, rng: random.Random) -> int:
        """It knows the way, but often stumbles. A person's input would take its place."""
        x, y = self._way_to(self.door if self.carrying else self.parcel)
        best = max(range(len(MOVES)), key=lambda action: MOVES[action][0] * x + MOVES[action][1] * y)
        return rng.randrange(len(MOVES)) if rng.random() < CLUMSINESS else best

    def _way_to(self, cell: tuple[int, int]) -> list[int]:
        return [cell[0] - self.place[0], cell[1] - self.place[1]]


def play(policy: str, *, script: bool, pit: bool, episodes: int | None) -> None:
    rng = random.Random(os.environ.get("PLAYCALL_SEED", 0))
    couriers: dict[int | str, Courier] = {key: Courier(rng, with_pit=pit) for key in range(COURIERS)}
    returns: list[float] = []
    # With no address, the client uses PLAYCALL_SERVER, which the trainer sets for the copies that it launches.
    with playcall.connect(wait=30) as client, client.group(policy) as group:
        while episodes is None or len(returns) < episodes:
            for key, courier in couriers.items():
                shown = courier.scripted_action(rng) if script else None
                group.submit(key, courier.observe(), courier.reward, action=shown)
            for key, decision in group.poll().items():
                courier = couriers[key]
                courier.move(int(decision.action))
                if courier.is_done or courier.steps == TIME_LIMIT:
                    final = None if courier.is_done else courier.observe()
                    group.finish(key, courier.reward, final_observation=final, stats={"delivered": courier.delivered})
                    returns.append(courier.reward)
                    couriers[key] = Courier(rng, with_pit=pit)
            for error in group.errors.values():
                raise error
    print(f"mean return {fmean(returns):.2f}, with {fmean(map(bool, returns)):.0%} of {len(returns)} parcels delivered")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", default="courier")
    parser.add_argument("--script", action="store_true", help="let the script play, and send its actions")
    parser.add_argument("--pit", action="store_true", help="the patched game, which has a pit and a sensor for it")
    parser.add_argument("--episodes", type=int, help="the default is to play for ever")
    try:
        play(**vars(parser.parse_args()))
    except playcall.PlaycallError as error:
        raise SystemExit(f"error: {error}") from None
