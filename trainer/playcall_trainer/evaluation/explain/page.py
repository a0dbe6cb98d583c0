"""A report as one HTML file that loads nothing else."""

import base64
import hashlib
import json
from importlib.resources import files
from xml.etree.ElementTree import Element

from playcall.figures import counted, figure
from playcall.markup import document, head, table, tag
from playcall_trainer.evaluation.explain.findings import MOST_LISTED, findings, left_out, percent, version_name
from playcall_trainer.evaluation.explain.report import Report


def render_page(report: Report) -> bytes:
    script, css = ((files(__package__) / name).read_text("utf-8") for name in ("page.js", "page.css"))
    allowed = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{allowed}'"
    title, steps = f"{report.policy.name} in {report.recordings}", sum(each.steps for each in report.episodes)
    size = f"{counted(len(report.episodes), 'episode')}, {counted(steps, 'step')}"
    body = tag(
        "body",
        tag("header", tag("h1", title), tag("span", size, class_="faint")),
        _findings(report),
        tag("section", id="episode"),
        tag(
            "section",
            tag("h2", "Episodes, worst first"),
            tag("input", id="search", type="search", placeholder="Find a key, a time or both", aria_label="Find"),
            tag("div", id="list"),
            *(tag("p", sentence, class_="faint") for sentence in left_out(report)),
        ),
        # The content of a script is not escaped, so no key may be able to close the tag.
        tag("script", _data(report).replace("<", "\\u003c"), type="application/json", id="data"),
        tag("script", script, type="module"),
    )
    top = head(title, css, tag("meta", http_equiv="Content-Security-Policy", content=policy))
    return document(tag("html", top, body, lang="en"))


def _findings(report: Report) -> Element:
    sentences = tag("ul", *(tag("li", each.sentence, class_=each.style) for each in findings(report)))
    rows = [
        (
            version_name(each, report).removeprefix("version "),
            f"{each.episodes:,}",
            figure(each.mean_return) if each.episodes else "",
            "" if each.repeated is None else percent(each.repeated),
        )
        for each in report.versions
    ]
    versions = table("versions", ("Version", "Episodes", "Mean return", "Choices repeated"), rows)
    return tag("section", tag("h2", "Findings"), sentences, versions if len(rows) > 1 else None, id="findings")


def _data(report: Report) -> str:
    listed = [each for rank, each in enumerate(report.episodes) if rank < MOST_LISTED or each.number in report.plotted]
    rows = [
        [
            each.number,
            each.key,
            each.start_time and round(each.start_time),
            each.version,
            each.steps,
            figure(each.total),
        ]
        for each in listed
    ]
    data = {
        "episodes": rows,
        "plotted": {number: timeline.drawing for number, timeline in report.plotted.items()},
        "opened": next(iter(report.plotted), None),
        "drifted": [[each.member, each.element] for each in report.drifted],
        "other": report.other and report.other.name,
    }
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False)
