"""What a user says about a foreign graph, and the question that is asked when more needs saying."""

from dataclasses import dataclass, field

from playcall.errors import BadInput


@dataclass(frozen=True)
class Hints:
    """One field for each flag of `trainer import`. Dictionaries are keyed by the foreign graph's tensors."""

    observations: dict[str, str] = field(default_factory=dict)
    """Here, and for actions and logits, a value is the member's key, or empty to have one chosen."""
    states: dict[str, str] = field(default_factory=dict)
    mask: str | None = None
    add_mask: bool = False
    invert_mask: bool = False
    reward: str | None = None
    constants: dict[str, float] = field(default_factory=dict)
    batch_axes: dict[str, int] = field(default_factory=dict)
    actions: dict[str, str] = field(default_factory=dict)
    logits: dict[str, str] = field(default_factory=dict)
    extras: dict[str, str] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()
    choices: tuple[int, ...] = ()
    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()
    rescale: bool | None = None
    clip: bool = True

    @property
    def inputs(self) -> list[str]:
        """Those that are given a role."""
        return [*self.observations, *self.states, *self.constants, *filter(None, (self.mask, self.reward))]

    @property
    def outputs(self) -> list[str]:
        """Those that are to be kept."""
        return [*self.states.values(), *self.actions, *self.logits, *self.extras]


class Undecided(BadInput):
    """The graph can be read in several ways. `answers` has the flag for each, with the hints that it leads to."""

    def __init__(self, doubt: str, answers: dict[str, Hints]) -> None:
        super().__init__(f"{doubt}; pass {' or '.join(answers)}")
        self.doubt, self.answers = doubt, answers
