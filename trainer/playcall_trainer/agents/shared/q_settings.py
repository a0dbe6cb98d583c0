"""The settings and the network of algorithms that act on Q-values."""

from playcall_trainer.experience.explorers import DiscreteExploration, EpsilonGreedyExploration
from playcall_trainer.networks.network import Network
from playcall_trainer.networks.preprocessing import Preprocessor
from playcall_trainer.networks.q_heads import QHead, QKind, QValues
from playcall_trainer.networks.trunk import Trunk
from playcall_trainer.settings import Fraction, Settings


class QSettings(Settings):
    """Gives an `AgentSettings` a network of Q-values. List it first: `class Mine(QSettings, AgentSettings)`."""

    head: QKind = "plain"
    exploration: DiscreteExploration = EpsilonGreedyExploration()
    sample_epsilon: Fraction = 0.05
    """The chance of a random choice when the exported policy is asked to sample."""

    def build_network(self, preprocessor: Preprocessor) -> Network:
        trunk = Trunk(preprocessor)
        return Network(trunk, QHead(QValues(trunk.size, preprocessor, self.head), self.sample_epsilon))
