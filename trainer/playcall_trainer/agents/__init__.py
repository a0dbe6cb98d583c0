"""One file per algorithm. To add one, write its file and name its settings in `AnyAgent`."""

from typing import Annotated

from pydantic import Field

from playcall_trainer.agents import (
    a2c,
    a2c_q,
    a3c,
    bc,
    ddpg,
    dqn,
    hierarchical,
    maml,
    multitask,
    nec,
    ppo,
    reinforce,
    sac,
    sarsa,
)

AnyAgent = Annotated[
    ppo.PpoSettings
    | a2c.A2cSettings
    | a2c_q.A2cQSettings
    | a3c.A3cSettings
    | reinforce.ReinforceSettings
    | sarsa.SarsaSettings
    | dqn.DqnSettings
    | ddpg.DdpgSettings
    | sac.SacSettings
    | bc.BcSettings
    | nec.NecSettings
    | hierarchical.HierarchicalSettings
    | multitask.MultitaskSettings
    | maml.MamlSettings,
    Field(discriminator="kind"),
]
