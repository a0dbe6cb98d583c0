"""What `playcall_trainer` offers to scripts."""

from playcall_trainer.agents.ppo import Ppo, PpoBatch, PpoSettings
from playcall_trainer.agents.shared.actor_critic import ActorCriticSettings, PolicyGradientSettings
from playcall_trainer.agents.shared.base import AgentSettings, Algorithm
from playcall_trainer.agents.shared.q_settings import QSettings
from playcall_trainer.experience.trajectory import Rollout, Trajectory
from playcall_trainer.importing.sb3 import import_sb3
from playcall_trainer.networks.memories.base import Cell, Memory
from playcall_trainer.networks.network import Prediction
from playcall_trainer.runs.api import train
from playcall_trainer.runs.callbacks import Callback, RunHandle
from playcall_trainer.runs.result import TrainingResult

__all__ = [
    "ActorCriticSettings",
    "AgentSettings",
    "Algorithm",
    "Callback",
    "Cell",
    "Memory",
    "PolicyGradientSettings",
    "Ppo",
    "PpoBatch",
    "PpoSettings",
    "Prediction",
    "QSettings",
    "Rollout",
    "RunHandle",
    "TrainingResult",
    "Trajectory",
    "import_sb3",
    "train",
]
