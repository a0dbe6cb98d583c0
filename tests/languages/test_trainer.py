"""Every client against a trainer that listens, under mutual TLS and with a token."""

from types import SimpleNamespace

import pytest

from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import read_metrics
from tests.languages.conftest import TOKEN
from tests.support.servers import free_address, listens
from tests.support.wire import wait_until
from tests.trainer.commands import running

RECIPE = """
spaces: {observations: {shape: [2]}, actions: {choices: 3}}
remote: {copies: 1, wait: true}
steps: 1600
agent: {kind: ppo, rollout: 8, epochs: 1, minibatches: 1}
"""


@pytest.fixture(scope="module")
def trainer(tmp_path_factory, flags):
    folder, address, websocket = tmp_path_factory.mktemp("trainer"), free_address(), free_address()
    (folder / "npc.yaml").write_text(RECIPE)
    run, listen = RunFolder(folder / "run"), ["--listen", address, "--websocket-listen", websocket]
    with running("train", folder / "npc.yaml", *listen, *flags, "--out", run.path, until=lambda: listens(websocket)):
        yield SimpleNamespace(address=address, websocket_address=f"ws://{websocket}", metrics=run.metrics)


def returns(trainer):
    return [row["return"] for row in read_metrics(trainer.metrics) if "return" in row]


def test_a_trainer_learns_from_a_group_and_hears_its_rewards(group, trainer, pems):
    group.open("npc", trainer, pems=pems, token=TOKEN)
    group.step("orc", [0, 0])
    before = len(returns(trainer))
    for step in range(1, 49):
        if step == 24:
            group.finish("orc", 1)
        assert group.step("orc", [step, 0], int(step < 24))["orc"] in ([0], [1], [2])
    wait_until(lambda: 24 in returns(trainer)[before:])
