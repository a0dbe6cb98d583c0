"""The recipe's `imitate` section."""

from typing import Any

from pydantic import ConfigDict, Field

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

    @classmethod
    def expand(cls, given: Any) -> Any:
        return {"from": given} if isinstance(given, str) else given
