"""`trainer explain`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from playcall.errors import BadInput
from playcall.formats.files import written_atomically
from playcall.formats.text import printable
from playcall_trainer.console import say
from playcall_trainer.evaluation.explain.findings import as_json, findings
from playcall_trainer.evaluation.explain.page import render_page
from playcall_trainer.evaluation.explain.report import make_report


def explain(
    policy: Annotated[Path, Argument(metavar="POLICY.onnx", help="The policy file that played.")],
    recordings: Annotated[Path, Argument(help="A recording, or the folder of a server's --record.")],
    against: Annotated[
        Path | None, Option(metavar="OTHER.onnx", help="Mark the steps where this policy would have acted otherwise.")
    ] = None,
    episode: Annotated[
        list[int] | None, Option(metavar="NUMBER", help="Plot this episode too, and open with it. Repeatable.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The page to write.", show_default="report.html, unless --json")
    ] = None,
    print_json: Annotated[bool, Option("--json", help="Print the findings as one JSON object.")] = False,
) -> None:
    """Explain recorded episodes on one page: which inputs have drifted, and where the worst episodes went wrong."""
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f'the report is a web page, so its name ends in .html, unlike "{output.name}"')
    report = make_report(policy, recordings, against, episode or ())
    if print_json:
        print(json.dumps(as_json(report)))
    else:
        print(*(printable(each.sentence) for each in findings(report)), sep="\n")
    if output or not print_json:
        with written_atomically(output := output or Path("report.html")) as file:
            file.write(render_page(report))
        say(f"Wrote {output}")
