"""Makes arena.onnx: records the scripted NPC in Node, and clones it with `bc`."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
OBSERVATION_SIZE = 32


def record(seconds: float, path: Path) -> None:
    played = subprocess.check_output(["node", HERE / "demonstrate.js", str(seconds)])
    rows = np.frombuffer(played, np.float32).reshape(-1, OBSERVATION_SIZE + 3)
    np.savez(path, observations=rows[:, :-3], actions=rows[:, -3:-1].astype(np.int64), dones=rows[:, -1] != 0)


def clone(seconds: float, out: Path, trainer_flags: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        episodes, run = Path(folder, "scripted.npz"), Path(folder, "run")
        record(seconds, episodes)
        train = ["train", str(HERE / "clone.yaml"), "--from", str(episodes), "--out", str(run), *trainer_flags]
        subprocess.check_call([sys.executable, "-m", "playcall_trainer", *train])
        shutil.copyfile(run / "policy.onnx", out)
    print(f"Wrote {out}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `trainer train`.")
    parser.add_argument("--seconds", type=float, default=120, help="of the arena's time to record")
    parser.add_argument("--out", type=Path, default=HERE / "arena.onnx")
    arguments, others = parser.parse_known_args()
    clone(arguments.seconds, arguments.out, others)
