"""The user's description of a foreign graph, and the error that asks for more of it."""

from dataclasses import dataclass, field

from playcall.errors import BadInput


@dataclass(frozen=True)
class ImportHints:
    """One field for each flag of `trainer import`. Dictionaries are keyed by the foreign graph's tensors."""

    observations: dict[str, str] = field(default_factory=dict)
    """Here, and for actions, logits and means, a value is the member's key, or empty to have one chosen."""
    states: dict[str, str] = field(default_factory=dict)
    mask: str | None = None
    add_mask: bool = False
    invert_mask: bool = False
    reward: str | None = None
    constants: dict[str, float] = field(default_factory=dict)
    batch_axes: dict[str, int] = field(default_factory=dict)
    actions: dict[str, str] = field(default_factory=dict)
    logits: dict[str, str] = field(default_factory=dict)
    means: dict[str, str] = field(default_factory=dict)
    extras: dict[str, str] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()
    choices: tuple[int, ...] = ()
    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()
    rescale: bool | None = None
    clip: bool = True

    @property
    def inputs(self) -> list[str]:
        """The inputs that have been given a role."""
        return [*self.observations, *self.states, *self.constants, *filter(None, (self.mask, self.reward))]

    @property
    def action_keys(self) -> dict[str, str]:
        """The outputs that actions come from, in whichever form."""
        return self.actions | self.logits | self.means

    @property
    def outputs(self) -> list[str]:
        """The outputs to keep."""
        return [*self.states.values(), *self.action_keys, *self.extras]


class AmbiguousGraph(BadInput):
    """The graph can be read in several ways. `answers` has the flag for each, with the hints that it leads to."""

    def __init__(self, question: str, answers: dict[str, ImportHints]) -> None:
        super().__init__(f"{question}; pass {' or '.join(answers)}")
        self.question, self.answers = question, answers
