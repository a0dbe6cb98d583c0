"""Playcall is in no public registry, where a stranger could take its name. Nothing may send a user there."""

import re
import subprocess

import pytest

from tests.support.checkout import ROOT

_REGISTRY_NAME = re.compile(
    "|".join(
        [
            r"""\b(pip3?|pipx|uv|poetry|conda) (install|add)\b[^`\n]*?\s["']?playcall(?![\w./\[-]| @ )""",
            r"\bplaycall\[[^\]]*\](?! @ )",
            r"\b((npm|pnpm|yarn|bun) (install|i|add)|npx)( -\S+)* @?playcall(?![\w.-]*\.tgz)",
            r"""\bdotnet (add\b.* package|package add) Playcall\b|PackageReference Include="Playcall""",
            # A name with no owner, such as the chart's default, is one that only a registry's operator can publish.
            r"(docker (pull|run)\b.*?|repository[:=]|image:|FROM) ?(?<![\w$/.-])(?-i:[a-z][a-z0-9.-]*)/playcall\b",
        ]
    ),
    re.IGNORECASE,
)


@pytest.mark.parametrize(
    ("line", "is_unsafe"),
    [
        ("pip install 'playcall[storage]'", True),
        ("pip install --upgrade numpy playcall", True),
        ("this command needs playcall[{extra}]", True),
        ("npm install --save playcall", True),
        ("npx playcall", True),
        ("dotnet add Carts package Playcall --source packages", True),
        ("docker run --rm playcall/playcall:0.1.0", True),
        ("  repository: studio/playcall-trainer", True),
        ('pip install "playcall[server] @ git+URL"', False),
        ('pip install ".[storage]"', False),
        ("npm install PATH/playcall-0.1.0.tgz", False),
        ("--set image.repository=$REGISTRY/playcall", False),
    ],
)
def test_a_name_in_a_registry_is_told_from_a_path_or_a_url(line, is_unsafe):
    assert bool(_REGISTRY_NAME.search(line)) == is_unsafe


def test_no_page_or_message_installs_playcall_by_a_name_in_a_registry():
    # An extra in pyproject.toml that names its own project is resolved there.
    search = ["git", "grep", "-Iin", "playcall", "--", ":!tests", ":!pyproject.toml"]
    lines = subprocess.run(search, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [line for line in lines if _REGISTRY_NAME.search(line)] == []
