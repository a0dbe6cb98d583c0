import re
import shlex
import subprocess
import sys
from pathlib import Path

from pydantic import BaseModel

from playcall_trainer.settings import Settings
from tests.support.servers import Server
from tests.trainer.commands import torchrun, trainer

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_readmes_game_loop_balances_the_pole_and_reports_its_return():
    (loop,) = blocks("README.md", "python")
    with Server() as server:
        loop = loop.replace("localhost:50051", server.address).replace("env.reset()", "env.reset(seed=0)")
        assert subprocess.check_output([sys.executable, "-c", loop], text=True) == "500.0\n"
        assert (server.metric("playcall_episodes_total"), server.metric("playcall_episode_returns")) == (1, 500)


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
    trained = subprocess.run([sys.executable, "catch.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (trained.returncode, trained.stderr) == (0, "")
    policy, steps, score = trained.stdout.split()
    assert int(steps) < 30_000
    with Server(f"catch={policy}") as server:
        command = [sys.executable, "-c", play.replace("localhost:50051", server.address)]
        assert float(subprocess.check_output(command, cwd=tmp_path)) == float(score) > 0.95


def test_every_recipe_key_is_documented():
    def keys(kind: type[BaseModel]):
        subclasses = [each for each in kind.__subclasses__() if each.__module__.startswith("playcall_trainer.")]
        return set(kind.model_fields).union(*map(keys, subclasses))

    listing = "recipes", "research", "training", "recorded-play"
    pages = "".join((ROOT / f"docs/{page}.md").read_text() for page in listing)
    assert keys(Settings) - set(re.findall(r"\w+", pages)) == set()


def test_every_link_between_pages_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
