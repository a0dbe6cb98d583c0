"""A run's id. Its policy files carry it, so that a publish can tell the run's own versions from those of others."""

import re
import uuid
from dataclasses import replace

from playcall.formats.files import written_atomically
from playcall.formats.spec import PolicySpec
from playcall_trainer.runs.storage.folder import RunFolder

RUN = "run"
"""The id's key in a policy file's `about`."""
_FILE = "id.txt"


def new_id() -> str:
    return uuid.uuid4().hex


def read_id(folder: RunFolder) -> str | None:
    path = folder.path / _FILE
    text = path.read_text(errors="replace").strip() if path.is_file() else ""
    # Any other text is not ours, and must not end up in a policy file.
    return text if re.fullmatch("[0-9a-f]{32}", text) else None


def write_id(folder: RunFolder, run: str) -> None:
    with written_atomically(folder.path / _FILE) as file:
        file.write(f"{run}\n".encode())


def naming_run(spec: PolicySpec, run: str | None) -> PolicySpec:
    return replace(spec, about=spec.about | {RUN: run}) if run else spec
