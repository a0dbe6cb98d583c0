"""A learner's state on disk. Loading one never runs code."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch

from playcall.errors import BadInput
from playcall.formats.spec import PolicySpec
from playcall_trainer.files import written_atomically
from playcall_trainer.networks.policy import Policy
from playcall_trainer.runs.recipe import Recipe
from playcall_trainer.runs.recipe_files import parse_recipe

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Checkpoint:
    recipe: Recipe
    spec: PolicySpec
    """Of the policy file that these weights make."""
    agent: dict[str, Any]

    def save(self, path: Path) -> None:
        contents = {
            "format_version": FORMAT_VERSION,
            "recipe": self.recipe.model_dump(mode="json"),
            "spec": self.spec.to_json(),
            "agent": self.agent,
        }
        with written_atomically(path) as file:
            torch.save(contents, file)

    @classmethod
    def load(cls, path: Path) -> Self:
        with path.open("rb") as file:
            try:
                contents = torch.load(file, map_location="cpu", weights_only=True)
                version = contents["format_version"]
            except Exception as error:  # Damage surfaces as almost any error from the archive or the unpickler.
                raise BadInput(f"{path} is damaged, or is not a checkpoint") from error
        if version != FORMAT_VERSION:
            raise BadInput(f"{path} has format version {version}, but this Playcall reads {FORMAT_VERSION}")
        return cls(
            parse_recipe(contents["recipe"], path.name), PolicySpec.from_json(contents["spec"]), contents["agent"]
        )

    def policy(self) -> Policy:
        policy = self.recipe.build_policy(self.spec.observations, self.spec.actions)
        policy.load_state_dict(self.agent["policy"])
        return policy
