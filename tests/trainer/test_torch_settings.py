"""A user's script may have set torch up before it trains. Such settings cannot all be undone, hence the process."""

from tests.support.processes import python

SCRIPT = """
import torch
from playcall_trainer import train

torch.backends.fp32_precision = "ieee"
assert train("cartpole-ppo", steps=1, set={"evaluation.episodes": 0}).policy.exists()
assert torch.backends.cudnn.conv.fp32_precision == "ieee"
"""


def test_training_works_under_torchs_newer_precision_flags(tmp_path):
    python("-c", SCRIPT, cwd=tmp_path)
