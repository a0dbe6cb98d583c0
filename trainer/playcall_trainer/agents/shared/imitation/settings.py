"""The recipe's `imitate` section."""

from pathlib import Path
from typing import Any, Self

from pydantic import ConfigDict, Field

from playcall_trainer.console import warn
from playcall_trainer.schedules import Schedule
from playcall_trainer.settings import Settings, Size


class ImitationSettings(Settings):
    model_config = ConfigDict(serialize_by_alias=True)

    path: str | None = Field(default=None, alias="from", min_length=1)
    """Recordings or a policy file. A listening trainer needs neither, since its games send demonstrations."""
    weight: Schedule = Schedule(kind="exponential", start=0.3)
    batch: Size = 256
    """The demonstrated steps in each gradient step."""
    sequence_length: Size = 32
    """With a memory, the steps of backpropagation through time."""

    @property
    def names_a_policy(self) -> bool:
        return bool(self.path and self.path.lower().endswith(".onnx"))

    def of_policy(self, name: str) -> Self:
        """For one of a game's several policies. A folder may hold a subfolder, or a policy file, for any of them."""
        folder = Path(self.path or "")
        if not folder.is_dir() or any(folder.glob("[!.]*.npz")):
            return self
        own = next((str(path) for path in (folder / f"{name}.onnx", folder / name) if path.exists()), None)
        if own is None:
            warn(f'"imitate.from" holds nothing for the policy "{name}", since {folder / name} does not exist')
        return self.model_copy(update={"path": own})

    @classmethod
    def expand(cls, given: Any) -> Any:
        return {"from": given} if isinstance(given, str) else given
