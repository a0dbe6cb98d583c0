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
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="The decimal mark: 1.5 or 1,5.")] = None,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="Leave out rows that are unreadable or have a price of 0 or less.")
    ] = False,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The files' encoding, such as cp1251. Detected by default.")
    ] = None,
    feature: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Read this column as well as the prices. Repeatable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check how the trading environment reads your price files: their assets, dates, last close and other columns."""
    # Imported here, so that the other commands work without the `games` extra.
    from playcall.games.prices import ReadOptions, format_times, read_prices

    assets: dict[str, dict[str, Any]] = {}
    options = ReadOptions(dates, decimal, skip_bad_rows, encoding, tuple(feature or ()))
    for name, series in read_prices(files, options).items():
        times = format_times(series.times)
        assets[name] = {
            "rows": len(times),
            "first": times[0],
            "last": times[-1],
            "last_close": float(series.bars[-1, -1]),
            "adjusted": series.adjusted,
            "skipped": series.skipped,
            "last_features": {column: float(values[-1]) for column, values in series.features.items()},
            "other_columns": series.unread,
        }
    if as_json:
        print(json.dumps({"assets": assets}))
        return
    for name, found in assets.items():
        line = "{rows} rows from {first} to {last}, last close {last_close:g}".format_map(found)
        remarks = " (adjusted)" * found["adjusted"] + f", {found['skipped']} skipped" * bool(found["skipped"])
        remarks += "".join(f", last {column} {value:g}" for column, value in found["last_features"].items())
        if found["other_columns"]:
            remarks += f"; other columns: {', '.join(found['other_columns'])}"
        print(printable(f"{name}: {line}{remarks}"))
