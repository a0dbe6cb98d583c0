"""Trains a recipe from scratch, serves it beside a bundled policy, and plays both from another process."""

import argparse
import json
import re
import subprocess
import sys
import time
import urllib.request
from importlib.resources import files
from itertools import count
from pathlib import Path

SHOWN_METRICS = ("playcall_steps_total", "playcall_open_games", "playcall_batch_size_sum", "playcall_batch_size_count")


def command(package: str, *arguments: object) -> list[str]:
    print("\n$", {"playcall_trainer": "trainer"}.get(package, package.replace("_", "-")), *arguments, flush=True)
    return [sys.executable, "-m", package, *map(str, arguments)]


def addresses_of(server: subprocess.Popen[str]) -> tuple[str, str]:
    """Waits for the log line that names the ports which the server chose: the one for clients, and the metrics' URL."""
    for line in server.stderr or ():
        print(line, end="", flush=True)
        if listening := re.search(r"listening on (\S+), .*metrics at (\S+)", line):
            return listening[1], listening[2]
    raise subprocess.CalledProcessError(server.wait(), server.args)


def play(name: str, address: str, *options: object) -> None:
    played = subprocess.check_output(command("playcall", "play", name, "--server", address, *options, "--json"))
    score = json.loads(played)
    print(f"{name}: mean return {score['mean_return']:.1f} over {len(score['returns'])} episodes")


def demo(recipe: str, seed: int) -> None:
    began = time.monotonic()
    trained = Path(recipe).stem
    folders = (Path("runs", trained if number == 1 else f"{trained}-{number}") for number in count(1))
    run = next(folder for folder in folders if not folder.exists())
    subprocess.check_call(command("playcall_trainer", "train", recipe, "--seed", seed, "--out", run))

    pong, other = (trained, "cartpole-memory") if trained.startswith("pong") else ("pong", trained)
    bundled = files("playcall_server") / "policies"
    paths = {name: bundled / f"{name}.onnx" for name in (pong, other)} | {trained: run / "policy.onnx"}
    policies = [f"{name}={path}" for name, path in paths.items()]
    serve = command("playcall_server", *policies, "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0")
    video, curves = run / "pong.mp4", run / "curves.png"
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            address, metrics = addresses_of(server)
            play(other, address, "--episodes", 100, "--games", 50)
            play(pong, address, "--episodes", 20, "--games", 20, "--video", video)
            print(f"\nFrom {metrics}:")
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(metrics) as page:
                print(*(line for line in page.read().decode().splitlines() if line.startswith(SHOWN_METRICS)), sep="\n")
        finally:
            server.terminate()
            print(server.communicate()[1], end="")
    print(f"\nDone in {time.monotonic() - began:.0f} s. Watch {video}; the learning curves are in {curves}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", nargs="?", default="cartpole-memory")
    parser.add_argument("--seed", type=int, default=0)
    try:
        demo(**vars(parser.parse_args()))
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)  # The command has already said why.
