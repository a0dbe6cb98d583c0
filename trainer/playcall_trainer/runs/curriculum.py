"""Moves a run through the levels of its curriculum."""

from collections.abc import Sequence
from statistics import fmean

from playcall_trainer import ranks
from playcall_trainer.console import say, warn
from playcall_trainer.experience.outcomes import Outcome, Parameters
from playcall_trainer.recipe.schema import CurriculumLevel
from playcall_trainer.stateful import Stateful

_RETURN = "return"


class Curriculum(Stateful):
    """A level ends once the means of its latest episodes reach its `until`. With no levels, it does nothing."""

    saved = ("level", "_latest")

    def __init__(self, levels: Sequence[CurriculumLevel]) -> None:
        self.levels = levels
        self.level = 1
        """Counted from 1."""
        self._latest: list[dict[str, float]] = []
        """For each of the level's latest episodes, the figures that `until` names."""
        self._warned: set[str] = set()

    @property
    def parameters(self) -> Parameters:
        return dict(self.levels[self.level - 1].parameters)

    @property
    def on_last_level(self) -> bool:
        return self.level >= len(self.levels)

    def judge(self, outcomes: list[Outcome], in_progress: int, steps: int) -> None:
        """Takes this process's new episodes, and the number that it has `in_progress`, and may begin the next level."""
        if self.on_last_level:
            return
        level, parameters = self.levels[self.level - 1], self.parameters
        # An episode that began on the level before says nothing about this one.
        figures = [each.stats | {_RETURN: each.episode_return} for each in outcomes if each.parameters == parameters]
        wanted = [{name: each[name] for name in level.until if name in each} for each in figures]
        gathered = ranks.gather((wanted, in_progress))
        # The first episodes to end are the shortest, so with many agents the means must cover more of them.
        window = max(level.episodes, 2 * sum(count for _, count in gathered))
        self._latest = [*self._latest, *(each for own, _ in gathered for each in own)][-window:]
        if len(self._latest) < window:
            return
        values = {name: [each[name] for each in self._latest if name in each] for name in level.until}
        for name in values:
            if not values[name] and figures:
                self._warn_of_absent(name, sorted(figures[-1]))
        if all(values[name] and fmean(values[name]) >= target for name, target in level.until.items()):
            self.level, self._latest = self.level + 1, []
            if ranks.rank() == 0:
                reached = " and ".join(f"{name} {fmean(own):.3g}" for name, own in values.items())
                say(f"Level {self.level} of {len(self.levels)} begins at step {steps:,}, after a mean {reached}")

    def warn_if_unfinished(self) -> None:
        if not self.on_last_level and ranks.rank() == 0:
            warn(f'the run ended on level {self.level} of the {len(self.levels)} in its "curriculum"')

    def _warn_of_absent(self, name: str, known: list[str]) -> None:
        if name not in self._warned and ranks.rank() == 0:
            self._warned.add(name)
            warn(
                f'"curriculum.{self.level - 1}.until" waits for "{name}", which none of the latest '
                f"{len(self._latest):,} episodes reported; the last one reported {', '.join(known)}"
            )
