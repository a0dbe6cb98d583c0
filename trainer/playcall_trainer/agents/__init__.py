"""One file per algorithm. To add one, write its file and name its settings in `AnyAgent`."""

from typing import Annotated, Any, get_args

from pydantic import Field, ValidationInfo

from playcall.games.adapters.user_code import find_class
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
from playcall_trainer.agents.shared.base import AgentSettings
from playcall_trainer.custom import AS_ITS_OWN_CLASS, or_custom


def _custom_agent(given: dict[str, Any], _: ValidationInfo) -> AgentSettings:
    settings: type[AgentSettings] = find_class(given["kind"], "agent", AgentSettings)
    # A subclass of a built-in algorithm's settings accepts only that algorithm's kind.
    inherited = {"kind": settings.built_in_kind() or given["kind"]}
    return settings.model_validate(given | inherited).model_copy(update={"kind": given["kind"]})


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
    or_custom(_custom_agent),
    AS_ITS_OWN_CLASS,
]
BUILT_IN: tuple[type[AgentSettings], ...] = get_args(get_args(AnyAgent)[0])
