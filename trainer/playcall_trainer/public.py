"""What `playcall_trainer` offers to scripts."""

from playcall_trainer.agents.shared.actor_critic import ActorCriticSettings, PolicyGradientSettings
from playcall_trainer.agents.shared.base import AgentSettings, Algorithm
from playcall_trainer.agents.shared.q_settings import QSettings
from playcall_trainer.importing.sb3 import import_sb3
from playcall_trainer.networks.memories.base import Cell, Memory
from playcall_trainer.runs.api import TrainingResult, train
from playcall_trainer.runs.callbacks import Callback, RunHandle

__all__ = [
    "ActorCriticSettings",
    "AgentSettings",
    "Algorithm",
    "Callback",
    "Cell",
    "Memory",
    "PolicyGradientSettings",
    "QSettings",
    "RunHandle",
    "TrainingResult",
    "import_sb3",
    "train",
]
