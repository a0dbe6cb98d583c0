import os
import re
import shlex
import shutil
import sysconfig
from contextlib import ExitStack
from pathlib import Path

from tests.support.checkout import ROOT, blocks
from tests.support.processes import python
from tests.support.servers import Server
from tests.trainer.commands import evaluated, trainer


def test_the_guide_takes_a_game_through_show_train_patch_and_release(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    shutil.copy(ROOT / "examples/courier.py", tmp_path)
    (recipe,) = blocks("docs/studio.md", "yaml")
    Path("courier.yaml").write_text(recipe)
    scores, delivered = [], []
    with ExitStack() as servers:
        for line in "".join(blocks("docs/studio.md", "sh")).splitlines():
            match shlex.split(line):
                case ["trainer", "eval", *arguments]:
                    scores.append(evaluated(*arguments)["mean_return"])
                case ["trainer", *arguments]:
                    trainer(*arguments)
                case ["playcall-server", folder, "&"]:
                    monkeypatch.setenv("PLAYCALL_SERVER", servers.enter_context(Server(folder)).address)
                case ["playcall", *arguments]:
                    python("-m", "playcall", *arguments)
                case ["python", *arguments]:
                    delivered += map(int, re.findall(r"(\d+)% of", python(*arguments).stdout))
                case _:
                    raise AssertionError(f"the test does not know how to run {line}")
    shown, trained = scores
    assert 0.2 < shown < trained
    # The policy from before the patch delivers under half of the patched game's parcels.
    assert len(delivered) == 3 and min(delivered) > 65
    status = python("-m", "playcall", "release", "status", "policies", "courier-pit", "--json").stdout
    assert '"stable": 2' in status
