"""Reports on a backtest: its period, whether the policy has seen that period before, and its performance."""

from statistics import fmean
from typing import Any

from playcall.formats.spec import GameSpec, PolicySpec
from playcall.formats.text import columns
from playcall.games.episodes import Episodes
from playcall.games.periods import CHOSEN_ON, learnt_on
from playcall.games.trading.performance import Backtest

_FORMATS = {
    "return": ("return", "+.1%"),
    "sharpe_ratio": ("Sharpe ratio", ".2f"),
    "worst_drawdown": ("worst drawdown", ".1%"),
    "turnover": ("turnover", ".1f"),
}


def report(played: Episodes, policy: PolicySpec, game: GameSpec) -> dict[str, Any]:
    """Returns the report as JSON values. It is empty if the environment is not a backtest."""
    found: dict[str, Any] = {}
    if period := played.period:
        found["period"] = {
            "name": period.name,
            "first": period.first,
            "last": period.last,
            "steps": period.steps,
            "steps_played": max(played.lengths),
            "learnt_on": period.overlaps(learnt_on(policy, game)),
            "chosen_on": bool(period.overlaps(policy.about.get(CHOSEN_ON, ""))),
        }
    backtests = [each for info in played.last_infos if isinstance(each := info.get("performance"), Backtest)]
    if backtests:
        found["performance"] = {
            trader: {key: fmean(each[key] for each in episodes) for key in _FORMATS}
            for trader, episodes in zip(Backtest._fields, zip(*backtests, strict=True), strict=True)
        }
    return found


def report_lines(found: dict[str, Any]) -> list[str]:
    """Formats the result of `report` as text."""
    lines = []
    if period := found.get("period"):
        part = ", for {steps_played:,} of its {steps:,} bars" if period["steps_played"] < period["steps"] else ""
        lines.append(("Scored on the {name} period, {first} to {last}" + part).format(**period) + _warning(period))
    if performance := found.get("performance"):
        rows = [
            [trader.replace("_", "-"), *(format(measures[key], form) for key, (_, form) in _FORMATS.items())]
            for trader, measures in performance.items()
        ]
        lines += columns([["", *(title for title, _ in _FORMATS.values())], *rows]).splitlines()
    return lines


def _warning(period: dict[str, Any]) -> str:
    if period["learnt_on"] or period["chosen_on"]:
        use = "trained" if period["learnt_on"] else "chosen"
        return f". The policy was {use} on bars of this period, so this is no test of it"
    return ". The policy file does not say which bars it learnt on" if period["learnt_on"] is None else ""
