"""One short file per algorithm. To add one, write its file and name its settings in `AnyAgent`."""

from typing import Annotated

from pydantic import Field

from playcall_trainer.agents.ppo import PpoSettings

AnyAgent = Annotated[PpoSettings, Field(discriminator="kind")]
