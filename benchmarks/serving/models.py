"""The two policies that are served. Their weights are random, which costs the same as any others."""

from pathlib import Path

import numpy as np

from benchmarks.workers import ROOT
from playcall.formats.spec import Space

OBSERVATIONS = {
    "small": Space("", np.dtype(np.float32), (32,)),
    "atari": Space("", np.dtype(np.uint8), (1, 84, 84), (0,), (255,)),
}
_NETWORKS = {
    "small": {"units": [128], "memory": {"kind": "lstm", "size": 128}},
    "atari": {"units": [512], "memory": {"kind": "lstm", "size": 256}},
}
ACTIONS = 6
_ACTION_SPACE = Space("", np.dtype(np.int64), (), (0,), (ACTIONS - 1,), discrete=True)


def policy_files() -> dict[str, Path]:
    files = {name: ROOT / "runs" / "bench" / f"{name}.onnx" for name in _NETWORKS}
    sources_changed = max(source.stat().st_mtime for source in (Path(__file__), *(ROOT / "trainer").rglob("*.py")))
    for name, path in files.items():
        if not path.exists() or path.stat().st_mtime < sources_changed:
            _export(name, path)
    return files


def _export(name: str, path: Path) -> None:
    import torch

    from playcall_trainer.export.writing import export_policy
    from playcall_trainer.recipe.files import parse_recipe

    torch.manual_seed(0)
    network = _NETWORKS[name] | {"normalise": False, "activation": "relu", "last_reward": True}
    recipe = parse_recipe({"game": "none", "network": network, "agent": {"shared_trunk": True}}, name)
    policy = recipe.build_policy((OBSERVATIONS[name],), (_ACTION_SPACE,))
    # A fresh policy is almost uniform. Noise alone would choose its actions, and so hide a wrong state or reward.
    with torch.no_grad():
        for weights in policy.network.head.parameters():
            weights.mul_(1000)
    export_policy(policy, policy.spec(), path)
