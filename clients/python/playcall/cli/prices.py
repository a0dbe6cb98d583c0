"""`playcall prices`: how the trading game would read some price files."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from playcall.cli.options import AsJson
from playcall.formats.text import printable


def prices(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="CSV files, or folders of them.")],
    dates: Annotated[Literal["day-first", "month-first"] | None, typer.Option(help="How to read 01/02/2024.")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="The decimal mark.")] = None,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="Leave out rows that are unreadable or have a price of 0 or less.")
    ] = False,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as utf-8 or cp1251. By default it is detected.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the assets, dates and last close that are read from price files."""
    # Imported here, so that the other commands work without the `games` extra.
    from playcall.games.prices import ReadOptions, format_times, read_prices

    assets: dict[str, dict[str, Any]] = {}
    for name, series in read_prices(files, ReadOptions(dates, decimal, skip_bad_rows, encoding)).items():
        times = format_times(series.times)
        assets[name] = {
            "rows": len(times),
            "first": times[0],
            "last": times[-1],
            "last_close": float(series.bars[-1, -1]),
            "adjusted": series.adjusted,
            "skipped": series.skipped,
        }
    if as_json:
        print(json.dumps({"assets": assets}))
        return
    for name, found in assets.items():
        line = "{rows} rows from {first} to {last}, last close {last_close:g}".format_map(found)
        remarks = " (adjusted)" * found["adjusted"] + f", {found['skipped']} skipped" * bool(found["skipped"])
        print(f"{printable(name)}: {line}{remarks}")
