"""Keeps training data apart from test data, for environments that replay recorded data such as prices.

Such an environment has the methods `describe_periods() -> Periods | None` and `use_period(period, length)`. A run
learns on the period that the recipe names, chooses its checkpoints on "validation", and reports on "test".
"""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec, PolicySpec
from playcall.games import Games, is_atari, is_godot, is_multi_agent, make_games

LEARNT_ON, CHOSEN_ON = "learnt_on", "chosen_on"
"""Entries of a policy's `about`: ranges such as 2000-04-17..2007-12-14, separated by spaces."""
UNKNOWN = "unknown"


@dataclass(frozen=True)
class Period:
    name: str
    first: str
    last: str
    """Both times are in ISO form, and both are included."""
    steps: int

    def __str__(self) -> str:
        return f"the {self.name} period ({self.first} to {self.last})"

    @property
    def dates(self) -> str:
        return f"{self.first}..{self.last}"

    def overlaps(self, ranges: str) -> bool | None:
        """Returns None if it overlaps none of the readable ranges, but some range is unknown or unreadable."""
        first, last = np.array([self.first, self.last], "datetime64[s]")
        found: bool | None = False
        for dates in ranges.split():
            try:
                start, end = np.array(dates.split(".."), "datetime64[s]")
            except ValueError:
                found = None
                continue
            if start <= last and first <= end:
                return True
        return found


@dataclass(frozen=True)
class Periods:
    current: Period | None
    """The period that is being played, or None if that period is empty."""
    named: dict[str, Period]
    """The periods "train", "validation", "test" and "all", leaving out any that are empty."""
    options: dict[str, Any]
    """The environment options that keep the periods where they are when more data is added."""


def periods_of(games: Games) -> Periods | None:
    if is_atari(games.spec.id) or not games.call("has_wrapper_attr", ["describe_periods"], {})[0]:
        return None
    periods: Periods | None = games.call("describe_periods", [], {})[0]
    return periods


def period_of(games: Games) -> Period | None:
    periods = periods_of(games)
    return periods.current if periods else None


def find_periods(game: GameSpec) -> Periods | None:
    if is_atari(game.id) or is_godot(game.id) or is_multi_agent(game.id):
        return None
    with closing(make_games(game, 1)) as games:
        return periods_of(games)


def select_period(games: Games, name: str, asked: Mapping[str, Any]) -> None:
    """Makes each episode cover the named period, unless the options that the user `asked` for set a period or a length.

    If that period is empty, it tries "validation", then the current period, then "all".
    """
    if not (periods := periods_of(games)):
        return
    choices = [name, "validation"] if periods.current else [name, "validation", "all"]
    if period := asked.get("period") or next((each for each in choices if each in periods.named), None):
        games.call("use_period", [period, asked.get("length")], {})


def learnt_on(policy: PolicySpec, game: GameSpec) -> str:
    """Returns the date ranges that a policy was trained on. Only an environment with `game`'s id is safe to build."""
    imported = "steps" not in policy.about
    if LEARNT_ON in policy.about or imported or not (policy.game and policy.game.id == game.id):
        return policy.about.get(LEARNT_ON, UNKNOWN)
    try:
        periods = find_periods(replace(policy.game, wrappers=(), factory=game.factory))
    except BadInput:
        return UNKNOWN
    # A policy file that records no ranges was trained on all the bars before "test". If its environment names another
    # period, the policy was trained or chosen on that one too.
    seen = (periods.current, periods.named.get("train"), periods.named.get("validation")) if periods else ()
    return " ".join(period.dates for period in seen if period)
