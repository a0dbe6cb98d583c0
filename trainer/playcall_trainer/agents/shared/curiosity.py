"""Random network distillation (Burda et al., 2018)."""

from typing import Any

from playcall_trainer.schedules import Schedule
from playcall_trainer.settings import Settings


class CuriositySettings(Settings):
    weight: Schedule = Schedule(start=1.0)

    @classmethod
    def expand(cls, given: Any) -> Any:
        return {} if given is True else given
