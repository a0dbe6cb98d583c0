"""The NPC program in Python. tests/languages/README.md defines it."""

import json
import sys
import time
from dataclasses import dataclass

import numpy as np

import playcall

NPCS = 192
FRAMES_PER_SECOND = 60
FRAMES_PER_TURN = 3


@dataclass(slots=True)
class Npc:
    key: int
    last_frame: int
    waiting_since: int | None = None


def play(group: playcall.AgentGroup, frames: int, poll_seconds: float) -> dict[str, list[float]]:
    npcs = [Npc(key, key + 60) for key in range(NPCS)]
    observations = list(np.sin(np.add.outer(np.arange(NPCS), np.arange(32)), dtype=np.float32))
    found: dict[str, list[float]] = {"on_time": [], "errors": [], "client_ms": [], "poll_ms": []}
    start = time.perf_counter()
    for frame in range(frames):
        time.sleep(max(0, start + frame / FRAMES_PER_SECOND - time.perf_counter()))
        began = time.perf_counter()
        for index in range(frame % FRAMES_PER_TURN, NPCS, FRAMES_PER_TURN):
            npc = npcs[index]
            if frame >= npc.last_frame:
                group.finish(npc.key, 1.0)
                key = npc.key + NPCS
                npc = npcs[index] = Npc(key, frame + 120 + key % 180)
            if npc.waiting_since is None:
                group.submit(npc.key, observations[index], 0.1)
                npc.waiting_since = frame
        polled = time.perf_counter()
        decisions = group.poll(timeout=poll_seconds)
        ended = time.perf_counter()

        found["on_time"].append(sum(npcs[int(key) % NPCS].waiting_since in (frame, frame - 1) for key in decisions))
        found["errors"].append(len(group.errors))
        found["client_ms"].append(1000 * (ended - began))
        found["poll_ms"].append(1000 * (ended - polled))
        for answered in (*decisions, *group.errors):
            npcs[int(answered) % NPCS].waiting_since = None
    return found


def main(policy: str, frames: str, poll_ms: str, *addresses: str) -> None:
    with playcall.connect(addresses) as client, client.group(policy, sample=True, seed=0) as group:
        print("ready", flush=True)
        found = play(group, int(frames), float(poll_ms) / 1000)
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
