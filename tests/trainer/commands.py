"""The `trainer` command, in this process or in one of its own."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import torch
from typer.testing import CliRunner

from playcall_trainer.cli import app
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.training import TrainingRun
from tests.support.processes import python

TRAINER = "-m", "playcall_trainer"


def trainer(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def evaluated(*arguments):
    return json.loads(trainer("eval", *arguments, "--json").stdout)


def learn(arguments, path, resume=False):
    """`trainer train` without the export."""
    recipe = load_recipe(arguments[0], [each.removeprefix("--set=") for each in arguments[1:]])
    with ExitStack() as resources:
        TrainingRun(recipe, RunFolder(path), torch.device("cpu"), resources, resume=resume).learn()
    return RunFolder(path)


def settings(**values):
    """--set flags, with a double underscore for each dot."""
    return [f"--set={key.replace('__', '.')}={value}" for key, value in values.items()]


@contextmanager
def running(*arguments, until, **options):
    """A trainer process that has got as far as `until` says. It is killed when the block ends."""
    command = [sys.executable, *TRAINER, *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            while not until():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.005)
            yield process
        finally:
            process.kill()


def torchrun(folder, *arguments):
    """The ranks meet through files, as torch's own store would listen on every interface."""
    meeting = ["--rdzv-backend=c10d", "--rdzv-conf=store_type=file", f"--rdzv-endpoint={folder / 'agents'}"]
    command = ["-m", "torch.distributed.run", "--local-addr=127.0.0.1", *meeting]
    env = {
        "PLAYCALL_RENDEZVOUS": f"file://{folder / 'ranks'}",
        "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1",
        "GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0",
    }
    folder.mkdir(exist_ok=True)
    return python(*command, *arguments, env=env).stderr
