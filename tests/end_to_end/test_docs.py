import re
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from playcall_server.repository.sources import BUNDLED
from tests.support.checkout import ROOT, blocks
from tests.support.processes import python
from tests.support.servers import Server, free_address
from tests.trainer.commands import torchrun, trainer


def test_the_readmes_game_is_trained_served_and_run_in_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    address = free_address()
    readme = (ROOT / "README.md").read_text()
    (game,) = blocks("README.md", "python")
    train, _, line = re.findall(r"^\| \[(?:Train|Serve|Ship)\].*`(.+)`", readme, re.MULTILINE)
    connect = 'client = playcall.connect("localhost:50051")'

    def start(client):
        program = game.replace(connect, client).replace("env.reset()", "env.reset(seed=0)")
        return subprocess.Popen([sys.executable, "-uc", program], stdout=subprocess.PIPE, text=True)

    def first_score(client):
        with start(client) as process:
            score = process.stdout.readline()
            process.kill()
        return float(score)

    with start(f'client = playcall.connect("{address}", wait=120)') as process:
        trainer(*shlex.split(train.replace("localhost:50051", address))[1:], "--steps", 4096)
        *scores, ending = process.stdout.read().splitlines()
    assert "training has finished" in ending and process.returncode == 0
    with Server("policies") as server:
        served = first_score(connect.replace("localhost:50051", server.address))
    assert first_score(line) == served > 2 * fmean(map(float, scores[:10]))
    with Server(f"pole={BUNDLED / 'cartpole-memory.onnx'}") as server:
        assert first_score(connect.replace("localhost:50051", server.address)) == 500


def test_the_training_guides_commands_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (search,) = blocks("docs/training.md", "yaml")
    Path("search.yaml").write_text(search)
    for line in "".join(blocks("docs/training.md", "sh")).splitlines():
        program, *arguments = shlex.split(line)
        if program == "torchrun":
            torchrun(tmp_path / "meeting", *arguments)
        else:
            trainer(*arguments)
    trained = {"first", "second", "acrobot-v1-dqn", "tuned", "best", "parallel", "asynchronous"}
    assert {path.parent.name for path in tmp_path.glob("runs/*/policy.onnx")} == trained
    assert all(Path(name).stat().st_size for name in ("episodes.csv", "pole.gif", "second.onnx", "curves.png"))


def test_a_script_trains_its_own_game_and_the_served_policy_plays_it_well(tmp_path):
    train, play = blocks("docs/extending.md", "python")
    (tmp_path / "catch.py").write_text(train)
    trained = python("catch.py", cwd=tmp_path)
    assert trained.stderr == ""
    policy, steps, score = trained.stdout.split()
    assert int(steps) < 30_000
    with Server(f"catch={policy}") as server:
        played = python("-c", play.replace("localhost:50051", server.address), cwd=tmp_path)
        assert float(played.stdout) == float(score) > 0.95


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_between_pages_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name} links to {target}"
            assert not anchor or anchor in anchors(linked), f"{page.name} links to {target}#{anchor}"
