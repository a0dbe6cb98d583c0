"""A learner's state on disk. Nothing in one is unpickled, but its recipe may name a user's own classes."""

import io
import zipfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from playcall.errors import BadInput
from playcall.formats.files import written_atomically
from playcall.formats.policy_files import read_spec
from playcall.formats.spec import PolicySpec
from playcall.games.adapters.user_code import require_allowed
from playcall_trainer.networks.policy import TorchPolicy
from playcall_trainer.recipe.files import parse_recipe
from playcall_trainer.recipe.schema import Recipe
from playcall_trainer.runs.storage.migrations import MIGRATIONS
from playcall_trainer.stateful import from_bytes, to_bytes
from playcall_trainer.tensors import Tensors

FORMAT_VERSION = 3


def about(recipe: Recipe, steps: int) -> dict[str, str]:
    """The `about` entries of the policy file."""
    return {
        "agent": recipe.agent.kind,
        "steps": str(steps),
        "seed": str(recipe.seed),
        "sample": str(recipe.sample).lower(),
        "trainer": f"playcall {version('playcall')}",
    }


class DamagedCheckpoint(BadInput):
    """Its bytes are not those that were saved."""


@dataclass(frozen=True)
class Checkpoint:
    recipe: Recipe
    spec: PolicySpec
    """The spec of the policy as it is trained."""
    weights: Tensors
    reward_statistics: dict[str, Any]
    """The reward normaliser's state, which sets the units of the critic's values."""
    ranks: list[dict[str, Any]]
    """Everything else that each process needs to resume exactly. Empty in the best checkpoint."""

    @property
    def steps(self) -> int:
        return int(self.spec.about["steps"])

    def save(self, path: Path) -> None:
        contents = {
            "format_version": FORMAT_VERSION,
            "recipe": self.recipe.model_dump(mode="json"),
            "spec": self.spec.to_json(),
            "weights": self.weights,
            "reward_statistics": self.reward_statistics,
            "ranks": self.ranks,
        }
        with written_atomically(path) as file:
            file.write(to_bytes(contents))

    @classmethod
    def load(cls, path: Path, allowed_imports: Collection[str] | None = None) -> Self:
        """With `allowed_imports`, a recipe that names code in any other module is refused."""
        data = path.read_bytes()
        try:
            # Torch does not look at the archive's checksums, so a flipped bit would pass for a weight.
            if damaged := zipfile.ZipFile(io.BytesIO(data)).testzip():
                raise zipfile.BadZipFile(damaged)
            contents = from_bytes(data)
            found = contents["format_version"]
        except Exception as error:  # Damage surfaces as almost any error from the archive or the unpickler.
            if _is_policy_file(data):
                raise BadInput(
                    f"{path} is a policy file, which holds a graph and not a checkpoint; give the folder of the run "
                    'that exported it, or teach a new policy from the file with "imitate.from"'
                ) from None
            raise DamagedCheckpoint(f"{path} is damaged, or is not a checkpoint") from error
        if found not in range(1, FORMAT_VERSION + 1):
            raise BadInput(f"{path} has format version {found}, but this Playcall reads up to {FORMAT_VERSION}")
        for migrate in MIGRATIONS[found - 1 :]:
            contents = migrate(contents)
        if allowed_imports is not None:
            # Parsing a recipe already imports its agent.
            require_allowed([contents["recipe"]["agent"]["kind"]], allowed_imports, str(path))
        recipe, spec = parse_recipe(contents["recipe"], path.name), PolicySpec.from_json(contents["spec"])
        if allowed_imports is not None:
            require_allowed(recipe.imports, allowed_imports, str(path))
        return cls(recipe, spec, contents["weights"], contents["reward_statistics"], contents["ranks"])

    def policy(self) -> TorchPolicy:
        policy = self.recipe.build_policy(self.spec.observations, self.spec.actions)
        policy.load_state_dict(self.weights)
        return policy


def _is_policy_file(data: bytes) -> bool:
    with suppress(BadInput):
        return read_spec(data) is not None
    return False
