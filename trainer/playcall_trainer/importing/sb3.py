"""Writes a loaded Stable-Baselines3 model as a policy file."""

import os
from pathlib import Path
from typing import Any

from playcall.errors import BadInput
from playcall.formats.files import written_atomically


def import_sb3(model: Any, path: str | os.PathLike[str], vec_normalize: Any = None) -> Path:
    """Writes a policy that acts as `model.predict(..., deterministic=True)` does, and returns its path.

    `model` is a PPO, A2C, DQN, SAC, TD3, RecurrentPPO or MaskablePPO. `vec_normalize` is the `VecNormalize` that it was
    trained in, by default the one in the model's environment, or False for none. The file appears only once it has
    matched `predict`.
    """
    for name, given, kind in (("model", model, "PPO"), ("vec_normalize", vec_normalize, "VecNormalize")):
        if isinstance(given, str | os.PathLike):
            raise BadInput(f"`{name}` is a path, and Playcall unpickles nothing; pass what {kind}.load returns")

    # Imported here, because Stable-Baselines3 is optional.
    from playcall_trainer.importing.sb3_export import export_checked

    content = export_checked(model, vec_normalize)
    with written_atomically(Path(path)) as file:
        file.write(content)
    return Path(path)
