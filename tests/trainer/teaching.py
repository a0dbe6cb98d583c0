"""Short runs of a recipe that is given as keyword arguments, without the export that takes most of their time."""

from contextlib import ExitStack, closing

import torch

from playcall_trainer.recipe.files import resolve_recipe
from playcall_trainer.runs.learner import Learner
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import read_metrics
from playcall_trainer.runs.training import TrainingRun

CPU = torch.device("cpu")


def learner(**document):
    return closing(Learner(resolve_recipe({"compile": False} | document, "test"), CPU))


def learnt(path, *, resume=False, callbacks=(), **document):
    with ExitStack() as resources:
        recipe = resolve_recipe({"evaluation": {"episodes": 0}} | document, "test")
        TrainingRun(recipe, RunFolder(path), CPU, resources, resume=resume).learn(callbacks)
    return RunFolder(path)


def column(folder, name):
    return [row[name] for row in read_metrics(folder.metrics) if name in row]


def assert_resumes_exactly(path, **document):
    """Runs it whole, and then again from a checkpoint in its middle."""
    document["checkpoints"] = {"every": document["steps"] // 2, "keep": 9}
    whole = learnt(path, **document)
    weights, rows = whole.load_last().weights, read_metrics(whole.metrics)
    for later in whole.checkpoints()[1:]:
        later.unlink()
    assert 0 < whole.load_last().steps < rows[-1]["steps"]
    resumed = learnt(path, resume=True, **document)
    torch.testing.assert_close(resumed.load_last().weights, weights, rtol=0, atol=0)
    assert [row | {"seconds": 0} for row in read_metrics(resumed.metrics)] == [row | {"seconds": 0} for row in rows]
    return resumed
