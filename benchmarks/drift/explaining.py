"""How long `trainer explain` takes on many episodes. Run it as `python -m benchmarks.drift.explaining`."""

import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import playcall
from benchmarks.workers import ROOT
from playcall.games import make_games
from tests.support.servers import Server

POLICY = ROOT / "server/playcall_server/policies/cartpole-memory.onnx"
GAMES, COPIES = 250, 40


def main() -> None:
    """Replaying costs the same for a copy of an episode, so the recording is played once and then copied."""
    with TemporaryDirectory() as folder:
        recorded, many, page = (Path(folder, name) for name in ("recorded", "many", "report.html"))
        _record(recorded)
        many.mkdir()
        for number, path in enumerate(sorted(recorded.rglob("*.npz")) * COPIES):
            (many / f"{number:06}.npz").hardlink_to(path)
        command = [sys.executable, "-m", "playcall_trainer", "explain", POLICY, many, "--against", POLICY, "-o", page]
        began = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True)
        print(f"{GAMES * COPIES:,} episodes: {time.perf_counter() - began:.1f} s, {page.stat().st_size / 1e6:.1f} MB")


def _record(folder: Path) -> None:
    """The first episode of each game."""
    with Server(POLICY, "--record", folder) as server:
        with playcall.connect(server.address) as client, client.group(POLICY.stem) as group:
            game = client.describe(POLICY.stem).spec.game
            assert game
            with closing(make_games(game, GAMES)) as games:
                observations, playing, actions = games.reset(0)[""], set(range(GAMES)), games.actions[0].zeros(GAMES)
                while playing:
                    for key in playing:
                        group.submit(key, observations[key], 1.0)
                    for answered, decision in group.poll(60).items():
                        actions[int(answered)] = decision.action
                    step = games.step({"": actions})
                    observations = step.observations[""]
                    for key in [key for key in playing if step.ended[key]]:
                        group.finish(key, 1.0)
                        playing.remove(key)
        server.stop()


if __name__ == "__main__":
    main()
